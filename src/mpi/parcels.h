// A plan's messages as arguments of MPI calls. Nothing is packed: MPI reads and writes the views themselves.
#pragma once

#include <mpi.h>

#include <vector>

#include "exec/device.h"

namespace fftbench {

struct Parcel {
  int peer = 0;
  std::byte* address = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
};

// Both ends of a message must use the same rules.
struct ParcelRules {
  Index limit_bytes = 0;     // No parcel is larger.
  Index long_run_bytes = 0;  // Runs this long travel one by one, which MPI does without a buffer between.
};

// Owns the derived datatypes of some parcels.
class Datatypes : Immovable {
 public:
  ~Datatypes();

  // One element of the type is the whole view.
  MPI_Datatype of_view(const View& view);

  // The parcel's data, `offset` bytes after the address given to MPI.
  MPI_Datatype displaced(const Parcel& parcel, Index offset);

 private:
  std::vector<MPI_Datatype> types_;
};

// In the order of the messages. The two ends get parcels of the same sizes.
std::vector<Parcel> make_parcels(const std::vector<Message>& messages, const Memory& memory,
                                 const ParcelRules& rules, Datatypes& types);

}  // namespace fftbench
