#include "relucc/mapping/cover/cover.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "relucc/core/depth_first.hpp"
#include "relucc/core/lists.hpp"

namespace relucc::mapping {

Cover::Cover(const Logic& logic, const Settings& settings)
    : cells_(logic.graph.size()),
      roots_(logic.roots),
      uses_(size()),
      layers_(size()),
      deadlines_(size(), no_deadline),
      weight_cost_(settings.weight_cost()),
      hurry_every_root_(settings.hurry_every_root) {
  for (std::size_t leaf = 0; leaf < logic.leaf_layers.size(); ++leaf) {
    layers_[logic.graph.leaves()[leaf]] = logic.leaf_layers[leaf];
  }
}

Use Cover::use(Node node) const {
  const auto [low, high, exact] = uses_[node];
  if (exact > 0 || (low > 0) == (high > 0)) {
    return Use::exact;
  }
  return low > 0 ? Use::low : Use::high;
}

std::uint32_t Cover::layer_of(const Cell& cell) const {
  const auto ready = [&](const Pin& pin) { return layers_[pin.literal.signal()]; };
  return most_of<std::uint32_t>(cell.pins, ready) + cell.price.layers;
}

Literal Cover::original(Literal literal) const {
  while (cells_[literal.signal()].is_copy()) {
    literal = cells_[literal.signal()].pins[0].literal ^ literal.negated();
  }
  return literal;
}

std::vector<Node> Cover::order() const {
  // Starting from each node in turn keeps close to the circuit's own order.
  std::vector<Node> used(size());
  std::iota(used.begin(), used.end(), 0);
  std::erase_if(used, [&](Node node) { return readers(node) == 0; });
  DepthFirstOrder sorted(size(), "ordering cells");
  sorted.add(
      used, [&](Node node) { return std::span(cells_[node].pins); },
      [](Node /*reader*/, const Pin& pin) { return pin.literal.signal(); });
  std::erase_if(sorted.order, [&](Node node) { return cells_[node].shape == Shape::leaf; });
  return std::move(sorted.order);
}

double Cover::total_cost() const {
  double total = 0;
  for (Node node = 0; node < size(); ++node) {
    total += cost_in_use(node);
  }
  return total;
}

std::uint32_t Cover::depth() const {
  return most_of<std::uint32_t>(roots_, [&](Literal root) { return layers_[root.signal()]; });
}

void Cover::set(Node node, const Cell& cell) {
  const Cell& old = cells_[node];
  if (readers(node) > 0 && (cell.shape != old.shape || cell.pins != old.pins)) {
    for_each_use(cell, [&](Node read, Use use) { count(read, use, true); });
    for_each_use(old, [&](Node read, Use use) { count(read, use, false); });
  }
  set_uncounted(node, cell);
}

void Cover::set_uncounted(Node node, const Cell& cell) {
  cells_[node] = cell;
  retime(node);
}

void Cover::recount() {
  uses_.assign(size(), {});
  for (const Literal root : roots_) {
    count(root.signal(), Use::exact, true);
  }
}

void Cover::retime(Node node) {
  if (cells_[node].shape != Shape::leaf) {
    layers_[node] = layer_of(cells_[node]);
  }
}

void Cover::fix_depth() {
  const std::uint32_t deepest = depth();
  root_deadlines_.clear();
  for (const Literal root : roots_) {
    root_deadlines_.push_back(hurry_every_root_ ? layer(root.signal()) : deepest);
  }
}

void Cover::plan_deadlines() {
  if (root_deadlines_.empty()) {
    return;
  }
  std::ranges::fill(deadlines_, no_deadline);
  for (std::size_t root = 0; root < roots_.size(); ++root) {
    std::uint32_t& due = deadlines_[roots_[root].signal()];
    due = std::min(due, root_deadlines_[root]);
  }
  const std::vector<Node> nodes = order();
  for (const Node node : std::views::reverse(nodes)) {
    const Cell& cell = cells_[node];
    const std::uint32_t start =
        deadlines_[node] - std::min<std::uint32_t>(deadlines_[node], cell.price.layers);
    for (const Pin& pin : cell.pins) {
      deadlines_[pin.literal.signal()] = std::min(deadlines_[pin.literal.signal()], start);
    }
  }
}

void Cover::press_deadlines(Node node) {
  // Going further back would take quadratic time, for cells that have mostly had their turn.
  std::size_t budget = root_deadlines_.empty() ? 0 : 64;
  pending_.assign(1, node);
  for (std::size_t next = 0; next < std::min(budget, pending_.size()); ++next) {
    const Cell& cell = cells_[pending_[next]];
    const std::uint32_t due = deadlines_[pending_[next]];
    const std::uint32_t start = due - std::min<std::uint32_t>(due, cell.price.layers);
    for (const Pin& pin : cell.pins) {
      if (deadlines_[pin.literal.signal()] > start) {
        deadlines_[pin.literal.signal()] = start;
        pending_.push_back(pin.literal.signal());
      }
    }
  }
}

float Cover::release(Node node) {
  // Past this many cells the rest count as needed elsewhere, which keeps long chains linear.
  constexpr std::size_t most_cells = 48;
  float freed = cost_in_use(node);
  pending_.assign(1, node);
  for (std::size_t next = 0; next < pending_.size(); ++next) {
    for_each_use(cells_[pending_[next]], [&](Node read, Use use) {
      if (cells_[read].shape == Shape::leaf ||
          (readers(read) == 1 && pending_.size() == most_cells)) {
        return;
      }
      released_.emplace_back(read, use);
      const float before = cost_in_use(read);
      --uses(read, use);
      freed += before - cost_in_use(read);
      if (readers(read) == 0) {
        pending_.push_back(read);
      }
    });
  }
  return freed;
}

float Cover::revival(const Cell& cell, float enough) {
  float total = 0;
  revived_.clear();
  pending_.clear();
  const auto revive = [&](Node read, Use use) {
    const bool is_new = readers(read) == 0;
    if (!is_new && !cells_[read].can_be_loose()) {
      return;
    }
    if (is_new) {
      pending_.push_back(read);
    }
    revived_.emplace_back(read, use);
    const float before = cost_in_use(read);
    ++uses(read, use);
    total += cost_in_use(read) - before;
  };
  for_each_use(cell, revive);
  for (std::size_t next = 0; next < pending_.size() && total <= enough; ++next) {
    for_each_use(cells_[pending_[next]], revive);
  }
  for (const auto& [node, use] : revived_) {
    --uses(node, use);
  }
  return total;
}

void Cover::restore() {
  for (const auto& [node, use] : released_) {
    ++uses(node, use);
  }
  released_.clear();
}

void Cover::count(Node node, Use use, bool up) {
  const auto visit = [&](Node read, Use how) {
    up ? ++uses(read, how) : --uses(read, how);
    if (readers(read) == (up ? 1 : 0)) {
      pending_.push_back(read);
    }
  };
  pending_.clear();
  visit(node, use);
  while (!pending_.empty()) {
    const Node next = pending_.back();
    pending_.pop_back();
    for_each_use(cells_[next], visit);
  }
}

}  // namespace relucc::mapping
