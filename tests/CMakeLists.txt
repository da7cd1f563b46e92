find_package(GTest REQUIRED)

# fftbench_test_program(NAME LIBRARY...) builds NAME_tests from the current folder's sources.
function(fftbench_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O1)
  target_link_libraries(${name}_tests PRIVATE GTest::gtest ${ARGN})
endfunction()

# fftbench_unit_tests(NAME LIBRARY...) does so too, and registers each test to run in one process.
include(GoogleTest)
function(fftbench_unit_tests name)
  fftbench_test_program(${name} GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
