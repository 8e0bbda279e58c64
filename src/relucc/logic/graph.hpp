#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/core/index_table.hpp"
#include "relucc/logic/literal.hpp"
#include "relucc/logic/truth.hpp"

namespace relucc::logic {

using Node = std::uint32_t;

inline constexpr Literal zero = Literal::constant(false);
inline constexpr Literal one = Literal::constant(true);

enum class Operation : std::uint8_t { leaf, conjunction, parity, majority };

/// AND, XOR and majority gates, each reading earlier nodes. A literal's signal is a node, and node
/// 0 is the constant 0. Constants are folded as gates are made.
class Graph {
 public:
  struct Gate {
    std::array<Literal, 3> fanins{};  // ascending; the unused ones are zero
    Operation operation = Operation::leaf;
    friend bool operator==(const Gate&, const Gate&) = default;
  };

  Graph() = default;
  /// Equal gates are merged too, unless `merges` is false. That saves the time and memory of a
  /// table.
  explicit Graph(bool merges) : merges_(merges) {}

  [[nodiscard]] std::size_t size() const { return gates_.size(); }
  [[nodiscard]] Operation operation(Node node) const { return gates_[node].operation; }
  [[nodiscard]] std::span<const Literal> fanins(Node node) const {
    constexpr std::array<std::size_t, 4> counts{0, 2, 2, 3};
    return std::span(gates_[node].fanins).first(counts[static_cast<std::size_t>(operation(node))]);
  }
  /// In the order of their making, without the constant.
  [[nodiscard]] const std::vector<Node>& leaves() const { return leaves_; }

  Literal make_leaf();
  Literal make_and(Literal a, Literal b);
  Literal make_or(Literal a, Literal b) { return !make_and(!a, !b); }
  Literal make_xor(Literal a, Literal b);
  Literal make_majority(Literal a, Literal b, Literal c);
  /// `high` where `select` is 1.
  Literal make_mux(Literal select, Literal low, Literal high);
  /// Any gate but a leaf.
  Literal make(Operation operation, std::span<const Literal> fanins);
  /// A balanced tree of conjunctions or of parities.
  Literal make_tree(Operation operation, std::vector<Literal> parts);

  /// The gate on these distinct nodes, if it has been made in a graph that merges.
  [[nodiscard]] std::optional<Literal> find(Operation operation, Literal a, Literal b,
                                            Literal c = zero) const;

 private:
  Literal intern(Operation operation, Literal a, Literal b, Literal c = zero);
  Node append(const Gate& gate);

  bool merges_ = true;
  std::vector<Gate> gates_{Gate{}};
  std::vector<Node> leaves_;
  IndexTable by_hash_;
};

/// A gate's value on many samples at once, given its fanins'.
[[nodiscard]] inline std::uint64_t apply(Operation operation, std::uint64_t a, std::uint64_t b,
                                         std::uint64_t c) {
  if (operation == Operation::conjunction) {
    return a & b;
  }
  return operation == Operation::parity ? a ^ b : (a & b) | (c & (a | b));
}

/// Given 64 samples of each leaf in `values`, which has a word for each node, adds the gates'.
void simulate(const Graph& graph, std::span<std::uint64_t> values);

}  // namespace relucc::logic
