# All of the GPU path that needs no CUDA header, and so is built and tested everywhere.
fftbench_library(gpu_layout fftbench_plan)
