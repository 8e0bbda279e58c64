#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "relucc/core/type.hpp"

namespace relucc {

/// Names a gate, and the one value that it gives.
enum class Wire : std::uint32_t {};
[[nodiscard]] inline std::size_t index(Wire wire) { return static_cast<std::size_t>(wire); }
[[nodiscard]] inline Wire wire_at(std::size_t index) { return static_cast<Wire>(index); }

/// Operands, then parameters, are listed as in circuit text. docs/reference/gates.md defines each.
/// Network files hold these numbers, so a new kind goes last.
enum class GateKind : std::uint8_t {
  input,
  constant,  // parameters: the value's columns; typed
  identity,
  mux,     // s a b: b where s is 1
  call,    // parameter: the subcircuit; gives its first output
  result,  // operand: a call; parameter: which further output
  table,   // parameters: each entry's columns, first operand varying fastest; typed
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  bit_not,
  bit_and,  // two or more operands, as for or, xor, nand and nor
  bit_or,
  bit_xor,
  nand,
  nor,
  imply,
  equal,   // bit by bit: xnor
  lshift,  // optional parameter: the distance
  rshift,
  add,  // two or more operands, summed from the left
  sub,
  neg,
  mul,
  div,  // bits: unsigned, x / 0 is all ones; fixed and num: toward zero, x / 0 is 0
  rem,  // bits only: unsigned, x rem 0 is x
  majority,
  parity,
  slice,   // parameters: low, count
  concat,  // lowest part first
  decode,
  encode,
  to_twos,     // sign (top bit) and magnitude to two's complement
  from_twos,   // and back; the most negative word gives 0
  signed_add,  // two's complement, one bit wider, so exact
  signed_lt,
  signed_le,
  sign_extend,  // parameter: the new width
  abs,
  relu,
  min,  // one or more numbers, or words compared as unsigned; so is max
  max,
  median,
  floor,
  ceil,
  whole,     // floor(|x|)
  fraction,  // |x| - floor(|x|)
  mod2,      // floor(x) mod 2, as a bit
  reciprocal,
  exp,
  log,
  affine,   // x1..xn (numbers or single bits), w1..wn, bias; gives a num
  convert,  // typed. To a number: toward zero, then saturate. To bits: toward zero, modulo 2^N
  at_least,
  above,
  at_most,
  below,
  in_closed,
  in_half_open,  // [a, b)
  in_left_open,  // (a, b]
  in_open,
  outside,   // not in [a, b)
  is_point,  // x1..xd a1..ad
  forall,    // parameter: the subcircuit; over its first input, the operands are the others
  exists,
};

/// A view of one gate, valid while its circuit is unchanged.
struct Gate {
  GateKind kind = GateKind::input;
  Type type;
  std::span<const Wire> operands;
  std::span<const double> parameters;
};

/// What a gate is given: all that its type and its meaning may depend on.
struct GateSignature {
  std::span<const Type> operands;
  std::span<const double> parameters;
  std::optional<Type> type;
};

/// One row of the table that the parser, type checker, interpreter and reference page follow.
struct GateDefinition {
  GateKind kind;
  std::string_view name;       // as circuit text spells it
  std::string_view arguments;  // "x low count"
  std::string_view accepts;    // "bits<N>"
  std::string_view meaning;
  /// The result's type. Throws InputError. Null for gates that name a subcircuit, and for inputs.
  Type (*infer)(const GateSignature&);
  /// For relucc's own use: what the bits mean may change.
  std::uint32_t properties = 0;
};

[[nodiscard]] std::span<const GateDefinition> gate_definitions();
[[nodiscard]] const GateDefinition& definition(GateKind kind);
[[nodiscard]] std::optional<GateKind> find_gate(std::string_view name);

}  // namespace relucc
