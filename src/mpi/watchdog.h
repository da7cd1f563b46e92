// Ends the job, with exit code 3 and a message that names the step, when a rank has waited too long for
// another that makes no progress.
#pragma once

#include <string>

#include "support/immovable.h"

namespace fftbench {

void set_timeout(double seconds);

// What the job is doing, such as "case cube512: validating", for the message.
void set_activity(const std::string& activity);

// Marks a wait for other ranks. It allocates nothing, and `step` must outlive it.
class Waiting : Immovable {
 public:
  explicit Waiting(const char* step);
  ~Waiting();
};

// Tells waiting ranks that this one is busy and not stuck. Call it often in long local work, from the main
// thread; it is cheap.
void report_progress();

}  // namespace fftbench
