set(FFTBENCH_OLDEST_JAX "" CACHE PATH "A folder with the oldest JAX that fftbench.jax claims, for its tests")
if(NOT FFTBENCH_PYTHON_PACKAGE OR NOT FFTBENCH_OLDEST_JAX)
  fftbench_skipped_test(frameworks "needs JAX and PyTorch, which .ci/frameworks installs")
  return()
endif()

add_custom_target(frameworks DEPENDS _engine)
if(TARGET cuda_runtime)
  # It takes CUDA's functions from the stand-in, which is preloaded.
  add_library(as_on_a_gpu MODULE as_on_a_gpu.cpp)
  target_include_directories(as_on_a_gpu SYSTEM PRIVATE
    ${XLA_INCLUDE_DIR} $<TARGET_PROPERTY:cuda_runtime,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(as_on_a_gpu PRIVATE -O0)
  add_dependencies(frameworks as_on_a_gpu fake_cuda)
endif()

add_test(NAME frameworks COMMAND ${Python_EXECUTABLE} -m pytest -q -rs --color=no -p no:cacheprovider --durations=0
                                 ${CMAKE_CURRENT_SOURCE_DIR}/test_frameworks.py)
set(environment FFTBENCH_BUILD_DIR=${PROJECT_BINARY_DIR} FFTBENCH_MPIEXEC=${MPIEXEC_EXECUTABLE}
                FFTBENCH_OLDEST_JAX=${FFTBENCH_OLDEST_JAX} PYTHONPATH=${PROJECT_BINARY_DIR}/python ${mpi_environment})
set_tests_properties(frameworks PROPERTIES LABELS frameworks TIMEOUT 900 PROCESSORS 2 ENVIRONMENT "${environment}")
