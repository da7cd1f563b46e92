fftbench_library(cpu fftbench_exec fftw Threads::Threads)

# Each instruction set gets its own copy of the kernels, and the choice is made at run time.
set(kernel_options -ffp-contract=fast)
if(FFTBENCH_SANITIZE)
  # Instrumenting each step of the unrolled butterflies takes minutes, and they do no index arithmetic.
  list(APPEND kernel_options -fno-sanitize=undefined)
endif()
target_sources(fftbench_cpu PRIVATE simd/portable.cpp)
set_source_files_properties(simd/portable.cpp PROPERTIES COMPILE_OPTIONS "${kernel_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(fftbench_cpu PRIVATE simd/avx2.cpp simd/avx512.cpp)
  set_source_files_properties(simd/avx2.cpp PROPERTIES COMPILE_OPTIONS "${kernel_options};-mavx2;-mfma;-mf16c")
  set_source_files_properties(simd/avx512.cpp PROPERTIES COMPILE_OPTIONS
                              "${kernel_options};-mavx512f;-mavx512dq;-mavx512vl;-mfma;-mf16c")
endif()
