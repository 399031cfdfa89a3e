#include <atomic>
#include <map>

#include "ops/expression/program.hpp"
#include "ops/expression/reads.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks::expression {
namespace {

// Horner's rule takes a product in the extension for each term. Weighing a term of the base field by a power of the
// challenge takes far less, but one thread must compute the powers first. So a chain of folds is cut into runs of this
// many, with powers inside a run and Horner's rule between runs:
//
//   ((t * c + x) * c + y) * c + z  =  t * c^3 + x * c^2 + y * c + z
constexpr uint32_t kFoldRun = 32;

// A shorter body takes about as long as a launch, however few threads run it.
constexpr size_t kInstructionsWorthStrands = 256;

// A fold's place in its chain, whose partial totals nothing else reads.
struct Link {
  uint32_t later_folds = 0;
  bool is_first = true;
};

std::vector<Link> links_of(const Graph& graph) {
  const std::vector<Node>& nodes = graph.nodes();
  std::vector<uint32_t> readers(nodes.size());
  for (const uint32_t output : graph.outputs()) ++readers[output];
  for (const uint32_t id : graph.order()) {
    for (const uint32_t input : nodes[id].inputs()) ++readers[input];
  }
  std::vector<Link> links(nodes.size());
  for (size_t i = graph.order().size(); i-- > 0;) {
    const uint32_t id = graph.order()[i];
    if (nodes[id].kind != NodeKind::kFold) continue;
    const auto [total, term, factor] = nodes[id].operands;
    if (nodes[total].kind != NodeKind::kFold || nodes[total].operands[2] != factor || readers[total] != 1) continue;
    links[id].is_first = false;
    links[total].later_folds = links[id].later_folds + 1;
  }
  return links;
}

class Compiler {
 public:
  Compiler(const Graph& graph, const Signature& signature)
      : graph_(graph),
        signature_(signature),
        field_(entry_of(graph.field())),
        reads_(graph, signature),
        links_(links_of(graph)),
        value_of_(graph.nodes().size()) {
    zero_ = constant({});
    one_ = constant(table_for<FieldTable>(field_.id).from_u64(1));
  }

  Program run() {
    static std::atomic<uint64_t> last_id = 0;
    const std::vector<Result> results = signature_.points == 0 ? writes() : sums();
    program_.id = ++last_id;
    program_.field = field_.id;
    program_.reads = reads_.list();
    program_.prologue = emit(field_.id, values_, values_.prologue());
    program_.uniforms = values_.prologue().size();
    program_.body = emit(field_.id, values_, results);
    if (signature_.points == 0 && results.size() > 1 &&
        program_.body.instructions.size() >= kInstructionsWorthStrands) {
      const size_t count = std::min<size_t>(results.size(), kMaxStrands);
      for (size_t i = 0; i < count; ++i) {
        const Interval some = even_shard(results.size(), count, i);
        program_.strands.push_back(emit(field_.id, values_, std::span(results).subspan(some.begin, some.size)));
      }
    }
    return std::move(program_);
  }

 private:
  bool is_extension() const { return field_.degree > 1; }

  std::vector<Result> writes() {
    const ColumnNumbers columns(signature_.outputs);
    if (columns.count() != graph_.outputs().size()) {
      fail(Status::kLengthMismatch, "the expression has ", graph_.outputs().size(), " outputs, but ", columns.count(),
           " columns were given for them");
    }
    translate(0);
    std::vector<Result> results;
    for (const uint32_t node : graph_.outputs()) {
      const auto [matrix, column] = columns.place_of(results.size());
      const bool is_wide = signature_.outputs[matrix].is_wide;
      if (values_[value_of_[node]].is_wide && !is_wide) {
        fail(Status::kInvalidArgument, "node ", node, " has values in the ", field_.name, " field, but output ",
             results.size(), " is a column of its base field");
      }
      const auto view = static_cast<uint32_t>(kFirstColumnView + reads_.list().size() + matrix);
      results.push_back(
          {values_.hoisted(value_of_[node]),
           {.kind = kind_for(is_wide), .operation = Operation::kWrite, .source = view, .column = column}});
    }
    return results;
  }

  std::vector<Result> sums() {
    std::vector<Result> results;
    for (uint32_t point = 0; point < signature_.points; ++point) {
      translate(point);
      uint32_t sum = point;
      for (const uint32_t node : graph_.outputs()) {
        results.push_back({values_.hoisted(value_of_[node]),
                           {.kind = kind_for(is_extension()), .operation = Operation::kSum, .column = sum}});
        sum += signature_.points;
      }
    }
    return results;
  }

