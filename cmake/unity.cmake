# compile_by_folder(TARGET SOURCES...)
#
# Compiles the C++ sources of each folder as one, since they share most of their headers and templates. Names in anonymous
# namespaces must therefore differ within a folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    # Tests replace functions of the driver, and the linker can do that only for calls between objects.
    if(source MATCHES "\\.cpp$" AND NOT folder STREQUAL driver)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()
