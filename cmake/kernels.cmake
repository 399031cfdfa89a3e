# Finds the CUDA toolkit and adds `kernel_sources`, compiled, to `objects`.

set(compilers_record ${PROJECT_BINARY_DIR}/cuda-compilers.txt)
choose_cuda_compilers(${compilers_record})
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)

target_compile_options(zks_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_include_directories(zks_options SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

add_library(zks_kernels OBJECT ${kernel_sources})
target_link_libraries(zks_kernels PRIVATE zks_options)
# Generated makefiles do not notice another host compiler by themselves.
set_source_files_properties(${kernel_sources} PROPERTIES OBJECT_DEPENDS ${compilers_record})
list(APPEND objects $<TARGET_OBJECTS:zks_kernels>)

find_library(ZKSTREAMS_CUDART cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
list(APPEND system_libraries ${ZKSTREAMS_CUDART} ${CMAKE_DL_LIBS} rt)
