// Field elements and points on the host.
#include "arguments.hpp"
#include "ops/msm/encoding.hpp"

using namespace zks;
using namespace zks::ffi;

namespace {

ByteOrder order_of(zks_byte_order order) { return choice<ByteOrder::kBig>(order, "order"); }

// In a forked child the registry may stay locked for ever, and its streams never finish.
Span host_span(const void* address, size_t bytes, const char* name) {
  if (!is_forked()) return find_host_span(address, bytes, name);
  if (address == nullptr && bytes != 0) fail(Status::kInvalidArgument, name, " is null but has ", bytes, " bytes");
  return Span::pageable(address, bytes);
}

}  // namespace

zks_status zks_elements_from_bytes(zks_field field, zks_byte_order order, void* elements, const void* bytes,
                                   size_t size) {
  return pure_call([&] {
    decode_elements(FieldId{field}, order_of(order), host_span(elements, size, "elements"),
                    host_span(bytes, size, "bytes"));
  });
}

zks_status zks_elements_to_bytes(zks_field field, zks_byte_order order, void* bytes, const void* elements,
                                 size_t size) {
  return pure_call([&] {
    encode_elements(FieldId{field}, order_of(order), host_span(bytes, size, "bytes"),
                    host_span(elements, size, "elements"));
  });
}

zks_status zks_points_from_bytes(zks_group group, zks_byte_order order, zks_point_check check, void* points,
                                 const void* bytes, size_t size) {
  return pure_call([&] {
    decode_points(GroupId{group}, order_of(order), choice<PointCheck::kReducedOnly>(check, "check"),
                  host_span(points, size, "points"), host_span(bytes, size, "bytes"));
  });
}

zks_status zks_points_to_bytes(zks_group group, zks_byte_order order, void* bytes, const void* points, size_t size) {
  return pure_call([&] {
    encode_points(GroupId{group}, order_of(order), host_span(bytes, size, "bytes"), host_span(points, size, "points"));
  });
}

zks_status zks_element_from_u64(zks_field field, uint64_t value, zks_element* element) {
  return pure_call([&] {
    visit(FieldId{field}, [&]<class F>() {
      required(element, "element") = Element::of(F::from_u64(value)).template as<zks_element>();
    });
  });
}

zks_status zks_field_generator(zks_field field, zks_element* element) {
  uint64_t generator = 0;
  const zks_status status =
      pure_call([&] { visit(FieldId{field}, [&]<class F>() { generator = F::Params::kGenerator; }); });
  return status != ZKS_OK ? status : zks_element_from_u64(field, generator, element);
}

zks_status zks_group_generator(zks_group group, void* point, size_t size) {
  return pure_call([&] {
    visit(GroupId{group}, [&]<class G>() {
      check_same_length(size, "point", sizeof(AffineOf<G>), G::kName);
      store(host_span(point, size, "point").address(), generator<G>());
    });
  });
}
