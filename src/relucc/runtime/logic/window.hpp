#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/runtime/logic/gates.hpp"

namespace relucc::planes {

/// Some nodes and the gates just behind them, evaluated at every *point*, which is a choice of
/// values for the few nodes where the window ends. What holds at every point holds on every input.
class Window {
 public:
  static constexpr std::size_t most_leaves = 8;
  static constexpr std::size_t words = (std::size_t{1} << most_leaves) / 64;
  /// A node's value at each point.
  using Signal = std::array<std::uint64_t, words>;

  /// False if the roots depend on too many nodes.
  [[nodiscard]] bool open(std::span<const Gate> gates, std::span<const Node> roots);
  /// Adds a node whose fanins are all held.
  void add(Node node, const Gate& gate);

  /// The roots come first.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] bool holds(Node node) const { return stamps_[node] >= first_stamp_; }
  [[nodiscard]] std::size_t place(Node node) const { return stamps_[node] - first_stamp_; }
  [[nodiscard]] const Signal& signal(Node node) const { return signals_[place(node)]; }
  /// Each pattern that these nodes show at some point, with the first of them as bit 0.
  [[nodiscard]] std::vector<std::uint32_t> patterns(std::span<const Node> nodes) const;

 private:
  struct Leaf {
    Node node;
    std::array<Node, 3> fanins;
  };

  void stamp(Node node);
  void hold(std::span<const Gate> gates, Node node);
  /// Replaces the leaf that adds the fewest others by its fanins. False if none is a gate.
  [[nodiscard]] bool deepen(std::span<const Gate> gates);
  void evaluate(std::span<const Gate> gates, Node node);
  [[nodiscard]] Signal signal_of(const Gate& gate) const;

  std::vector<Node> nodes_;
  std::vector<Leaf> open_leaves_;  // those that are gates
  std::vector<Node> opened_;       // in turn
  // By node: its place, plus a number that grows with each window, so that none need be cleared.
  std::vector<std::uint64_t> stamps_;
  std::uint64_t first_stamp_ = 1;
  std::vector<Signal> signals_;
  std::vector<std::uint8_t> is_known_;
};

}  // namespace relucc::planes