  // In a sumcheck, for each point in turn.
  void translate(uint32_t point) {
    for (const uint32_t id : graph_.order()) value_of_[id] = value_for(id, point);
  }

  ValueId value_for(uint32_t id, uint32_t point) {
    const Node& node = graph_.nodes()[id];
    const auto operand = [&](size_t i) { return value_of_[node.operands[i]]; };
    switch (node.kind) {
      case NodeKind::kColumn:
        return signature_.points == 0 ? reads_.leaf(values_, node.index, node.rotation) : on_line(id, point);
      case NodeKind::kConstant:
        return constant(graph_.constants()[node.index]);
      case NodeKind::kChallenge:
        if (!program_.last_challenge || graph_.nodes()[*program_.last_challenge].index < node.index)
          program_.last_challenge = id;
        return values_.leaf(Place::kUniform, kChallengesView, node.index, is_extension());
      case NodeKind::kPoint:
        program_.point = id;
        return values_.multiply(values_.leaf(Place::kMappedColumn, kLowPowersView, 0, false),
                                values_.leaf(Place::kMappedColumn, kHighPowersView, 0, false));
      case NodeKind::kNegate:
        return values_.subtract(zero_, operand(0));
      case NodeKind::kAdd:
        return sum(operand(0), operand(1));
      case NodeKind::kSubtract:
        return operand(1) == zero_ ? operand(0) : values_.subtract(operand(0), operand(1));
      case NodeKind::kMultiply:
        return product(operand(0), operand(1));
      default:
        return fold(links_[id], operand(0), operand(1), operand(2));
    }
  }

  // A column's value at the point, which past 1 is one step on from its value at the point before.
  ValueId on_line(uint32_t id, uint32_t point) {
    const ValueId at_zero = reads_.leaf(values_, graph_.nodes()[id].index, 0);
    const ValueId at_one = reads_.leaf(values_, graph_.nodes()[id].index, 1);
    if (point < 2) return point == 0 ? at_zero : at_one;
    return values_.add(value_of_[id], values_.subtract(at_one, at_zero));
  }

  // Generated constraints are full of these two neutral elements.
  ValueId sum(ValueId a, ValueId b) { return a == zero_ ? b : b == zero_ ? a : values_.add(a, b); }
  ValueId product(ValueId a, ValueId b) { return a == one_ ? b : b == one_ ? a : values_.multiply(a, b); }

  ValueId fold(Link link, ValueId total, ValueId term, ValueId factor) {
    if (!values_[factor].is_wide || !values_[factor].is_uniform) return sum(product(total, factor), term);
    const uint32_t exponent = link.later_folds % kFoldRun;
    if (link.is_first || exponent == kFoldRun - 1) total = product(total, power(factor, exponent + 1));
    return exponent == 0 ? sum(total, term) : values_.add_scaled(total, term, power(factor, exponent));
  }

  ValueId power(ValueId base, uint32_t exponent) {
    std::vector<ValueId>& powers = powers_.try_emplace(base, 1, one_).first->second;
    while (powers.size() <= exponent) powers.push_back(product(powers.back(), base));
    return powers[exponent];
  }

  // One that lies in the base field counts as a value of that.
  ValueId constant(const Element& element) {
    const std::span bytes = std::as_bytes(std::span(element.limbs)).first(field_.element_bytes);
    const auto [entry, is_new] = constant_columns_.try_emplace(std::to_array(element.limbs), constant_columns_.size());
    if (is_new) program_.constants.insert(program_.constants.end(), bytes.begin(), bytes.end());
    const bool is_wide = std::ranges::any_of(bytes.subspan(bytes.size() / field_.degree),
                                             [](std::byte byte) { return byte != std::byte{0}; });
    return values_.leaf(Place::kUniform, kConstantsView, entry->second, is_wide);
  }

  const Graph& graph_;
  const Signature& signature_;
  const FieldEntry& field_;
  Reads reads_;
  // By node.
  std::vector<Link> links_;
  std::vector<ValueId> value_of_;
  Values values_;
  std::map<std::array<uint64_t, 4>, uint32_t> constant_columns_;
  std::map<ValueId, std::vector<ValueId>> powers_;
  Program program_{};
  ValueId zero_;
  ValueId one_;
};

}  // namespace

Program compile(const Graph& graph, const Signature& signature) { return Compiler(graph, signature).run(); }

}  // namespace zks::expression
