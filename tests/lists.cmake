# Writes test_lists.hpp from the catalog and the C header, so that a new curve or function cannot be left out silently.

set(curve_includes "")
set(curve_visits "")
foreach(section ${sections})
  if(DEFINED ${section}.g1)
    string(APPEND curve_includes "#include \"math/${${section}.header}\"\n")
    string(APPEND curve_visits
      "  visit.template operator()<${type_${${section}.g1}}>(${${section}.field}, ${${section}.g1});\n")
  endif()
endforeach()

set(abi_header ${PROJECT_SOURCE_DIR}/ffi/include/zkstreams.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${abi_header})
file(READ ${abi_header} header_text)
string(REGEX MATCHALL "ZKS_API zks_status zks_[a-z0-9_]+" abi_functions "${header_text}")
list(TRANSFORM abi_functions REPLACE ".* " "")
list(JOIN abi_functions "\", \"" abi_functions)

configure_file(support/test_lists.hpp.in test_lists.hpp @ONLY)
