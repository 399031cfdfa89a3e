#include "ops/polynomial/operands.hpp"

namespace zks::poly {
namespace {

struct Piece {
  const Span* span;
  const char* name;

  const std::byte* end() const { return span->address() + span->size(); }
};

std::vector<Piece> pieces_of(std::initializer_list<Operand> operands) {
  std::vector<Piece> pieces;
  for (const Operand& operand : operands) {
    for (const Span* span : operand.spans) {
      if (!span->empty()) pieces.push_back({span, operand.name});
    }
  }
  return pieces;
}

void check_apart(const Piece& a, const Piece& b) { check_disjoint(*a.span, a.name, *b.span, b.name); }

// Once the written pieces are in order, each piece needs comparing with only one of them.
void check_overlaps(std::vector<Piece> written, std::span<const Piece> read) {
  std::ranges::sort(written, {}, &Piece::end);
  for (size_t i = 1; i < written.size(); ++i) check_apart(written[i - 1], written[i]);
  for (const Piece& piece : read) {
    const auto next = std::ranges::upper_bound(written, piece.span->address(), {}, &Piece::end);
    if (next != written.end()) check_apart(*next, piece);
  }
}

const Stream* rehearsing_home(std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) {
    const Allocation* allocation = piece.span->allocation();
    if (allocation != nullptr && allocation->home().own_rehearsal()) return &allocation->home();
  }
  return nullptr;
}

}  // namespace

Operand::Operand(const char* name, Shards parts) : name(name) {
  for (const Span& part : parts) spans.push_back(&part);
}

Operand::Operand(const char* name, Matrices matrices) : name(name) {
  for (const Matrix& matrix : matrices) {
    for (const Span& part : matrix.parts) spans.push_back(&part);
  }
}

Operands::Operands(std::initializer_list<Operand> written, std::initializer_list<Operand> read) {
  const std::vector<Piece> outputs = pieces_of(written);
  const std::vector<Piece> inputs = pieces_of(read);
  check_overlaps(outputs, inputs);
  for (const Piece& piece : outputs) admit(*piece.span, nullptr, piece.name);
  const Stream* rehearsing = rehearsing_home(outputs);
  if (rehearsing == nullptr) rehearsing = rehearsing_home(inputs);
  for (const Piece& piece : inputs) admit(*piece.span, rehearsing, piece.name);
}

void Operands::admit(const Span& span, const Stream* rehearsing, const char* name) {
  if (span.allocation() == nullptr) return;
  Stream& home = span.allocation()->home();
  Stream*& worker = by_home_[&home];
  if (worker == nullptr) {
    streams_.push_back(rehearsing != nullptr ? rehearsing->counterpart_of(home) : home.shared_from_this());
    worker = streams_.back().get();
    check_compatible(*streams_[0], *worker, name);
  }
  if (span.allocation()->is_imaginary() && !worker->is_rehearsed()) fail_imaginary();
}

Stream& Operands::stream_for(const Span& part, size_t element_bytes, const char* name) const {
  Stream& stream = *by_home_.at(&home_of(part, name));
  check_kernel_operand(stream, part, element_bytes, name);
  return stream;
}

}  // namespace zks::poly
