fftbench_library(exec fftbench_plan)
