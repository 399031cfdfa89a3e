# Not part of `all`: the tests link the oracle, which cargo builds after the library is installed.
find_package(GTest REQUIRED)
set(ZKSTREAMS_ORACLE "" CACHE FILEPATH "liboracle.a, built from rust/dev/oracle")

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp support/*.cpp)
file(GLOB random_calls CONFIGURE_DEPENDS abi/arguments.cpp abi/calls/*.cpp)
list(APPEND test_sources ${random_calls})
if(ZKSTREAMS_CUDA)
  list(APPEND test_sources driver/current_device.cpp driver/cuda_errors.cpp driver/trace_ranges.cpp driver/old_driver.cpp)
  list(APPEND test_sources launch/primitives_kernels.cu)
endif()
include(lists.cmake)
add_executable(zks_tests EXCLUDE_FROM_ALL ${test_sources} ${objects})
target_include_directories(zks_tests PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(zks_tests SYSTEM PRIVATE ../rust/dev/oracle)
target_link_libraries(zks_tests PRIVATE zks_options GTest::gtest_main ${ZKSTREAMS_ORACLE} ${system_libraries} ${CMAKE_DL_LIBS})
if(ZKSTREAMS_CUDA)
  target_link_options(zks_tests PRIVATE LINKER:--wrap=cudaStreamGetDevice)
endif()
# The tests' own code is not worth optimising; the library's is.
target_compile_options(zks_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_precompile_headers(zks_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/support/rig.hpp>)

# Stands in for libzkstreams.so, from a folder of its own.
add_library(zks_strict_library SHARED EXCLUDE_FROM_ALL faulty/strict_library.cpp support/strict_driver.cpp ${objects})
set_target_properties(zks_strict_library PROPERTIES OUTPUT_NAME zkstreams SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY strict)
target_include_directories(zks_strict_library PRIVATE .)
target_link_libraries(zks_strict_library PRIVATE zks_options GTest::gtest ${system_libraries})
target_link_options(zks_strict_library PRIVATE LINKER:--wrap=_ZN3zks15make_cpu_driverEv LINKER:--version-script=${PROJECT_SOURCE_DIR}/ffi/exports.map)

add_executable(zks_strict_calls EXCLUDE_FROM_ALL faulty/strict_calls.cpp ${random_calls} ${generated}/catalog.cpp)
target_include_directories(zks_strict_calls PRIVATE .)
target_link_libraries(zks_strict_calls PRIVATE zks_options zks_strict_library GTest::gtest_main)
target_compile_options(zks_strict_calls PRIVATE -O0)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(zks_fuzz EXCLUDE_FROM_ALL abi/fuzz_target.cpp ${random_calls} ${objects})
  target_include_directories(zks_fuzz PRIVATE .)
  target_link_libraries(zks_fuzz PRIVATE zks_options ${system_libraries} -fsanitize=fuzzer)
endif()

add_executable(zks_c_client EXCLUDE_FROM_ALL c_client.c)
target_compile_options(zks_c_client PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
target_link_libraries(zks_c_client PRIVATE zkstreams)
