# Not part of `all`: the tests link the oracle, which cargo builds after the library is installed.
find_package(GTest REQUIRED)
set(ZKSTREAMS_ORACLE "" CACHE FILEPATH "liboracle.a, built from rust/oracle")

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp support/*.cpp)
if(ZKSTREAMS_CUDA)
  list(APPEND test_sources driver/current_device.cpp)
endif()
add_executable(zks_tests EXCLUDE_FROM_ALL ${test_sources} ${objects})
target_include_directories(zks_tests PRIVATE .)
target_include_directories(zks_tests SYSTEM PRIVATE ../rust/oracle)
target_link_libraries(zks_tests PRIVATE zks_options GTest::gtest_main ${ZKSTREAMS_ORACLE} ${system_libraries} ${CMAKE_DL_LIBS})
# The tests' own code is not worth optimising; the library's is.
target_compile_options(zks_tests PRIVATE -O0)
target_precompile_headers(zks_tests PRIVATE support/rig.hpp)

add_executable(zks_c_client EXCLUDE_FROM_ALL c_client.c)
target_compile_options(zks_c_client PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
target_link_libraries(zks_c_client PRIVATE zkstreams)
