# The first step of an install, so that it copies nothing unless it can copy all.
set(libraries libfftbench)
if(with_fortran)
  list(APPEND libraries fftbench_fortran)
endif()
# scripts/quickstart builds the command alone.
list(JOIN libraries " " targets)
foreach(library IN LISTS libraries)
  install(CODE "if(NOT EXISTS [[$<TARGET_FILE:${library}>]])
    message(FATAL_ERROR [[The libraries aren't built yet. First run:\n  cmake --build \"${CMAKE_BINARY_DIR}\" --target ${targets}]])
  endif()")
endforeach()
