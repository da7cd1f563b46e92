add_library(fftbench_cuda STATIC absent/no_cuda.cpp)
target_link_libraries(fftbench_cuda PUBLIC fftbench_exec)
