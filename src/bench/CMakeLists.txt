find_package(HDF5 REQUIRED COMPONENTS C)
message(STATUS "fftbench: HDF5: ${HDF5_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(fftbench_bench STATIC ${sources})
target_include_directories(fftbench_bench PUBLIC ${PROJECT_SOURCE_DIR}/src ../fftbench/api/include)
target_link_libraries(fftbench_bench PUBLIC fftbench_with_fftw HDF5::HDF5 ${CMAKE_DL_LIBS})

# Generated values must not depend on whether the CPU fuses multiplications and additions.
set_source_files_properties(input/signals.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off")
# A baseline's multiplication must be vectorised, as its user's would be.
set_source_files_properties(baselines/pointwise.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(TARGET cuda_libraries)
  target_sources(fftbench_bench PRIVATE baselines/cufft/baseline.cpp)
  target_link_libraries(fftbench_bench PRIVATE cuda_libraries)
else()
  target_sources(fftbench_bench PRIVATE baselines/cufft/absent.cpp)
endif()

# The commit is looked up on every build, and the file rewritten only when it has changed.
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(fftbench_build_info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info}
          -DVERSION=${PROJECT_VERSION} -DBUILD_TYPE=$<CONFIG> -DSANITIZED=${FFTBENCH_SANITIZE}
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/job/build_info.cmake
  BYPRODUCTS ${build_info}
  VERBATIM)
target_sources(fftbench_bench PRIVATE ${build_info})
set_source_files_properties(${build_info} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(fftbench_bench fftbench_build_info)
