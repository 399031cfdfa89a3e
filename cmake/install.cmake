# The libraries, the headers, and what find_package and pkg-config need. The result may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS zkstreams EXPORT zkstreams INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS zkstreams_static)
# In a checkout, zkstreams/math is a link.
install(DIRECTORY ffi/include/ TYPE INCLUDE PATTERN math EXCLUDE)
get_filename_component(math_folder cuda/math REALPATH)
install(DIRECTORY ${math_folder} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/zkstreams)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/zkstreams)
install(EXPORT zkstreams NAMESPACE zkstreams:: FILE zkstreams-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(zkstreams-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/zkstreams-config-version.cmake DESTINATION ${package_folder})

if(ZKSTREAMS_CUDA)
  # Whoever links libzkstreams.a needs this beside it.
  get_filename_component(cudart ${ZKSTREAMS_CUDART} REALPATH)
  install(FILES ${cudart} TYPE LIB RENAME libzkstreams_cudart.a)
  set(static_cuda_libraries "-lzkstreams_cudart -ldl -lrt")
endif()
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(package zkstreams zkstreams-libdir)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# The folder that `pkg-config --static` names.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/zkstreams-static)
file(CREATE_LINK ../libzkstreams.a ${PROJECT_BINARY_DIR}/zkstreams-static/libzkstreams.a SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/zkstreams-static TYPE LIB)
