# Finds the CUDA toolkit and adds the kernels to `objects`, for each of `fields` and `groups`.

if(NOT CMAKE_CUDA_COMPILER)
  execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/find-nvcc
    OUTPUT_VARIABLE nvcc OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT nvcc)
    message(FATAL_ERROR "No nvcc of release 12.8 or newer was found. Put one on PATH or name it in CUDACXX; in a "
      "checkout, `scripts/setup build` installs one. For the CPU backend alone, turn off the cargo feature `cuda` or "
      "the CMake option ZKSTREAMS_CUDA.")
  endif()
  set(CMAKE_CUDA_COMPILER ${nvcc})
endif()

string(REGEX MATCHALL "[0-9]+" architectures "${ZKSTREAMS_CUDA_ARCHS}")
if(NOT architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE present RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    string(REPLACE "." "" present "${present}")
    string(REGEX MATCHALL "[0-9]+" architectures "${present}")
  endif()
endif()
list(REMOVE_DUPLICATES architectures)
list(TRANSFORM architectures APPEND -real)
if(NOT architectures)
  set(architectures 80)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures})
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)

target_compile_options(zks_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_include_directories(zks_options SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

macro(add_kernels name definition)
  string(MAKE_C_IDENTIFIER zks_${name} target)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE zks_options)
  target_compile_definitions(${target} PRIVATE ${definition})
  list(APPEND objects $<TARGET_OBJECTS:${target}>)
endmacro()

add_kernels(common "" cuda/driver/peer_probe_kernels.cu cuda/collective/indexed_kernels.cu cuda/vec/permute_kernels.cu cuda/msm/arrange_gpu.cu)
foreach(field ${fields})
  add_kernels(${field} ZKS_FIELD=${field} cuda/vec/kernels.cu cuda/ntt/kernels.cu)
endforeach()
foreach(group ${groups})
  add_kernels(${group} ZKS_GROUP=${group} cuda/msm/kernels.cu)
endforeach()

find_library(ZKSTREAMS_CUDART cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
list(APPEND system_libraries ${ZKSTREAMS_CUDART} ${CMAKE_DL_LIBS} rt)
