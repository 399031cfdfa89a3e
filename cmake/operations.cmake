# Makes one object for each operation and type, and the step from a run-time id to its table of functions. It adds to the
# lists `host_sources` and `kernel_sources`. See cuda/catalog/tables.hpp.

set(generated ${PROJECT_BINARY_DIR}/generated)
set(table_finders "")

# add_operation(TABLE name HOST header [KERNELS header] FOR ids...)
#
# HOST defines the class template Typed<name>. KERNELS lists the kernels of the type `Type`, if the operation has any.
function(add_operation)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TABLE;HOST;KERNELS" FOR)
  set(table ${arg_TABLE})
  set(declarations "")
  set(cases "")
  foreach(id ${arg_FOR})
    set(type ${type_${id}})
    set(header ${header_${id}})
    set(checks ${checks_${id}})
    string(MAKE_C_IDENTIFIER ${table}_${type} name)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/templates/table.cpp.in ${generated}/${name}.cpp @ONLY)
    list(APPEND host_sources ${generated}/${name}.cpp)
    if(arg_KERNELS)
      configure_file(${PROJECT_SOURCE_DIR}/cmake/templates/kernels.cu.in ${generated}/${name}.cu @ONLY)
      list(APPEND kernel_sources ${generated}/${name}.cu)
    endif()
    string(APPEND declarations "template <> const ${table}& table_of<${table}, ${id}>();\n")
    string(APPEND cases "  if (id == ${id}) return &table_of<${table}, ${id}>();\n")
  endforeach()
  string(APPEND table_finders "class ${table};\n${declarations}\n"
    "template <> const ${table}* find_table([[maybe_unused]] uint32_t id) {\n${cases}  return nullptr;\n}\n\n")
  foreach(variable host_sources kernel_sources table_finders)
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endforeach()
endfunction()

# The slowest to compile come first, so that they do not end a build alone.
add_operation(TABLE MsmTable HOST ops/msm/typed.hpp KERNELS ops/msm/instances.cuh FOR ${groups})
add_operation(TABLE NttTable HOST ops/ntt/typed.hpp KERNELS ops/ntt/instances.cuh FOR ${transform_fields})
if(ZKSTREAMS_POLYNOMIALS)
  set(polynomial_fields ${fields})
endif()
add_operation(TABLE PolynomialTable HOST ops/polynomial/typed.hpp KERNELS ops/polynomial/instances.cuh
  FOR ${polynomial_fields})
add_operation(TABLE VecTable HOST ops/vec/typed.hpp KERNELS ops/vec/instances.cuh FOR ${fields})
if(ZKSTREAMS_EXPRESSIONS)
  set(expression_fields ${fields})
endif()
add_operation(TABLE ExpressionTable HOST ops/expression/typed.hpp KERNELS ops/expression/instances.cuh
  FOR ${expression_fields})
add_operation(TABLE MultilinearTable HOST ops/multilinear/typed.hpp KERNELS ops/multilinear/instances.cuh
  FOR ${expression_fields})
if(ZKSTREAMS_ENCODINGS)
  set(encoded_groups ${groups})
endif()
add_operation(TABLE EncodingTable HOST ops/encoding/typed.hpp FOR ${encoded_groups})
add_operation(TABLE GroupTable HOST ops/numbers/typed_group.hpp FOR ${groups})
add_operation(TABLE FieldTable HOST ops/numbers/typed_field.hpp FOR ${fields})

foreach(source catalog.cpp tables.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/templates/${source}.in ${generated}/${source} @ONLY)
  list(APPEND host_sources ${generated}/${source})
endforeach()
