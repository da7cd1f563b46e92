// All that the kernels ask of the machine. NVRTC gets the definitions; the host tests supply their own, which
// run a block thread by thread and check every access.
#pragma once

#include "kernels/gpu/spec.h"

#ifdef __CUDACC_RTC__
#include "kernels/gpu/ptx.h"
#else

// What NVRTC knows at compile time is a run-time value here, and arrays have their largest size.
#define FFTBENCH_DEVICE inline
#define FFTBENCH_FIXED const
#define FFTBENCH_FIXED_IF if
#define FFTBENCH_SIZE(exact, largest) (largest)
#define FFTBENCH_UNROLL
#define FFTBENCH_NO_UNROLL

namespace fftbench::kernels::gpu {

// Calls work(thread) for every thread of the block. Only a barrier orders one thread's work after another's.
template <class Work>
void each_thread(int threads, Work work);
void barrier();
int block_index();

// `index` counts values of type T.
template <class T>
T read_shared(int index);
template <class T>
void write_shared(int index, const T& value);

// For memory that no running kernel writes.
template <class T>
T read_table(const char* table, int index);

template <class T>
void write_word(char* address, T value);

// A real value has the imaginary part 0. Loads that aren't streaming bypass L1.
template <class Real>
Complex<Real> load_value(const char* address, bool complex, bool streaming);
template <class Real>
void store_value(char* address, bool complex, bool streaming, const Complex<Real>& value);

// The 128 aligned bytes become undefined, and aren't written back from L2.
void discard_line(char* address);

int take_ticket(int* counter);
void signal(int* counter);               // Adds 1, after all that the block did before its last barrier.
void await(const int* counter, int at);  // Returns when the counter has reached `at`.
int count_exit(int* counter);            // Both of these in one; returns the old value.

float rough_reciprocal(float value);  // Within one unit in the last place.

template <class Real>
void butterfly_of(int radix, Complex<Real>* values);

template <class Real, const PassSpec& P, int Stage>
void stage_butterfly(Complex<Real>* values) {
  butterfly_of(P.tile.radix[Stage], values);
}

}  // namespace fftbench::kernels::gpu
#endif
