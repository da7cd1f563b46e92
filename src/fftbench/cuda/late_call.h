// CUDA's libraries are loaded when one of their functions is first called. So a plan on the CPU needs none of
// them, and a framework that brings its own copies shares them with us.
#pragma once

#include <algorithm>

namespace fftbench {

struct LateLibrary {
  const char* stem;  // Such as "libcudart".
  int major;         // Of its soname.
};

// Throws MachineError.
void* find_function(const LateLibrary& library, const char* name);

template <std::size_t Size>
struct FunctionName {
  constexpr FunctionName(const char (&name)[Size]) { std::ranges::copy(name, text); }
  char text[Size]{};
};

template <const LateLibrary& Library, FunctionName Name, class Function>
struct LateCall;

template <const LateLibrary& Library, FunctionName Name, class Result, class... Parameters>
struct LateCall<Library, Name, Result(Parameters...)> {
  Result operator()(Parameters... arguments) const {
    static const auto function =
        reinterpret_cast<Result (*)(Parameters...)>(find_function(Library, Name.text));
    return function(arguments...);
  }
};

// Within our namespace, this object hides the library's function. The name is quoted in a second step, since
// CUDA's headers rename some functions by macros.
#define FFTBENCH_QUOTED(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FFTBENCH_LATE_CALL(library, name) \
  inline constexpr LateCall<library, FFTBENCH_QUOTED(name), decltype(::name)> name {}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace fftbench
