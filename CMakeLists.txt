cmake_minimum_required(VERSION 3.22)
include(cmake/compilers.cmake)
choose_cxx_compiler()
project(zkstreams VERSION 0.1.0 LANGUAGES C CXX)

option(ZKSTREAMS_CUDA "Build the CUDA backend beside the CPU one" ON)
option(ZKSTREAMS_ALL "The default of the option of each field, curve and optional family of operations" ON)
option(ZKSTREAMS_EXTENSIONS "The extensions of the small fields" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_POLYNOMIALS "Scans, openings and sorting" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_ENCODINGS "Points in the formats of Zcash, arkworks and gnark" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_EXPRESSIONS "Expressions over columns, and the steps of a sumcheck" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_SMALL_MSM "The path for many small MSMs in G1" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_POINT_NTT "The NTT over the points of G1" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_KZG "KZG commitments, proofs and cells of blobs. It brings the two above" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_SPARSE "Sparse matrices over every field" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_GROTH16 "The Groth16 prover, with sparse matrices over its fields" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_MERKLE "Poseidon2, Merkle trees and grinding over the small fields" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_STARK "FRI, and the commitments of a STARK. It brings the one above, and needs the extensions" ${ZKSTREAMS_ALL})
option(ZKSTREAMS_TESTS "Build the tests, and make warnings errors" OFF)
option(ZKSTREAMS_MODEL "Build the model of several GPUs, even without the tests" OFF)
set(ZKSTREAMS_CUDA_ARCHS "$ENV{ZKSTREAMS_CUDA_ARCHS}" CACHE STRING
  "Such as 80,90 or 8.9, or native, portable or all. By default the GPUs present, or else portable")
set(ZKSTREAMS_SANITIZE "" CACHE STRING "A value for -fsanitize, in a build without CUDA")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)
find_package(Threads REQUIRED)

# What every source of the backend, and every test of it, is compiled with.
add_library(zks_options INTERFACE)
target_include_directories(zks_options INTERFACE cuda ffi/include)
target_compile_definitions(zks_options INTERFACE ZKS_WITH_CUDA=$<BOOL:${ZKSTREAMS_CUDA}>)
# A flag, because CMake before 3.25.2 does not know CUDA 20.
target_compile_options(zks_options INTERFACE -std=c++20)
# Kernels view one buffer through several types of the same layout.
target_compile_options(zks_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-Wall;-Wextra;-Wno-missing-field-initializers>")
# clang warns about captures that only a build with CUDA uses.
target_compile_options(zks_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-unused-lambda-capture>)
if(ZKSTREAMS_TESTS)
  target_compile_options(zks_options INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(ZKSTREAMS_SANITIZE)
  add_compile_options(-fsanitize=${ZKSTREAMS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ZKSTREAMS_SANITIZE})
endif()

include(cmake/unity.cmake)
include(cmake/catalog.cmake)
include(cmake/operations.cmake)

file(GLOB_RECURSE untyped_kernel_sources CONFIGURE_DEPENDS cuda/*.cu)
list(APPEND kernel_sources ${untyped_kernel_sources})
file(GLOB_RECURSE untyped_sources CONFIGURE_DEPENDS cuda/*.cpp ffi/*.cpp)
list(APPEND host_sources ${untyped_sources})
if(ZKSTREAMS_CUDA)
  list(FILTER host_sources EXCLUDE REGEX "/no_cuda\\.cpp$")
else()
  list(FILTER host_sources EXCLUDE REGEX "/driver/cuda_[a-z]+\\.cpp$")
endif()
include(cmake/families.cmake)
add_library(zks_host OBJECT ${host_sources})
target_link_libraries(zks_host PRIVATE zks_options)
# Parsing these takes longer than compiling most sources does.
target_precompile_headers(zks_host PRIVATE <algorithm> <array> <atomic> <condition_variable> <deque> <functional> <list>
  <map> <memory> <mutex> <optional> <span> <sstream> <string> <thread> <unordered_map> <vector>)
compile_by_folder(zks_host ${untyped_sources})
set(objects $<TARGET_OBJECTS:zks_host>)
set(system_libraries Threads::Threads)

if(ZKSTREAMS_CUDA)
  include(cmake/kernels.cmake)
endif()

# One set of objects makes both libraries.
add_library(zkstreams SHARED ${objects})
add_library(zkstreams_static STATIC ${objects})
set_target_properties(zkstreams PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1 LINKER_LANGUAGE CXX)
set_target_properties(zkstreams_static PROPERTIES OUTPUT_NAME zkstreams LINKER_LANGUAGE CXX)
target_link_options(zkstreams PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/ffi/exports.map LINKER:-z,nodelete)
target_link_libraries(zkstreams PRIVATE ${system_libraries})
target_link_libraries(zkstreams_static INTERFACE ${system_libraries})
target_include_directories(zkstreams INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ffi/include>)

include(cmake/install.cmake)

if(ZKSTREAMS_TESTS)
  add_subdirectory(tests)
endif()
if(ZKSTREAMS_TESTS OR ZKSTREAMS_MODEL)
  add_subdirectory(tests/model)
endif()
