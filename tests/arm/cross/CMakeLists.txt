# The CPU engine's tests for 64-bit Arm. They need no MPI, and so no library of the target's.
cmake_minimum_required(VERSION 3.22)
project(fftbench_arm LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

set(tests ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(engine ${tests}/../src/fftbench)
file(GLOB sources ${engine}/cpu/*.cpp ${engine}/cpu/native/*.cpp ${engine}/cpu/sweeps/*.cpp ${engine}/exec/*.cpp
     ${engine}/geometry/*.cpp ${engine}/plan/*.cpp ${tests}/plan/simulator/*.cpp)
file(GLOB kernels ${engine}/cpu/native/simd/neon*.cpp)
add_executable(cpu_tests ${sources} ${kernels} ${engine}/cpu/fftw/absent.cpp ${engine}/engine/green.cpp
               ${engine}/cpu/wire/portable.cpp ${tests}/cpu/native_engine_test.cpp ${tests}/cpu/sweeps_test.cpp
               ${GTEST}/src/gtest-all.cc ${GTEST}/src/gtest_main.cc)
target_include_directories(cpu_tests PRIVATE ${engine} ${tests} ${GTEST} ${GTEST}/include)
target_compile_definitions(cpu_tests PRIVATE FMT_HEADER_ONLY)
target_link_options(cpu_tests PRIVATE -static)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")
set_source_files_properties(${tests}/plan/simulator/oracle.cpp PROPERTIES COMPILE_OPTIONS -O2)
include(${tests}/../src/cmake/unity.cmake)
