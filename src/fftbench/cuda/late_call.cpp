#include "cuda/late_call.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "support/error.h"

namespace fftbench {
namespace {

// What a tool has put in the library's place, by LD_PRELOAD. Another release of the library doesn't count.
void* interposed(const LateLibrary& library, const char* name) {
  void* const function = dlsym(RTLD_DEFAULT, name);
  Dl_info owner{};
  if (function == nullptr || dladdr(function, &owner) == 0) return nullptr;
  const std::string file = std::filesystem::path(owner.dli_fname).filename();
  return file.starts_with(library.stem) ? nullptr : function;
}

}  // namespace

void* find_function(const LateLibrary& library, const char* name) {
  if (void* const function = interposed(library, name)) return function;
  const std::string soname = fmt::format("{}.so.{}", library.stem, library.major);
  // A copy that is loaded already is found by its soname, wherever it lies.
  void* const handle = dlopen(soname.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function != nullptr) return function;
  throw MachineError(fmt::format(
      "{} can't be used ({}); load the release that fftbench was built with, or add its folder to "
      "LD_LIBRARY_PATH",
      soname, dlerror()));
}

}  // namespace fftbench
