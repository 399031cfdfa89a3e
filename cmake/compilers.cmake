# Chooses the compilers. CMake by itself reads CXX and CUDACXX only the first time that it configures a folder, and lets
# nvcc pick a host compiler of its own. A compiler named in CMake's own variables still comes before the environment.

# Keeps a variable's latest value, so that configuring again from a shell without it changes nothing.
function(remember_environment variable)
  if("$ENV{${variable}}" STREQUAL "")
    set(ENV{${variable}} "${ZKSTREAMS_LATEST_${variable}}")
  endif()
  set(ZKSTREAMS_LATEST_${variable} "$ENV{${variable}}" CACHE INTERNAL "")
endfunction()

# Makes CMake look at a language's compiler afresh. Changing the cached compiler instead would reset every option.
function(forget_compiler language)
  file(REMOVE ${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMake${language}Compiler.cmake)
endfunction()

# Comes before project().
function(choose_cxx_compiler)
  # The first time, a compiler is known only if the user or an enclosing project has named it.
  if(CMAKE_CXX_COMPILER AND NOT DEFINED ZKSTREAMS_LATEST_CXX)
    return()
  endif()
  set(previous "${ZKSTREAMS_LATEST_CXX}")
  remember_environment(CXX)
  if(NOT "$ENV{CXX}" STREQUAL "${previous}")
    forget_compiler(CXX)
    unset(CMAKE_CXX_COMPILER CACHE)
    unset(CMAKE_CXX_COMPILER_ARG1 CACHE)
  endif()
endfunction()

function(find_nvcc result)
  remember_environment(CUDACXX)
  execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/find-nvcc
    OUTPUT_VARIABLE nvcc ERROR_VARIABLE complaint OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT nvcc AND NOT "$ENV{CUDACXX}" STREQUAL "")
    unset(ZKSTREAMS_LATEST_CUDACXX CACHE)
    message(FATAL_ERROR "${complaint}")
  elseif(NOT nvcc)
    message(FATAL_ERROR "No nvcc of release 12.8 or newer was found. Put one on PATH or name it in CUDACXX; in a "
      "checkout, `scripts/setup build` installs one. For the CPU backend alone, turn off the cargo feature `cuda` or "
      "the CMake option ZKSTREAMS_CUDA.")
  endif()
  set(${result} ${nvcc} PARENT_SCOPE)
endfunction()

function(find_host_compiler result)
  remember_environment(CUDAHOSTCXX)
  separate_arguments(arguments UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    set(compiler "$ENV{CUDAHOSTCXX}")
  elseif(arguments MATCHES "^[^-]")
    # With CXX='ccache g++', CMake takes the launcher for the compiler.
    list(GET arguments 0 name)
    get_filename_component(compiler ${name} PROGRAM)
  else()
    set(compiler ${CMAKE_CXX_COMPILER})
  endif()
  set(${result} ${compiler} PARENT_SCOPE)
endfunction()

# Comes before enable_language(CUDA). `record` is a file that changes when the choice does.
function(choose_cuda_compilers record)
  if(CMAKE_CUDA_COMPILER_LOADED) # by an enclosing project
    file(CONFIGURE OUTPUT ${record} CONTENT "")
    return()
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    find_nvcc(CMAKE_CUDA_COMPILER)
  endif()
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    find_host_compiler(CMAKE_CUDA_HOST_COMPILER)
  endif()
  set(choice "${CMAKE_CUDA_COMPILER} with ${CMAKE_CUDA_HOST_COMPILER}")
  if(NOT choice STREQUAL "${ZKSTREAMS_CUDA_COMPILERS}")
    forget_compiler(CUDA)
    unset(ZKSTREAMS_CUDART CACHE)
    set(ZKSTREAMS_CUDA_COMPILERS "${choice}" CACHE INTERNAL "")
  endif()
  file(CONFIGURE OUTPUT ${record} CONTENT "${choice}\n")
  set(CMAKE_CUDA_COMPILER ${CMAKE_CUDA_COMPILER} PARENT_SCOPE)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CUDA_HOST_COMPILER} PARENT_SCOPE)
endfunction()
