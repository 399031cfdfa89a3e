// Groth16.
#include "arguments.hpp"
#include "protocols/groth16/prover.hpp"
#include "scalar_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

using Groth16Handles = Handles<zks_groth16_key, Groth16Key>;

namespace {

PointRecords records_of(const zks_point_records& given, const char* name) {
  PointRecords converted{span_of(given.records, name), given.stride};
  if (given.infinity_offset != 0) converted.infinity_offset = given.infinity_offset;
  return converted;
}

}  // namespace

zks_status zks_groth16_key_create(zks_streams streams, const zks_groth16_setup* setup, zks_groth16_key* key) {
  return call([&] {
    zks_groth16_key& handle = required(key, "key");
    const zks_groth16_setup given = read_struct(setup, "setup");
    const Groth16Setup converted{
        .g1 = GroupId{given.g1},
        .reduction = choice<Reduction::kOddValues>(given.reduction, "reduction"),
        .constants_in_g1 = span_of(given.constants_in_g1, "constants_in_g1"),
        .constants_in_g2 = span_of(given.constants_in_g2, "constants_in_g2"),
        .a = records_of(given.a, "a"),
        .b_in_g1 = records_of(given.b_in_g1, "b_in_g1"),
        .b_in_g2 = records_of(given.b_in_g2, "b_in_g2"),
        .witness = records_of(given.witness, "witness"),
        .quotient = records_of(given.quotient, "quotient"),
        .terms = span_of(given.terms, "terms"),
        .coefficient_form = choice<CoefficientForm::kMontgomeryTwice>(given.coefficient_form, "coefficient_form"),
        .placement = choice<Placement::kCyclic>(given.placement, "placement"),
        .table_bytes = given.table_bytes,
        .check = choice<ZKS_GROTH16_TRUSTED>(given.trust, "trust") == ZKS_GROTH16_TRUSTED ? PointCheck::kReducedOnly
                                                                                          : PointCheck::kFull};
    handle = Groth16Handles::add(std::make_shared<Groth16Key>(streams_of(streams), converted));
  });
}

zks_status zks_groth16_key_destroy(zks_groth16_key key) {
  return call([&] { Groth16Handles::remove(key, "key"); });
}

zks_status zks_groth16_domain(zks_group g1, uint32_t log_size, zks_groth16_reduction reduction, zks_groth16_roots roots,
                              zks_element* root, zks_element* shift) {
  return pure_call([&] {
    zks_element& root_out = required(root, "root");
    zks_element& shift_out = required(shift, "shift");
    const Domain coset =
        quotient_coset(entry_of(GroupId{g1}).scalars, log_size, choice<Reduction::kOddValues>(reduction, "reduction"),
                       choice<Roots::kOfSmallestNonResidue>(roots, "roots"));
    root_out = coset.root.as<zks_element>();
    shift_out = coset.shift.as<zks_element>();
  });
}

zks_status zks_groth16_prove(zks_groth16_key key, const zks_groth16_request* request, void* proof, size_t size) {
  return call([&] {
    const zks_groth16_request given = read_struct(request, "request");
    const std::vector<Span> assignment = spans_of(given.assignment, "assignment");
    Groth16Request converted{.assignment = assignment,
                             .form = full_width_form(given.form),
                             .roots = choice<Roots::kOfSmallestNonResidue>(given.roots, "roots"),
                             .r = Element::of(given.r),
                             .s = Element::of(given.s)};
    for (size_t i = 0; i < converted.solved.size(); ++i) converted.solved[i] = span_of(given.solved[i], "solved");
    if (given.solve != nullptr) {
      converted.solve = [&] {
        if (given.solve(given.context) != ZKS_OK) fail(Status::kInvalidArgument, "solve failed");
      };
    }
    prove_groth16(*Groth16Handles::get(key, "key"), converted, find_host_span(proof, size, "proof"));
  });
}
