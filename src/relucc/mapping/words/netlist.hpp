#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/circuit/witness.hpp"
#include "relucc/mapping/logic.hpp"

namespace relucc::mapping::words {

/// A flat circuit on bits, with its logic as a graph in which XORs and majorities are exposed. The
/// bits of every other gate are leaves.
class Netlist {
 public:
  /// The circuit must outlive it.
  explicit Netlist(const Circuit& source);

  /// Merges the nodes that a solver finds equal, which brings more adders to light.
  void merge_equal_nodes();
  /// Makes chains of the carries and comparisons around choices between words. Gives how many
  /// gates that saves.
  std::ptrdiff_t straighten();

  /// Those that the graph does not compute are `lost`.
  [[nodiscard]] std::span<const Literal> bits(Wire wire) const {
    return std::span(logic.bits).subspan(first_bits_[index(wire)], circuit->type(wire).columns());
  }
  /// The first bit of the source that equals the node. For a leaf, that is the gate that gives it.
  [[nodiscard]] std::optional<WireBit> name(Node node) const {
    return node < names_.size() ? names_[node] : std::nullopt;
  }

  const Circuit* circuit;
  Logic logic;
  /// The inputs and the live gates that are not logic, ascending.
  std::vector<Wire> kept;
  /// The bits that the source computes apart, and the graph as one node.
  std::vector<Witness::Twin> twins;

 private:
  void restructure(Logic changed);
  void sort_twins();

  std::vector<std::uint32_t> first_bits_;
  std::vector<std::optional<WireBit>> names_;  // for each node
};

}  // namespace relucc::mapping::words
