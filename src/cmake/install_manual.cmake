# Run while installing: the program at `program` writes its own man page and bash completion, into `folder`.
function(fftbench_install_manual program folder option name destination)
  file(MAKE_DIRECTORY ${folder})
  execute_process(COMMAND ${program} ${option} OUTPUT_FILE ${folder}/${name} RESULT_VARIABLE status)
  if(status EQUAL 0)
    file(INSTALL ${folder}/${name} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/${destination})
  else() # A login node may lack the libraries that the program needs.
    message(WARNING "fftbench can't run here, so share/${destination}/${name} is left out. `fftbench ${option}` prints it")
  endif()
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()
