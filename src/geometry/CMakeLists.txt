fftbench_library(geometry)
