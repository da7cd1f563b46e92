# The shared library. Its soname changes only if a released program would no longer run.
add_library(libfftbench SHARED fftbench.cpp fortran_arrays.cpp fortran_order.cpp)
add_library(fftbench::fftbench ALIAS libfftbench)
set_target_properties(libfftbench PROPERTIES
  OUTPUT_NAME fftbench EXPORT_NAME fftbench VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(libfftbench PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(libfftbench PRIVATE FFTBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(libfftbench PRIVATE ${library_engine} INTERFACE $<BUILD_INTERFACE:MPI::MPI_CXX>)
target_link_options(libfftbench PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(with_fortran)
  add_library(fftbench_fortran SHARED fftbench.f90 fortran_descriptors.c)
  # The header must be the Fortran compiler's own, whichever compiles C.
  cmake_path(GET CMAKE_Fortran_COMPILER PARENT_PATH compiler_folder)
  find_file(FFTBENCH_FORTRAN_BINDING ISO_Fortran_binding.h REQUIRED NO_DEFAULT_PATH
            PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES} ${compiler_folder}/..
            PATH_SUFFIXES include include/flang)
  target_compile_definitions(fftbench_fortran PRIVATE $<$<COMPILE_LANGUAGE:C>:FFTBENCH_FORTRAN_BINDING="${FFTBENCH_FORTRAN_BINDING}">)
  add_library(fftbench::fortran ALIAS fftbench_fortran)
  set_target_properties(fftbench_fortran PROPERTIES
    EXPORT_NAME fortran SOVERSION 2 INSTALL_RPATH $ORIGIN
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  target_include_directories(fftbench_fortran PUBLIC
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules> $<INSTALL_INTERFACE:include/fftbench>)
  target_link_libraries(fftbench_fortran PRIVATE libfftbench PUBLIC MPI::MPI_Fortran)
endif()
