#include "relucc/verify/imported/diagram.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "relucc/verify/bounds/rounding.hpp"
#include "relucc/verify/sat/graph.hpp"

namespace relucc::imported {

std::uint32_t& NodeTable::bucket(const Diagram::Node& node) {
  using verification::stir;
  std::size_t place = stir(stir(std::uint64_t{node.low} << 32U | node.high) + node.level);
  for (;; ++place) {
    std::uint32_t& found = buckets_[place & (buckets_.size() - 1)];
    if (found == 0 || nodes_[found] == node) {
      return found;
    }
  }
}

std::uint32_t NodeTable::make(const Diagram::Node& node) {
  if (node.low == node.high) {
    return node.low;
  }
  if (2 * nodes_.size() > buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(128, 4 * buckets_.size()), 0);
    for (std::uint32_t each = 2; each < nodes_.size(); ++each) {
      bucket(nodes_[each]) = each;
    }
  }
  std::uint32_t& found = bucket(node);
  if (found == 0) {
    found = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back(node);
  }
  return found;
}

// The numbers follow a walk from the root, so equal sets have equal nodes.
Diagram::Diagram(std::span<const Node> nodes, std::uint32_t root,
                 std::span<const std::uint32_t> order)
    : nodes_{nodes[0], nodes[1]}, order_(order) {
  std::unordered_map<std::uint32_t, std::uint32_t> numbers{{0, 0}, {1, 1}};
  const auto copy = [&](const auto& self, std::uint32_t node) -> std::uint32_t {
    if (const auto found = numbers.find(node); found != numbers.end()) {
      return found->second;
    }
    const Node copied{nodes[node].level, self(self, nodes[node].low), self(self, nodes[node].high)};
    nodes_.push_back(copied);
    return numbers[node] = static_cast<std::uint32_t>(nodes_.size() - 1);
  };
  root_ = copy(copy, root);
}

Diagram Diagram::within(const Cube& cube) const {
  NodeTable table(nodes_[0].level);
  std::vector<std::uint32_t> images{0, 1};
  images.reserve(nodes_.size());
  for (const Node& node : nodes().subspan(2)) {
    const std::uint8_t bit = cube.bits()[order_[node.level]];
    images.push_back(bit == Cube::open
                         ? table.make({node.level, images[node.low], images[node.high]})
                         : images[bit == 0 ? node.low : node.high]);
  }
  return {table.nodes(), images[root_], order_};
}

Diagram Diagram::within(const Cube::Tie& tie) const {
  const auto leader =
      static_cast<std::uint32_t>(std::ranges::find(order_, tie.leader) - order_.begin());
  NodeTable table(nodes_[0].level);
  // The diagram for each value of the leader, and then a walk down both to the leader's level.
  const auto root_if = [&](bool value) {
    std::vector<std::uint32_t> images{0, 1};
    for (const Node& node : nodes().subspan(2)) {
      const bool is_follower = order_[node.level] == tie.follower;
      const bool is_high = value != (is_follower && tie.is_opposite);
      images.push_back(is_follower || node.level == leader
                           ? images[is_high ? node.high : node.low]
                           : table.make({node.level, images[node.low], images[node.high]}));
    }
    return images[root_];
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> joined;
  const auto join = [&](const auto& self, std::uint32_t low, std::uint32_t high) -> std::uint32_t {
    const Node a = table.nodes()[low];
    const Node b = table.nodes()[high];
    const std::uint32_t level = std::min(a.level, b.level);
    if (low == high || level > leader) {
      return table.make({leader, low, high});
    }
    if (const auto found = joined.find({low, high}); found != joined.end()) {
      return found->second;
    }
    const Node node{level,
                    self(self, a.level == level ? a.low : low, b.level == level ? b.low : high),
                    self(self, a.level == level ? a.high : low, b.level == level ? b.high : high)};
    return joined[{low, high}] = table.make(node);
  };
  const std::uint32_t low = root_if(false);
  const std::uint32_t root = join(join, low, root_if(true));
  return {table.nodes(), root, order_};
}

bool Diagram::fix_forced(Cube& cube) const {
  // The values that edges give each level, and the furthest that one leads from there.
  std::vector<std::array<bool, 2>> takes(order_.size());
  std::vector<std::uint32_t> furthest(order_.size());
  for (const Node& node : nodes().subspan(2)) {
    takes[node.level][0] |= node.low != 0;
    takes[node.level][1] |= node.high != 0;
    for (const std::uint32_t child : {node.low, node.high}) {
      furthest[node.level] = std::max(furthest[node.level], child == 0 ? 0 : nodes_[child].level);
    }
  }
  bool found = false;
  std::uint32_t skipped_to = nodes_[root_].level;
  for (std::uint32_t level = 0; level < order_.size(); ++level) {
    if (level >= skipped_to && takes[level][0] != takes[level][1]) {
      cube.fix(order_[level], takes[level][1]);
      found = true;
    }
    skipped_to = std::max(skipped_to, furthest[level]);
  }
  return found;
}

bool Diagram::has_at_most(std::size_t count, const Cube& cube) const {
  std::vector<long double> shares{0, 1};
  for (const Node& node : nodes().subspan(2)) {
    shares.push_back((shares[node.low] + shares[node.high]) / 2);
  }
  const auto open = static_cast<int>(std::ranges::count(cube.bits(), Cube::open));
  return std::ldexp(shares[root_], open) <= static_cast<long double>(count);
}

std::vector<Point> Diagram::points(const Cube& cube) const {
  std::vector<Point> list;
  Point point = cube.bits();
  list_points(root_, 0, point, list);
  for (Point& each : list) {
    each = cube.completed(std::move(each));
  }
  return list;
}

void Diagram::list_points(std::uint32_t node, std::size_t level, Point& point,
                          std::vector<Point>& points) const {
  if (node == 0) {
    return;
  }
  while (level < order_.size() && point[order_[level]] != Cube::open) {
    ++level;
  }
  if (level == order_.size()) {
    points.push_back(point);
    return;
  }
  const bool is_tested = nodes_[node].level == level;
  point[order_[level]] = 0;
  list_points(is_tested ? nodes_[node].low : node, level + 1, point, points);
  point[order_[level]] = 1;
  list_points(is_tested ? nodes_[node].high : node, level + 1, point, points);
  point[order_[level]] = Cube::open;
}

double Diagram::least_excess(std::span<const double> slopes, double sign,
                             std::vector<double>& scratch) const {
  scratch.resize(nodes_.size());
  scratch[0] = verification::infinity;
  scratch[1] = 0;
  for (std::size_t at = 2; at < nodes_.size(); ++at) {
    const Node& node = nodes_[at];
    const double slope = sign * slopes[order_[node.level]];
    scratch[at] = std::min(scratch[node.low] + std::max(-slope, 0.0),
                           scratch[node.high] + std::max(slope, 0.0));
  }
  return scratch[root_];
}

Point Diagram::cheapest(std::span<const double> slopes, const Cube& cube,
                        std::span<const double> scratch) const {
  Point point = cube.bits();
  for (std::size_t variable = 0; variable < point.size(); ++variable) {
    if (cube.is_open(variable)) {
      point[variable] = slopes[variable] < 0 ? 1 : 0;
    }
  }
  for (std::uint32_t at = root_; at > 1;) {
    const Node& node = nodes_[at];
    const std::uint32_t variable = order_[node.level];
    const bool is_high = scratch[node.high] + slopes[variable] < scratch[node.low];
    point[variable] = is_high ? 1 : 0;
    at = is_high ? node.high : node.low;
  }
  return cube.completed(std::move(point));
}

}  // namespace relucc::imported
