/* Part of fftbench.h: in C11 and C++, a call tells the library the precision of its arrays. */
#ifndef FFTBENCH_TYPED_H
#define FFTBENCH_TYPED_H

#if defined(__cplusplus) && __cplusplus >= 201103L

extern "C++" {
#include <complex>
#include <type_traits>

namespace fftbench {
inline namespace v1 {

/* Of a real or complex number, or of an array of them; 0 for any other type. */
template <class Type>
struct Precision : std::integral_constant<int, std::is_floating_point<Type>::value ? int{sizeof(Type)} : 0> {
};
template <>
struct Precision<void> : std::integral_constant<int, 0> {};
template <class Real>
struct Precision<std::complex<Real>> : Precision<Real> {};

template <class Type>
constexpr int precision_of(Type* /*array*/) {
  return Precision<typename std::remove_cv<typename std::remove_all_extents<Type>::type>::type>::value;
}

}  // namespace v1
}  // namespace fftbench

template <class In, class Out>
int fftbench_execute(fftbench_plan* plan, fftbench_operation operation, In* in, Out* out,
                     const fftbench_call* call) {
  return fftbench_execute_typed(plan, operation, in, fftbench::precision_of(in), out,
                                fftbench::precision_of(out), call);
}

template <class In, class Out>
int fftbench_forward(fftbench_plan* plan, In* field, Out* spectrum) {
  return fftbench_execute(plan, FFTBENCH_FORWARD, field, spectrum, nullptr);
}

template <class In, class Out>
int fftbench_inverse(fftbench_plan* plan, In* spectrum, Out* field) {
  return fftbench_execute(plan, FFTBENCH_INVERSE, spectrum, field, nullptr);
}

template <class In, class Out>
int fftbench_apply(fftbench_plan* plan, In* in, Out* out) {
  return fftbench_execute(plan, FFTBENCH_APPLY, in, out, nullptr);
}

template <class In>
int fftbench_set_kernel(fftbench_plan* plan, In* kernel) {
  return fftbench_execute(plan, FFTBENCH_SET_KERNEL, kernel, static_cast<void*>(nullptr), nullptr);
}
}

#elif !defined(__cplusplus) && __STDC_VERSION__ >= 201112L && !defined(__STDC_NO_COMPLEX__)

/* NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses) */
/* clang-format off */
#define FFTBENCH_POINTERS(real, bytes) \
  real*: bytes, const real*: bytes, real _Complex*: bytes, const real _Complex*: bytes, \
  real(*)[]: bytes, real _Complex(*)[]: bytes
#define FFTBENCH_FLAT_PRECISION(array) \
  _Generic((array), FFTBENCH_POINTERS(float, 4), FFTBENCH_POINTERS(double, 8), long double*: 16, default: 0)

#ifdef __GNUC__ /* Standard C has no way into an array of three or four dimensions. 5 is a pointer's class. */
#define FFTBENCH_FIRST(array) \
  *_Generic((array), void*: (char*)0, const void*: (char*)0, int: (char*)0, default: (array))
#define FFTBENCH_INNER(array) \
  __builtin_choose_expr(__builtin_classify_type(FFTBENCH_FIRST(array)) == 5, FFTBENCH_FIRST(array), (char*)0)
#define FFTBENCH_PRECISION(array) \
  (FFTBENCH_FLAT_PRECISION(array) | FFTBENCH_FLAT_PRECISION(FFTBENCH_INNER(FFTBENCH_INNER(array))) | \
   FFTBENCH_FLAT_PRECISION(FFTBENCH_INNER(array)))
#else
#define FFTBENCH_PRECISION(array) FFTBENCH_FLAT_PRECISION(array)
#endif
/* clang-format on */

#define fftbench_execute(plan, operation, in, out, ...)                                             \
  fftbench_execute_typed(plan, operation, in, FFTBENCH_PRECISION(in), out, FFTBENCH_PRECISION(out), \
                         __VA_ARGS__)
#define fftbench_forward(plan, field, spectrum) \
  fftbench_execute(plan, FFTBENCH_FORWARD, field, spectrum, NULL)
#define fftbench_inverse(plan, spectrum, field) \
  fftbench_execute(plan, FFTBENCH_INVERSE, spectrum, field, NULL)
#define fftbench_apply(plan, in, out) fftbench_execute(plan, FFTBENCH_APPLY, in, out, NULL)
#define fftbench_set_kernel(plan, kernel) fftbench_execute(plan, FFTBENCH_SET_KERNEL, kernel, NULL, NULL)
/* NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses) */

#endif
#endif
