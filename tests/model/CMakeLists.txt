# It needs neither GoogleTest nor a GPU. host_clock.cpp stands in for the pool of host threads.
file(GLOB model_sources CONFIGURE_DEPENDS *.cpp)
add_executable(zks_model EXCLUDE_FROM_ALL ${model_sources} ../support/stark_steps.cpp ${objects})
target_include_directories(zks_model PRIVATE ..)
target_compile_options(zks_model PRIVATE -O0)
target_link_libraries(zks_model PRIVATE zks_options ${system_libraries})
target_link_options(zks_model PRIVATE LINKER:--wrap=_ZN3zks12host_threadsEv
  LINKER:--wrap=_ZN3zks12parallel_forEmmRKSt8functionIFvmEE LINKER:--wrap=_ZN3zks15parallel_rangesEmmRKSt8functionIFvmmEE)

# These visit every point or row of a key that is loaded, even in a build that is not optimised.
set(loaders protocols/groth16/key.cpp protocols/groth16/query.cpp ops/sparse/pack.cpp ops/msm/bases.cpp distribute/indexed.cpp)
list(TRANSFORM loaders PREPEND ${PROJECT_SOURCE_DIR}/cuda/)
if(NOT ZKSTREAMS_TESTS)
  set_source_files_properties(${loaders} TARGET_DIRECTORY zks_host PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endif()
