fftbench_pytest_files(cli)
