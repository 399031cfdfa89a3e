// Field elements and points on the host.
#include "host_bytes.hpp"
#include "ops/numbers/group_table.hpp"
#include "scalar_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

namespace {

ByteOrder order_of(zks_byte_order order) { return choice<ByteOrder::kBig>(order, "order"); }

// The two sides of a conversion, which have one size.
struct Sides {
  MutableBytes out;
  ConstBytes in;

  Sides(const Span& to, const Span& from, size_t item_bytes) : out(bytes_of(to)), in(bytes_of(from)) {
    count_elements(from, item_bytes, "input");
    check_same_or_disjoint(to, "output", from, "input");
  }
};

// One element, which is read whole before any result is written.
Element element_at(FieldId field, const void* address, size_t size, const char* name) {
  check_same_length(size, name, element_bytes(field), "an element");
  Element element;
  std::memcpy(element.limbs, &required(static_cast<const std::byte*>(address), name), size);
  return table_for<FieldTable>(field).checked(element, name);
}

void write_result(void* result, const Element& element, size_t size) {
  std::memcpy(&required(static_cast<std::byte*>(result), "result"), element.limbs, size);
}

std::byte* point_at(GroupId group, const void* address, size_t size, const char* name) {
  check_same_length(size, name, point_bytes(group), entry_of(group).name);
  return &required(static_cast<std::byte*>(const_cast<void*>(address)), name);
}

}  // namespace

zks_status zks_elements_from_bytes(zks_field field, zks_byte_order order, void* elements, const void* bytes,
                                   size_t size) {
  return pure_call([&] {
    const Sides sides(host_span(elements, size, "elements"), host_span(bytes, size, "bytes"),
                      element_bytes(FieldId{field}));
    table_for<FieldTable>(FieldId{field}).decode(order_of(order), sides.out, sides.in);
  });
}

zks_status zks_elements_to_bytes(zks_field field, zks_byte_order order, void* bytes, const void* elements,
                                 size_t size) {
  return pure_call([&] {
    const Sides sides(host_span(bytes, size, "bytes"), host_span(elements, size, "elements"),
                      element_bytes(FieldId{field}));
    table_for<FieldTable>(FieldId{field}).encode(order_of(order), sides.out, sides.in);
  });
}

zks_status zks_points_from_bytes(zks_group group, zks_byte_order order, zks_point_check check, void* points,
                                 const void* bytes, size_t size) {
  return pure_call([&] {
    const Sides sides(host_span(points, size, "points"), host_span(bytes, size, "bytes"), point_bytes(GroupId{group}));
    table_for<GroupTable>(GroupId{group})
        .decode(order_of(order), choice<PointCheck::kReducedOnly>(check, "check"), sides.out, sides.in);
  });
}

zks_status zks_points_to_bytes(zks_group group, zks_byte_order order, void* bytes, const void* points, size_t size) {
  return pure_call([&] {
    const Sides sides(host_span(bytes, size, "bytes"), host_span(points, size, "points"), point_bytes(GroupId{group}));
    table_for<GroupTable>(GroupId{group}).encode(order_of(order), sides.out, sides.in);
  });
}

zks_status zks_element_from_u64(zks_field field, uint64_t value, zks_element* element) {
  return pure_call(
      [&] { required(element, "element") = table_for<FieldTable>(FieldId{field}).from_u64(value).as<zks_element>(); });
}

zks_status zks_field_generator(zks_field field, zks_element* element) {
  return pure_call(
      [&] { required(element, "element") = table_for<FieldTable>(FieldId{field}).generator().as<zks_element>(); });
}

zks_status zks_group_generator(zks_group group, void* point, size_t size) {
  return pure_call([&] {
    check_same_length(size, "point", point_bytes(GroupId{group}), entry_of(GroupId{group}).name);
    table_for<GroupTable>(GroupId{group}).generator(host_span(point, size, "point").address());
  });
}

zks_status zks_element_compute(zks_field field, zks_arithmetic op, void* result, const void* a, const void* b,
                               size_t size) {
  return pure_call([&] {
    const FieldTable& table = table_for<FieldTable>(FieldId{field});
    constexpr std::array kOperations{&FieldTable::sum, &FieldTable::difference, &FieldTable::product};
    const auto operation = kOperations[choice<ZKS_MULTIPLY>(op, "op")];
    write_result(result,
                 (table.*operation)(element_at(FieldId{field}, a, size, "a"), element_at(FieldId{field}, b, size, "b")),
                 size);
  });
}

zks_status zks_element_inverse(zks_field field, void* result, const void* element, size_t size) {
  return pure_call([&] {
    const Element value = element_at(FieldId{field}, element, size, "element");
    write_result(result, table_for<FieldTable>(FieldId{field}).inverse(value), size);
  });
}

zks_status zks_element_pow(zks_field field, void* result, const void* base, size_t size, const uint64_t* exponent,
                           size_t limbs) {
  return pure_call([&] {
    const Element value = element_at(FieldId{field}, base, size, "base");
    write_result(result, table_for<FieldTable>(FieldId{field}).power(value, array(exponent, limbs, "exponent")), size);
  });
}

zks_status zks_point_add(zks_group group, void* result, const void* a, const void* b, size_t size) {
  return pure_call([&] {
    const GroupId id{group};
    table_for<GroupTable>(id).add(point_at(id, result, size, "result"), point_at(id, a, size, "a"),
                                  point_at(id, b, size, "b"));
  });
}

zks_status zks_point_negate(zks_group group, void* result, const void* point, size_t size) {
  return pure_call([&] {
    const GroupId id{group};
    table_for<GroupTable>(id).negate(point_at(id, result, size, "result"), point_at(id, point, size, "point"));
  });
}

zks_status zks_point_mul(zks_group group, void* result, const void* point, size_t size, const zks_element* scalar,
                         zks_scalar_form form) {
  return pure_call([&] {
    const GroupId id{group};
    table_for<GroupTable>(id).multiply(point_at(id, result, size, "result"), point_at(id, point, size, "point"),
                                       element_of(scalar, "scalar"), full_width_form(form));
  });
}
