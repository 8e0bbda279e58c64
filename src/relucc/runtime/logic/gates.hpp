#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/core/index_table.hpp"
#include "relucc/logic/literal.hpp"

namespace relucc::planes {

/// A literal's signal. Node 0 is the constant 0.
using Node = std::uint32_t;

/// A function of three inputs: bit p is its value where input i is bit i of p.
using Table = std::uint8_t;

inline constexpr std::array<Table, 3> input_table{0xaa, 0xcc, 0xf0};
inline constexpr Table and_table = 0x88;
inline constexpr Table or_table = 0xee;
inline constexpr Table xor_table = 0x66;
/// The first input and not the second.
inline constexpr Table unless_table = 0x22;
inline constexpr Table parity_table = 0x96;
inline constexpr Table majority_table = 0xe8;
/// The second input where the third is 1, and otherwise the first.
inline constexpr Table choice_table = 0xca;

inline constexpr Literal zero = Literal::constant(false);
inline constexpr Literal one = Literal::constant(true);

/// The function's value on each bit of three words.
[[nodiscard]] inline std::uint64_t apply(Table table, std::uint64_t a, std::uint64_t b,
                                         std::uint64_t c) {
  const auto bit = [&](unsigned place) { return -std::uint64_t{(table >> place) & 1U}; };
  const auto choose = [](auto by, auto low, auto high) { return low ^ (by & (low ^ high)); };
  return choose(c, choose(b, choose(a, bit(0), bit(1)), choose(a, bit(2), bit(3))),
                choose(b, choose(a, bit(4), bit(5)), choose(a, bit(6), bit(7))));
}

/// The function of three functions.
[[nodiscard]] inline Table compose(Table table, const std::array<Table, 3>& inputs) {
  return static_cast<Table>(apply(table, inputs[0], inputs[1], inputs[2]));
}

[[nodiscard]] inline bool reads(Table table, std::size_t input) {
  return (((table >> (1U << input)) ^ table) & ~input_table[input] & 0xffU) != 0;
}

/// A function that is 1 on `on` and 0 on `off`, and that changes between few neighbouring points.
/// Such a one, as an OR is beside an XOR, shows more of its inputs to its readers.
[[nodiscard]] Table smoothest(Table on, Table off);

/// One step of a hash, whose high bits are the best.
[[nodiscard]] inline std::uint64_t stirred(std::uint64_t hash, std::uint64_t part) {
  return (hash + part) * 0x9e3779b97f4a7c15U;
}

/// Fanins that are not used are node 0, and come last. A leaf uses none.
struct Gate {
  std::array<Node, 3> fanins{};
  Table table = 0;

  [[nodiscard]] std::span<const Node> used() const {
    return std::span(fanins).first(fanins[2] != 0 ? 3 : fanins[1] != 0 ? 2 : fanins[0] != 0);
  }
  [[nodiscard]] bool is_leaf() const { return fanins[0] == 0; }
  friend bool operator==(const Gate&, const Gate&) = default;
};

/// Gates of two or three inputs, each reading earlier nodes. A gate gives 0 where all its fanins
/// are 0, and no two are alike.
class Graph {
 public:
  /// Nodes 1 to `inputs` are leaves.
  explicit Graph(std::size_t inputs) : inputs_(inputs), gates_(1 + inputs) {}

  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  [[nodiscard]] std::size_t size() const { return gates_.size(); }
  [[nodiscard]] std::span<const Gate> gates() const { return gates_; }

  Node make_leaf();
  Literal make(Table table, Literal a, Literal b, Literal c = zero);
  Literal make_and(Literal a, Literal b) { return make(and_table, a, b); }

 private:
  std::size_t inputs_;
  std::vector<Gate> gates_;
  IndexTable by_hash_;
};

/// A function from bits to bits.
struct Logic {
  Graph graph;
  std::vector<Literal> outputs;
};

/// How many times the outputs, and the gates that they depend on, read each node.
[[nodiscard]] std::vector<std::uint32_t> count_reads(std::span<const Gate> gates,
                                                     std::span<const Literal> outputs);

/// The logic with each of its gates replaced by that of `gates`, and without those that no output
/// depends on. These may read later nodes, have a single fanin, or give 1 for zeros.
[[nodiscard]] Logic rebuild(const Logic& logic, std::span<const Gate> gates);

}  // namespace relucc::planes
