# The Python module. It holds the engine itself, so it needs no installed library.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB})

nanobind_add_module(_engine module.cpp)
target_compile_definitions(_engine PRIVATE FFTBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(_engine PRIVATE ${library_engine})

execute_process(
  COMMAND ${Python_EXECUTABLE} -c "from importlib.util import find_spec; print(*find_spec('jaxlib').submodule_search_locations)"
  OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(XLA_INCLUDE_DIR xla/ffi/api/ffi.h HINTS ${jaxlib}/include DOC "The folder include of jaxlib")
if(XLA_INCLUDE_DIR)
  target_sources(_engine PRIVATE xla/handlers.cpp xla/plans.cpp)
  target_include_directories(_engine SYSTEM PRIVATE ${XLA_INCLUDE_DIR})
else()
  target_sources(_engine PRIVATE xla/absent.cpp)
  message(STATUS "fftbench: fftbench.jax: left out, since this Python has no jaxlib")
endif()

if(SKBUILD)
  install(TARGETS _engine LIBRARY DESTINATION fftbench)
else()
  set(package ${PROJECT_BINARY_DIR}/python/fftbench)
  set_target_properties(_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fftbench fftbench/*)
  list(REMOVE_ITEM entries __pycache__)
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fftbench/${entry} ${package}/${entry} SYMBOLIC)
  endforeach()
endif()
