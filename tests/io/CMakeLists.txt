fftbench_unit_tests(io fftbench_io HDF5::HDF5)
