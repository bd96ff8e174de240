# Copies the libraries that `program` loads into the Python package, but for the C and C++ run times.
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lesto/lib)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
file(MAKE_DIRECTORY ${folder})
find_program(dpkg_query dpkg-query)
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${folder}/${name} ONLY_IF_DIFFERENT)  # a wheel cannot hold links
  # Its licence goes with it, where the system can say which that is.
  if(dpkg_query)
    execute_process(COMMAND ${dpkg_query} --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    if(EXISTS /usr/share/doc/${owner}/copyright)
      file(COPY_FILE /usr/share/doc/${owner}/copyright ${folder}/${owner}.copyright)
    endif()
  endif()
endforeach()
