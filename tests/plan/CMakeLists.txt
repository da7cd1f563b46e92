add_library(plan_simulator STATIC simulator/simulator.cpp simulator/oracle.cpp simulator/callers_arrays.cpp)
target_include_directories(plan_simulator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(plan_simulator PRIVATE -O1)
target_link_libraries(plan_simulator PUBLIC fftbench_with_fftw)

fftbench_unit_tests(plan plan_simulator)
