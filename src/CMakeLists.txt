# fftbench_library(NAME DEPENDENCY...) makes the library fftbench_NAME from the current folder's sources.
function(fftbench_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(fftbench_${name} STATIC ${sources})
  target_include_directories(fftbench_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fftbench_${name} PUBLIC fmt::fmt ${ARGN})
endfunction()

foreach(folder geometry plan exec mpi cpu cuda validate measure io model app)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
