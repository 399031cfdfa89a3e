// The memory that one call names, of which there may be thousands of pieces, and the streams that work on it.
#pragma once

#include <map>

#include "distribute/collective.hpp"
#include "ops/polynomial/matrix.hpp"

namespace zks::poly {

// An argument, with its name for messages. It borrows the spans.
struct Operand {
  Operand(const char* name, const Span& span) : name(name), spans{&span} {}
  Operand(const char* name, Shards parts);
  Operand(const char* name, Matrices matrices);

  const char* name;
  std::vector<const Span*> spans;
};

class Operands {
 public:
  // Fails unless what is written overlaps nothing else, and one call can work on it all. If any of it is a rehearsal's,
  // so is the call, which may then only read real memory.
  Operands(std::initializer_list<Operand> written, std::initializer_list<Operand> read);

  // The stream that works on one of the spans. Fails unless its kernels can use the span as elements of this size.
  Stream& stream_for(const Span& part, size_t element_bytes, const char* name) const;

  const CudaStreams& streams() const { return streams_; }

 private:
  void admit(const Span& span, const Stream* rehearsing, const char* name);

  CudaStreams streams_;
  std::map<const Stream*, Stream*> by_home_;
};

}  // namespace zks::poly
