# Finds the CUDA toolkit and adds the kernels to `objects`, for each of `fields` and `groups`.

set(compilers_record ${PROJECT_BINARY_DIR}/cuda-compilers.txt)
choose_cuda_compilers(${compilers_record})
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)

target_compile_options(zks_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_include_directories(zks_options SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

macro(add_kernels name definition)
  string(MAKE_C_IDENTIFIER zks_${name} target)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE zks_options)
  target_compile_definitions(${target} PRIVATE ${definition})
  # Generated makefiles do not notice another host compiler by themselves.
  set_source_files_properties(${ARGN} PROPERTIES OBJECT_DEPENDS ${compilers_record})
  list(APPEND objects $<TARGET_OBJECTS:${target}>)
endmacro()

add_kernels(common "" cuda/driver/peer_probe_kernels.cu cuda/distribute/indexed_kernels.cu cuda/ops/vec/permute_kernels.cu cuda/ops/msm/arrange_gpu.cu)
foreach(field ${fields})
  add_kernels(${field} ZKS_FIELD=${field} cuda/ops/vec/kernels.cu cuda/ops/ntt/kernels.cu)
endforeach()
foreach(group ${groups})
  add_kernels(${group} ZKS_GROUP=${group} cuda/ops/msm/kernels.cu)
endforeach()

find_library(ZKSTREAMS_CUDART cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
list(APPEND system_libraries ${ZKSTREAMS_CUDART} ${CMAKE_DL_LIBS} rt)
