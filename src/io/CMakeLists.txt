fftbench_library(io fftbench_geometry fftbench_measure fftbench_mpi fftbench_validate MPI::MPI_CXX nlohmann_json::nlohmann_json)
target_link_libraries(fftbench_io PRIVATE HDF5::HDF5)
