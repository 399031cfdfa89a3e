// Vector operations.
#include "ops/vec/vec.hpp"

#include "arguments.hpp"

using namespace zks;
using namespace zks::ffi;

zks_status zks_vec_map(zks_stream stream, zks_field field, zks_vec_op op, zks_span output, zks_spans inputs,
                       const zks_element* factor) {
  return call([&] {
    const Pointwise operation = choice<Pointwise::kFromMontgomery>(op, "op");
    check_same_length(inputs.count, "inputs", input_count(operation), "the operation's list");
    const std::span<const zks_span> given = array(inputs.parts, inputs.count, "inputs");
    const auto input = [&](size_t i, const char* name) { return i < given.size() ? span_of(given[i], name) : Span(); };
    const bool scales = operation == Pointwise::kScale || operation == Pointwise::kMulSubScale;
    map_elements(*stream_of(stream), FieldId{field}, operation, span_of(output, "output"), input(0, "a"), input(1, "b"),
                 input(2, "c"), scales ? element_of(factor, "factor") : Element());
  });
}

zks_status zks_vec_mul_mixed(zks_stream stream, const zks_mixed_product* request) {
  return call([&] {
    const zks_mixed_product given = read_struct(request, "request");
    multiply_mixed(*stream_of(stream), FieldId{given.field}, span_of(given.output, "output"),
                   span_of(given.extension, "extension"), span_of(given.base, "base"));
  });
}

zks_status zks_vec_mul_by_powers(zks_stream stream, zks_field field, zks_span output, zks_span input,
                                 const zks_element* start, const zks_element* base, zks_order order) {
  return call([&] {
    multiply_by_powers(*stream_of(stream), FieldId{field}, span_of(output, "output"), span_of(input, "input"),
                       element_of(start, "start"), element_of(base, "base"),
                       choice<Order::kBitReversed>(order, "order"));
  });
}

zks_status zks_vec_batch_inverse(zks_stream stream, zks_field field, zks_span output, zks_span input) {
  return call(
      [&] { invert_elements(*stream_of(stream), FieldId{field}, span_of(output, "output"), span_of(input, "input")); });
}

zks_status zks_vec_bit_reverse(zks_stream stream, zks_field field, zks_span output, zks_span input, size_t width) {
  return call([&] {
    bit_reverse(*stream_of(stream), element_bytes(FieldId{field}), span_of(output, "output"), span_of(input, "input"),
                width);
  });
}

zks_status zks_vec_transpose(zks_stream stream, zks_field field, zks_span output, zks_span input, size_t width) {
  return call([&] {
    transpose(*stream_of(stream), element_bytes(FieldId{field}), span_of(output, "output"), span_of(input, "input"),
              width);
  });
}

zks_status zks_vec_evaluate(zks_stream stream, zks_field field, zks_span value, zks_span coefficients,
                            const zks_element* point) {
  return call([&] {
    evaluate(*stream_of(stream), FieldId{field}, span_of(coefficients, "coefficients"), element_of(point, "point"),
             span_of(value, "value"));
  });
}

zks_status zks_vec_divide_by_linear(zks_stream stream, zks_field field, zks_span quotient, zks_span remainder,
                                    zks_span coefficients, const zks_element* point) {
  return call([&] {
    divide_by_linear(*stream_of(stream), FieldId{field}, span_of(quotient, "quotient"),
                     span_of(coefficients, "coefficients"), element_of(point, "point"),
                     span_of(remainder, "remainder"));
  });
}
