#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "relucc/mapping/cover/cell.hpp"
#include "relucc/mapping/logic.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

inline constexpr std::uint32_t no_deadline = std::numeric_limits<std::uint32_t>::max() / 2;

/// A cell for each node of a graph. Those that the roots depend on make up the network.
/// Whatever cell a node is given, its function stays the same.
class Cover {
 public:
  /// Every node starts as a leaf.
  Cover(const Logic& logic, const Settings& settings);

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] const Cell& cell(Node node) const { return cells_[node]; }
  /// Roots, and pins of cells in use.
  [[nodiscard]] std::uint32_t readers(Node node) const {
    return uses_[node][0] + uses_[node][1] + uses_[node][2];
  }
  /// The loose value that would serve all of the node's readers, or else Use::exact.
  [[nodiscard]] Use use(Node node) const;
  /// As of the node's last `set` or `retime`.
  [[nodiscard]] std::uint32_t layer(Node node) const { return layers_[node]; }
  [[nodiscard]] std::uint32_t layer_of(const Cell& cell) const;
  /// The last layer in which the node may be ready, as of the last `plan_deadlines`.
  [[nodiscard]] std::uint32_t deadline(Node node) const { return deadlines_[node]; }
  [[nodiscard]] float cost(const Price& price) const {
    return static_cast<float>(price.neurons) + weight_cost_ * static_cast<float>(price.terms);
  }
  [[nodiscard]] float cost(const Cell& cell, Use use) const {
    const bool is_loose = use != Use::exact && cell.can_be_loose();
    return cost(is_loose ? Price{1, 1, count_terms(cell.pins.size(), 1)} : cell.price);
  }

  /// The literal itself, or if its cell is a copy, what that is a copy of.
  [[nodiscard]] Literal original(Literal literal) const;

  /// The cells in use, each after those that it reads.
  [[nodiscard]] std::vector<Node> order() const;
  [[nodiscard]] double total_cost() const;
  [[nodiscard]] std::uint32_t depth() const;

  /// Replaces a node's cell, which must not come to depend on itself.
  void set(Node node, const Cell& cell);
  /// The same, leaving the readers for `recount`.
  void set_uncounted(Node node, const Cell& cell);
  void recount();
  void retime(Node node);

  /// From now on the roots are due when they are ready now.
  void fix_depth();
  void plan_deadlines();
  /// Brings forward the deadlines of whatever a node now reads.
  void press_deadlines(Node node);

  /// Trying out cells for a node in use: `release` takes its cell away, with those that only it
  /// needs, and gives their cost. `revival` gives the cost of bringing back all that a cell
  /// needs, or any figure above `enough`. `restore` must come before any other change.
  float release(Node node);
  float revival(const Cell& cell, float enough);
  void restore();

 private:
  using Reads = std::vector<std::pair<Node, Use>>;

  [[nodiscard]] std::uint32_t& uses(Node node, Use use) {
    return uses_[node][static_cast<std::size_t>(use)];
  }
  [[nodiscard]] float cost_in_use(Node node) const {
    return readers(node) == 0 ? 0 : cost(cells_[node], use(node));
  }
  /// Adds a reader or takes one away, and likewise for all that so comes into use or leaves it.
  void count(Node node, Use use, bool up);

  std::vector<Cell> cells_;
  std::vector<Literal> roots_;
  std::vector<std::uint32_t> root_deadlines_;
  std::vector<std::array<std::uint32_t, 3>> uses_;
  std::vector<std::uint32_t> layers_;
  std::vector<std::uint32_t> deadlines_;
  Reads released_;
  Reads revived_;
  std::vector<Node> pending_;
  float weight_cost_;
  bool hurry_every_root_;
};

}  // namespace relucc::mapping
