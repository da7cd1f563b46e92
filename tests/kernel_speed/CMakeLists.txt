# A microbenchmark, and no test: nothing is asked of its times.
add_executable(kernel_speed kernel_speed.cpp)
target_link_libraries(kernel_speed PRIVATE fftbench_without_fftw)
