fftbench_test_program(library libfftbench fftw)
foreach(ranks 1 4)
  add_test(NAME library.guest_on_${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:library_tests>)
  set_tests_properties(library.guest_on_${ranks} PROPERTIES
    LABELS library TIMEOUT 300 PROCESSORS 2 ENVIRONMENT "${mpi_environment}")
endforeach()

if(TARGET fftbench_fortran)
  add_executable(fortran_test fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE fftbench_fortran)
  add_test(NAME library.fortran COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:fortran_test>)
  set_tests_properties(library.fortran PROPERTIES LABELS library TIMEOUT 60 ENVIRONMENT "${mpi_environment}")
else()
  fftbench_skipped_test(library.fortran "this build has no Fortran module")
endif()

if(TARGET fftbench_fortran AND TARGET fake_cuda)
  add_executable(fortran_on_gpu fortran_on_gpu.f90)
  target_link_libraries(fortran_on_gpu PRIVATE $<LINK_ONLY:fake_cuda> fftbench_fortran)
  add_test(NAME library.fortran_on_fake_cuda
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1 $<TARGET_FILE:fortran_on_gpu>)
  set_tests_properties(library.fortran_on_fake_cuda PROPERTIES
    LABELS library TIMEOUT 60 ENVIRONMENT "${mpi_environment};FFTBENCH_CACHE_DIR=")
else()
  fftbench_skipped_test(library.fortran_on_fake_cuda "this build lacks CUDA or the Fortran module")
endif()

fftbench_pytest_files(library)
