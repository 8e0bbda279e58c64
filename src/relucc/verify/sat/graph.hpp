#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/verify/deadline.hpp"

namespace relucc::verification {

/// A node of a Graph or its negation. The default is false.
struct Literal {
  std::uint32_t code = 0;

  [[nodiscard]] static constexpr Literal of(std::uint32_t node) { return {2 * node}; }
  [[nodiscard]] constexpr std::uint32_t node() const { return code >> 1U; }
  [[nodiscard]] constexpr bool negated() const { return (code & 1U) != 0; }
  [[nodiscard]] constexpr bool is_constant() const { return node() == 0; }
  constexpr Literal operator~() const { return {code ^ 1U}; }
  constexpr Literal operator^(bool negate) const { return {code ^ (negate ? 1U : 0U)}; }
  friend constexpr auto operator<=>(Literal, Literal) = default;
};

inline constexpr Literal never{0};
inline constexpr Literal always{1};

/// Least significant first.
using Bits = std::vector<Literal>;

enum class NodeKind : std::uint8_t { constant, input, conjunction, parity };

/// Boolean functions as two-input ANDs and XORs, folded and hashed as they are made. Node 0 is
/// false, and a node reads only earlier ones.
class Graph {
 public:
  /// Growing counts against the deadline, which must outlive the graph.
  explicit Graph(Deadline& deadline);

  /// From now on, ANDs that spell an XOR stay as they are.
  void keep_conjunctions() { finds_parities_ = false; }

  [[nodiscard]] Literal input();
  [[nodiscard]] Literal both(Literal a, Literal b);
  [[nodiscard]] Literal either(Literal a, Literal b) { return ~both(~a, ~b); }
  [[nodiscard]] Literal differ(Literal a, Literal b);
  /// `b` where `selector` is true.
  [[nodiscard]] Literal select(Literal selector, Literal a, Literal b);
  [[nodiscard]] Literal any(std::span<const Literal> literals);

  /// Given that the two are the same function, lets the earlier stand for the later from now on.
  void merge(Literal a, Literal b);
  /// What stands for the literal.
  [[nodiscard]] Literal resolve(Literal literal) const {
    while (stand_ins_[literal.node()].node() != literal.node()) {
      literal = stand_ins_[literal.node()] ^ literal.negated();
    }
    return literal;
  }

  /// For work that may fold away and so add no node.
  void tick() { deadline_.tick(); }

  [[nodiscard]] std::size_t size() const { return kinds_.size(); }
  [[nodiscard]] NodeKind kind(std::uint32_t node) const { return kinds_[node]; }
  [[nodiscard]] bool is_gate(std::uint32_t node) const { return kinds_[node] > NodeKind::input; }
  [[nodiscard]] std::array<Literal, 2> operands(std::uint32_t node) const {
    return {resolve(operands_[node][0]), resolve(operands_[node][1])};
  }
  /// Whether an XOR was first asked for with just one operand negated.
  [[nodiscard]] bool began_negated(std::uint32_t node) const { return began_negated_[node]; }
  [[nodiscard]] const std::vector<std::uint32_t>& inputs() const { return inputs_; }
  /// The gates that the roots depend on, ascending.
  [[nodiscard]] std::vector<std::uint32_t> cone(std::span<const Literal> roots) const;

 private:
  Literal append(NodeKind kind, Literal a, Literal b);
  Literal find_or_append(NodeKind kind, Literal a, Literal b);
  std::uint32_t& bucket(NodeKind kind, Literal a, Literal b);

  Deadline& deadline_;
  std::vector<NodeKind> kinds_;
  std::vector<std::array<Literal, 2>> operands_;
  std::vector<Literal> stand_ins_;
  std::vector<std::uint32_t> inputs_;
  std::vector<std::uint32_t> table_;
  std::vector<bool> began_negated_;
  bool finds_parities_ = true;
};

/// Stirs a word so that every bit affects the low ones.
[[nodiscard]] inline std::uint64_t stir(std::uint64_t word) {
  word = (word ^ word >> 32U) * 0x9e3779b97f4a7c15U;
  return word ^ word >> 29U;
}

/// A gate on 64 samples of its operands' nodes.
[[nodiscard]] inline std::uint64_t apply_gate(NodeKind kind, std::array<Literal, 2> operands,
                                              std::uint64_t a, std::uint64_t b) {
  a = operands[0].negated() ? ~a : a;
  b = operands[1].negated() ? ~b : b;
  return kind == NodeKind::parity ? a ^ b : a & b;
}

}  // namespace relucc::verification
