// The machine that runs a compiled expression.
//
// It has two accumulators: one for values of the base field, and a *wide* one for those of the extension, which a prime
// field does without. An instruction combines one of them with one operand, and may save the result in a slot:
//
//   q * (a + b * c) + d * e      load b;  multiply c;  add a;  multiply q, and save in slot 0;
//                                load d;  multiply e;  add slot 0;  write
//
// Columns are read where they lie, so only a result that must wait for another takes a slot.
#pragma once

#include <cstdint>

namespace zks::expression {

enum class Operation : uint8_t {
  kLoad,
  kAdd,
  kSubtract,
  kSubtractFrom,  // operand - accumulator
  kMultiply,
  kAddScaled,  // adds the base accumulator times the operand to the wide one
  kWrite,      // stores the accumulator in the operand, which is a column
  kSum,        // adds the accumulator to the sum with the index `column`
};

// Where an operand is.
enum class Place : uint8_t {
  kAccumulator,
  kSlot,
  kUniform,       // in a view that has one value for all rows
  kColumn,        // in a view, at the thread's row
  kMappedColumn,  // in a view, at the row that its map gives
};

// A thread's slots are made of planes of this size. The first few are in shared memory, and the rest in scratch.
inline constexpr uint32_t kPlaneBytes = 16;
inline constexpr uint32_t kSharedPlanes = 12;
inline constexpr uint32_t kNoPlane = UINT32_MAX;

// A thread takes enough rows to fill a plane, which also spreads the cost of decoding over the cheap products of a
// small field.
constexpr uint32_t rows_per_thread(uint32_t base_bytes) {
  return base_bytes < kPlaneBytes ? kPlaneBytes / base_bytes : 1;
}

inline constexpr uint32_t kBlockThreads = 128;

// The accumulator that an instruction works on. One of zero bits ends a routine.
enum class Kind : uint8_t { kEnd, kBase, kWide };

constexpr Kind kind_for(bool is_wide) { return is_wide ? Kind::kWide : Kind::kBase; }

struct alignas(16) Instruction {
  Kind kind;
  Operation operation;
  Place place = Place::kAccumulator;
  bool has_wide_operand = false;
  // The operand's view, or the first plane of its slot.
  uint32_t source = 0;
  uint32_t column = 0;
  // The first plane of the result's slot.
  uint32_t saved_at = kNoPlane;
};

// A program's views are these, then those of the columns that it reads, then one for each matrix that it writes.
enum FixedView : uint32_t {
  kConstantsView,
  // What the prologue computes from constants and challenges alone.
  kUniformsView,
  // A row's domain point is the product of an entry of each.
  kLowPowersView,
  kHighPowersView,
  kChallengesView,
  kFirstColumnView,
};

inline constexpr uint32_t kMaxStrands = 8;

// The routines of one launch, which its blocks take in turn.
struct Strands {
  uint32_t count = 1;
  // Of their first instructions.
  uint32_t starts[kMaxStrands] = {};
};

}  // namespace zks::expression
