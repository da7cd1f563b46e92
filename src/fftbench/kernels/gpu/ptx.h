// The functions of intrinsics.h on a GPU of compute capability 7.0 or later. Only NVRTC reads this file.
#pragma once

#ifdef __CUDACC_RTC__

#define FFTBENCH_DEVICE __device__ __forceinline__
#define FFTBENCH_FIXED constexpr
#define FFTBENCH_FIXED_IF if constexpr
#define FFTBENCH_SIZE(exact, largest) (exact)
#define FFTBENCH_UNROLL _Pragma("unroll")
#define FFTBENCH_NO_UNROLL _Pragma("unroll 1")

extern __shared__ __align__(16) char shared_memory[];

namespace fftbench::kernels::gpu {

template <class Work>
FFTBENCH_DEVICE void each_thread(int threads, Work work) {
  // Read anew each time, or addresses would be hoisted out of the loop over tiles and fill the registers.
  int thread;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  __builtin_assume(thread >= 0 && thread < threads);
  work(thread);
}

FFTBENCH_DEVICE void barrier() { __syncthreads(); }
FFTBENCH_DEVICE int block_index() { return blockIdx.x; }

// The built-in type that moves a T in one instruction.
template <class T>
struct Wide {
  using Type = T;
  static FFTBENCH_DEVICE T from(T value) { return value; }
  static FFTBENCH_DEVICE T to(T value) { return value; }
};
template <class Real, class Pair>
struct WidePair {
  using Type = Pair;
  static FFTBENCH_DEVICE Complex<Real> from(Pair value) { return {value.x, value.y}; }
  static FFTBENCH_DEVICE Pair to(Complex<Real> value) { return {value.re, value.im}; }
};
template <>
struct Wide<Complex<float>> : WidePair<float, float2> {};
template <>
struct Wide<Complex<double>> : WidePair<double, double2> {};

template <class T>
FFTBENCH_DEVICE T read_shared(int index) {
  return Wide<T>::from(reinterpret_cast<const typename Wide<T>::Type*>(shared_memory)[index]);
}

template <class T>
FFTBENCH_DEVICE void write_shared(int index, const T& value) {
  reinterpret_cast<typename Wide<T>::Type*>(shared_memory)[index] = Wide<T>::to(value);
}

template <class T>
FFTBENCH_DEVICE T read_table(const char* table, int index) {
  return Wide<T>::from(__ldg(reinterpret_cast<const typename Wide<T>::Type*>(table) + index));
}

template <class T>
FFTBENCH_DEVICE void write_word(char* address, T value) {
  *reinterpret_cast<T*>(address) = value;
}

#define FFTBENCH_ACCESS(INSTRUCTION, OPERANDS, ...)                         \
  if (streaming) {                                                          \
    asm volatile(INSTRUCTION ".global.cs" OPERANDS __VA_ARGS__ : "memory"); \
  } else {                                                                  \
    asm volatile(INSTRUCTION ".global.cg" OPERANDS __VA_ARGS__ : "memory"); \
  }

#define FFTBENCH_DEFINE_ACCESS(TYPE, PTX, KIND)                                                     \
  FFTBENCH_DEVICE void load_raw(const char* at, bool complex, bool streaming, TYPE& re, TYPE& im) { \
    im = 0;                                                                                         \
    if (complex) {                                                                                  \
      FFTBENCH_ACCESS("ld", ".v2." PTX " {%0, %1}, [%2];", : "=" KIND(re), "=" KIND(im) : "l"(at))  \
    } else {                                                                                        \
      FFTBENCH_ACCESS("ld", "." PTX " %0, [%1];", : "=" KIND(re) : "l"(at))                         \
    }                                                                                               \
  }                                                                                                 \
  FFTBENCH_DEVICE void store_raw(char* at, bool complex, bool streaming, TYPE re, TYPE im) {        \
    if (complex) {                                                                                  \
      FFTBENCH_ACCESS("st", ".v2." PTX " [%0], {%1, %2};", : : "l"(at), KIND(re), KIND(im))         \
    } else {                                                                                        \
      FFTBENCH_ACCESS("st", "." PTX " [%0], %1;", : : "l"(at), KIND(re))                            \
    }                                                                                               \
  }

FFTBENCH_DEFINE_ACCESS(float, "f32", "f")
FFTBENCH_DEFINE_ACCESS(double, "f64", "d")

template <class Real>
FFTBENCH_DEVICE Complex<Real> load_value(const char* address, bool complex, bool streaming) {
  Real re, im;
  load_raw(address, complex, streaming, re, im);
  return {re, im};
}

template <class Real>
FFTBENCH_DEVICE void store_value(char* address, bool complex, bool streaming, const Complex<Real>& value) {
  store_raw(address, complex, streaming, value.re, value.im);
}

FFTBENCH_DEVICE void discard_line(char* address) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" : : "l"(address) : "memory");
#endif
}

// An add would be merged across the warp, by a shuffle that waits for its result at once.
FFTBENCH_DEVICE int take_ticket(int* counter) {
  int old;
  asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], 0x7fffffff;" : "=r"(old) : "l"(counter) : "memory");
  return old;
}

FFTBENCH_DEVICE void signal(int* counter) {
  asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(counter) : "memory");
}

FFTBENCH_DEVICE void await(const int* counter, int at) {
  while (true) {
    int value;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    if (value >= at) return;
    __nanosleep(100);
  }
}

FFTBENCH_DEVICE int count_exit(int* counter) {
  int old;
  asm volatile("atom.acq_rel.gpu.global.add.s32 %0, [%1], 1;" : "=r"(old) : "l"(counter) : "memory");
  return old;
}

FFTBENCH_DEVICE float rough_reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

template <class Real, const PassSpec& P, int Stage>
FFTBENCH_DEVICE void stage_butterfly(Complex<Real>* values) {
  butterfly<Real, P.tile.radix[Stage]>(values);
}

}  // namespace fftbench::kernels::gpu
#endif
