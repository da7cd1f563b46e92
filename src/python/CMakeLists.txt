# The Python module. It holds the engine itself, so it needs no installed library.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB})

file(GLOB c_functions CONFIGURE_DEPENDS ../fftbench/api/*.cpp)
nanobind_add_module(_engine module.cpp ${c_functions})
target_include_directories(_engine PRIVATE ../fftbench/api/include)
target_compile_definitions(_engine PRIVATE FFTBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(_engine PRIVATE ${library_engine})
# It calls its own C functions, even in a program that has loaded the shared library.
target_link_options(_engine PRIVATE LINKER:-Bsymbolic-functions)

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
