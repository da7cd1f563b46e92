fftbench_library(mpi fftbench_exec MPI::MPI_CXX Threads::Threads)
