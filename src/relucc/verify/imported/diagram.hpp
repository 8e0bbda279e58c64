#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/verify/imported/cube.hpp"

namespace relucc::imported {

/// A set of points, as an ordered binary decision diagram.
class Diagram {
 public:
  /// Node 0 is the empty set, and node 1 the whole. Each later one follows its children.
  struct Node {
    std::uint32_t level = 0;
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    friend bool operator==(const Node&, const Node&) = default;
  };

  /// The part of `nodes` that the root reaches. `order` is the variable at each level, and must
  /// outlive the diagram.
  Diagram(std::span<const Node> nodes, std::uint32_t root, std::span<const std::uint32_t> order);

  [[nodiscard]] bool is_empty() const { return root_ == 0; }
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }

  /// The points that agree with the cube's fixed variables, as a diagram that tests none of those.
  [[nodiscard]] Diagram within(const Cube& cube) const;
  /// The points in which the tie holds, as a diagram that does not test the follower.
  [[nodiscard]] Diagram within(const Cube::Tie& tie) const;

  // For the rest, the diagram must test only variables that the cube leaves open.

  /// Fixes each open variable that has one value on all the points. Returns whether there was any.
  bool fix_forced(Cube& cube) const;
  [[nodiscard]] bool has_at_most(std::size_t count, const Cube& cube) const;
  [[nodiscard]] std::vector<Point> points(const Cube& cube) const;

  /// Σ slope · variable is least on the whole cube where each variable opposes its slope. This is
  /// how much more its least is on the diagram's points. `scratch` keeps what `cheapest` needs.
  [[nodiscard]] double least_excess(std::span<const double> slopes, double sign,
                                    std::vector<double>& scratch) const;
  /// A point that has that least sum, for a `sign` of 1.
  [[nodiscard]] Point cheapest(std::span<const double> slopes, const Cube& cube,
                               std::span<const double> scratch) const;

 private:
  void list_points(std::uint32_t node, std::size_t level, Point& point,
                   std::vector<Point>& points) const;

  std::vector<Node> nodes_;
  std::uint32_t root_;
  std::span<const std::uint32_t> order_;
};

/// Gives each distinct node one number.
class NodeTable {
 public:
  explicit NodeTable(std::uint32_t levels) : nodes_{{levels, 0, 0}, {levels, 1, 1}} {}
  [[nodiscard]] std::uint32_t make(const Diagram::Node& node);
  [[nodiscard]] const std::vector<Diagram::Node>& nodes() const { return nodes_; }

 private:
  [[nodiscard]] std::uint32_t& bucket(const Diagram::Node& node);

  std::vector<Diagram::Node> nodes_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace relucc::imported
