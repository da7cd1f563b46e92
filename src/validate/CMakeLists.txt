fftbench_library(validate fftbench_geometry fftbench_mpi MPI::MPI_CXX fftw Threads::Threads)
# Generated values must not depend on whether the CPU fuses multiplications and additions.
set_source_files_properties(signals.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off")
