# Turns ZKSTREAMS_CUDA_ARCHS into CMAKE_CUDA_ARCHITECTURES. CMAKE_CUDA_COMPILER must be set.

function(expand_architectures setting result)
  execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/cuda-archs "${setting}"
    OUTPUT_VARIABLE lines ERROR_VARIABLE complaint RESULT_VARIABLE failed OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    message(FATAL_ERROR "${complaint}")
  endif()
  string(REPLACE "\n" ";" architectures "${lines}")
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# Without this, CMake would report a compiler that does not work.
function(require_known_architectures architectures)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  string(REGEX MATCHALL "[0-9]+" wanted "${architectures}")
  foreach(architecture ${wanted})
    if(NOT architecture IN_LIST known)
      list(JOIN known ", " choices)
      message(FATAL_ERROR
        "${CMAKE_CUDA_COMPILER} cannot compile for sm_${architecture}. Set ZKSTREAMS_CUDA_ARCHS to some of ${choices}.")
    endif()
  endforeach()
endfunction()

# Cargo hides what CMake prints, so the build script of zkstreams-sys repeats this file.
set(warnings_file ${PROJECT_BINARY_DIR}/warnings.txt)
file(REMOVE ${warnings_file})

expand_architectures("${ZKSTREAMS_CUDA_ARCHS}" architectures)
if(NOT architectures)
  expand_architectures(portable architectures)
  string(CONCAT warning
    "No GPU was found, so the kernels are built for sm_75 to sm_90, and a newer card compiles them in its first calls. "
    "Set ZKSTREAMS_CUDA_ARCHS to your cards (such as 89) for a shorter build, to `all` for every card, or to "
    "`portable` to keep this choice.")
  message(WARNING "${warning}")
  file(WRITE ${warnings_file} "${warning}\n")
endif()
require_known_architectures("${architectures}")
set(CMAKE_CUDA_ARCHITECTURES ${architectures})
