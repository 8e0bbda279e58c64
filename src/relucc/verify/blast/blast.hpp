#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/verify/blast/arithmetic.hpp"

// What each gate means, as Boolean logic. It is written apart from the gadgets, so that the two do
// not share a mistake, and is tested against the interpreter.

namespace relucc::verification {

/// A word's bits, or a number's as `to_bits` gives them for its type's range.
struct Blasted {
  Type type;
  Bits bits;

  /// The value of a column.
  [[nodiscard]] Sum column(std::size_t index = 0) const {
    return type.is_bits() ? Sum{{bits[index], 1}} : from_bits(bits, type.range());
  }
};

/// Columns that are known to lie in the type.
[[nodiscard]] Blasted from_columns(Graph& graph, const Type& type, std::span<const Sum> columns);

/// For any gate but an input and those of subcircuits. Throws OutOfReach for too large a table.
[[nodiscard]] Blasted blast_gate(Graph& graph, const Gate& gate, std::span<const Blasted> operands);

/// The part of blast_gate for gates that take and give only words, and the part for the others.
[[nodiscard]] Bits blast_word_gate(Graph& graph, const Gate& gate,
                                   std::span<const Blasted> operands);
[[nodiscard]] Bits blast_number_gate(Graph& graph, const Gate& gate,
                                     std::span<const Blasted> operands);

/// `b` where the selector is true. The words are equally wide.
[[nodiscard]] Bits select_word(Graph& graph, Literal selector, const Bits& a, const Bits& b);
/// The quotient is as wide as `a`, and the remainder as the narrower word. Dividing by zero gives
/// all ones, and leaves `a`.
struct Division {
  Bits quotient;
  Bits remainder;
};
[[nodiscard]] Division divide_words(Graph& graph, const Bits& a, const Bits& b);
/// -word where `negate` is true, modulo 2^N.
[[nodiscard]] Bits negate_where(Graph& graph, Literal negate, const Bits& word);

/// The arithmetic gates built so far whose operands may come in any order, by kind and by sorted
/// types and bits. No solver finds that a · b and b · a are equal, so they must be the same nodes.
using CommutingGates =
    std::map<std::pair<GateKind, std::vector<std::pair<std::string, Bits>>>, Bits>;

/// A circuit's wires as Boolean functions, each built when first asked for.
class Blaster {
 public:
  /// Takes the input ports' values. The circuit must outlive it, as must `shared`, through which
  /// several blasters of one graph can reuse one another's gates.
  Blaster(const Circuit& circuit, Graph& graph, std::span<const Blasted> inputs,
          CommutingGates* shared = nullptr);

  [[nodiscard]] const Bits& bits(Wire wire);
  [[nodiscard]] Blasted value(Wire wire) { return {circuit_.type(wire), bits(wire)}; }
  /// The value of one column, without a copy of the others.
  [[nodiscard]] Sum column(Wire wire, std::size_t column) {
    const Type& type = circuit_.type(wire);
    return type.is_bits() ? Sum{{bits(wire)[column], 1}} : from_bits(bits(wire), type.range());
  }

 private:
  [[nodiscard]] Bits build(Wire wire);
  [[nodiscard]] Bits build_shared(const Gate& gate, std::span<const Blasted> operands);
  [[nodiscard]] Literal quantify(Wire wire, std::vector<Blasted> operands);

  const Circuit& circuit_;
  Graph& graph_;
  CommutingGates* shared_;
  std::vector<Bits> bits_;
  std::vector<bool> built_;
  std::unordered_map<Wire, std::vector<Bits>> calls_;
};

}  // namespace relucc::verification
