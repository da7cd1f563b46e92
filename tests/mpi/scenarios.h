// Jobs that go wrong in some way. CMakeLists.txt says how each must end.
#pragma once

#include <string>

namespace fftbench {

void run_scenario(const std::string& name);

}  // namespace fftbench
