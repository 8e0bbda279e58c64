#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "relucc/mapping/cell.hpp"
#include "relucc/mapping/graph.hpp"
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
  [[nodiscard]] std::uint32_t readers(Node node) const { return readers_[node]; }
  /// As of the node's last `set` or `retime`.
  [[nodiscard]] std::uint32_t layer(Node node) const { return layers_[node]; }
  [[nodiscard]] std::uint32_t layer_of(const Cell& cell) const;
  /// The last layer in which the node may be ready, as of the last `plan_deadlines`.
  [[nodiscard]] std::uint32_t deadline(Node node) const { return deadlines_[node]; }
  [[nodiscard]] float cost(const Price& price) const {
    return static_cast<float>(price.neurons) + term_cost_ * static_cast<float>(price.terms);
  }

  /// The cells in use, each after those that it reads.
  [[nodiscard]] std::vector<Node> order() const;
  [[nodiscard]] double total_cost() const;
  [[nodiscard]] std::uint32_t depth() const;

  /// Replaces a node's cell, which must not come to depend on itself.
  void set(Node node, const Cell& cell);
  /// The same, leaving the readers for `recount`.
  void set_uncounted(Node node, const Cell& cell);
  void recount();
  /// A node that the graph does not have.
  Node add(const Cell& cell);
  void retime(Node node);

  /// From now on the roots are due when they are ready now, or `stretch` times as late.
  void fix_depth(double stretch);
  void plan_deadlines();
  /// Brings forward the deadlines of whatever a node now reads.
  void press_deadlines(Node node);

  /// Trying out cells for a node in use: `release` takes its cell away, with those that only it
  /// needs, and gives their cost. `revival` gives the cost of bringing back all that some pins
  /// need, or any figure above `enough`. `restore` must come before any other change.
  float release(Node node);
  float revival(std::span<const Pin> pins, float enough);
  void restore();

 private:
  void count(std::span<const Pin> pins, bool up);

  std::vector<Cell> cells_;
  std::vector<Literal> roots_;
  std::vector<std::uint32_t> root_deadlines_;
  std::vector<std::uint32_t> readers_;
  std::vector<std::uint32_t> layers_;
  std::vector<std::uint32_t> deadlines_;
  std::vector<Node> released_;  // once for each reader taken
  std::vector<Node> revived_;
  std::vector<Node> pending_;
  float term_cost_;
  bool hurry_every_root_;
};

}  // namespace relucc::mapping
