fftbench_library(app fftbench_mpi fftbench_exec nlohmann_json::nlohmann_json)
foreach(folder cpu cuda validate measure model io)
  if(TARGET fftbench_${folder})
    target_link_libraries(fftbench_app PUBLIC fftbench_${folder})
  endif()
endforeach()
target_link_libraries(fftbench_app PRIVATE fftw HDF5::HDF5)

# The commit is looked up on every build, and the file rewritten only when it has changed.
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(fftbench_build_info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info}
          -DVERSION=${PROJECT_VERSION} -DBUILD_TYPE=$<CONFIG> -DSANITIZED=${FFTBENCH_SANITIZE}
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/build_info.cmake
  BYPRODUCTS ${build_info}
  VERBATIM)
target_sources(fftbench_app PRIVATE ${build_info})
add_dependencies(fftbench_app fftbench_build_info)

add_executable(fftbench main.cpp)
target_link_libraries(fftbench PRIVATE fftbench_app CLI11::CLI11)
set_target_properties(fftbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
