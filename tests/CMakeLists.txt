# Unit tests need GoogleTest and end-to-end tests need pytest. Where one is missing, its tests show as skipped.
find_package(GTest QUIET)
include(GoogleTest)

set(python_modules pytest numpy scipy h5py matplotlib jsonschema)
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/lib/find-python ${python_modules}
                OUTPUT_VARIABLE test_python OUTPUT_STRIP_TRAILING_WHITESPACE)
list(JOIN python_modules ", " python_modules)

# Open MPI's settings for one machine, where tests may run as root and ranks may outnumber cores.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_odls_base_sigkill_timeout=0
  ASAN_OPTIONS=detect_leaks=0)

function(fftbench_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

# fftbench_test_program(NAME LIBRARY...) builds NAME_tests from the current folder's sources.
function(fftbench_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O1)
  target_link_libraries(${name}_tests PRIVATE GTest::gtest ${ARGN})
endfunction()

# fftbench_unit_tests(NAME LIBRARY...) does so too, and registers each test to run in one process.
function(fftbench_unit_tests name)
  fftbench_test_program(${name} GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS unit)
endfunction()

# fftbench_pytest_files(SUITE) registers each test_NAME.py of the current folder as SUITE.NAME. A file shows
# as skipped if none of its tests ran, and is labelled gpu if its name says so.
function(fftbench_pytest_files suite)
  set(environment FFTBENCH=${PROJECT_BINARY_DIR}/fftbench FFTBENCH_MPIEXEC=${MPIEXEC_EXECUTABLE}
                  FFTBENCH_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache ${mpi_environment})
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py$" "${suite}.\\1" name "${file}")
    set(labels ${suite})
    if(name MATCHES "gpu")
      list(APPEND labels gpu)
    endif()
    if(NOT test_python)
      fftbench_skipped_test(${name} "no Python has ${python_modules}")
      set_tests_properties(${name} PROPERTIES LABELS "${labels}")
      continue()
    endif()
    set(processors 2)
    if(name MATCHES "^(cli\\.(compare|config|plan)|install\\..*|scripts\\..*)$" AND NOT name MATCHES "gpu")
      set(processors 1) # These mostly run one process.
    endif()
    add_test(NAME ${name} COMMAND ${test_python} -B -m pytest -q -rs --color=no -p no:cacheprovider "${file}")
    set_tests_properties(${name} PROPERTIES
      LABELS "${labels}" TIMEOUT 900 PROCESSORS ${processors}
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped(, [0-9]+ warnings?)? in [0-9.]+s"
      ENVIRONMENT "${environment}")
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt$" "")
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  if(sources AND NOT GTest_FOUND)
    fftbench_skipped_test(${suite} "GoogleTest was not found")
    file(GLOB gpu_tests ${suite}/*gpu*.py ${suite}/device)
    if(gpu_tests)
      set_tests_properties(${suite} PROPERTIES LABELS gpu)
    endif()
  else()
    add_subdirectory(${suite})
  endif()
endforeach()

if(GTest_FOUND)
  message(STATUS "fftbench: unit tests: GoogleTest ${GTest_VERSION}")
else()
  message(STATUS "fftbench: unit tests: skipped, since GoogleTest was not found")
endif()
if(test_python)
  message(STATUS "fftbench: end-to-end tests: ${test_python}")
else()
  message(STATUS "fftbench: end-to-end tests: skipped, since no Python has ${python_modules}")
endif()
