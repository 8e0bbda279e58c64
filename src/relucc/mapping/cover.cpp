#include "relucc/mapping/cover.hpp"

#include <algorithm>
#include <utility>

namespace relucc::mapping {

Cover::Cover(const Logic& logic, const Settings& settings)
    : cells_(logic.graph.size()),
      roots_(logic.roots),
      readers_(size()),
      layers_(size()),
      deadlines_(size(), no_deadline),
      term_cost_(settings.term_cost),
      hurry_every_root_(settings.hurry_every_root) {
  for (std::size_t leaf = 0; leaf < logic.leaf_layers.size(); ++leaf) {
    layers_[logic.graph.leaves()[leaf]] = logic.leaf_layers[leaf];
  }
}

std::uint32_t Cover::layer_of(const Cell& cell) const {
  std::uint32_t ready = 0;
  for (const Pin& pin : cell.pins) {
    ready = std::max(ready, layers_[pin.literal.node()]);
  }
  return ready + cell.price.layers;
}

std::vector<Node> Cover::order() const {
  std::vector<Node> result;
  std::vector<bool> seen(size());
  std::vector<std::pair<Node, std::size_t>> path;
  const auto enter = [&](Node node) {
    if (!seen[node] && cells_[node].shape != Shape::leaf) {
      seen[node] = true;
      path.emplace_back(node, 0);
    }
  };
  // Starting from each node in turn keeps close to the circuit's own order.
  for (Node start = 0; start < size(); ++start) {
    if (readers_[start] > 0) {
      enter(start);
    }
    while (!path.empty()) {
      auto& [node, next] = path.back();
      if (next < cells_[node].pins.size()) {
        enter(cells_[node].pins[next++].literal.node());
      } else {
        result.push_back(node);
        path.pop_back();
      }
    }
  }
  return result;
}

double Cover::total_cost() const {
  double total = 0;
  for (Node node = 0; node < size(); ++node) {
    total += readers_[node] > 0 ? cost(cells_[node].price) : 0;
  }
  return total;
}

std::uint32_t Cover::depth() const {
  std::uint32_t deepest = 0;
  for (const Literal root : roots_) {
    deepest = std::max(deepest, layers_[root.node()]);
  }
  return deepest;
}

void Cover::set(Node node, const Cell& cell) {
  if (readers_[node] > 0 && cell.pins != cells_[node].pins) {
    count(cell.pins, true);
    count(cells_[node].pins, false);
  }
  set_uncounted(node, cell);
}

void Cover::set_uncounted(Node node, const Cell& cell) {
  cells_[node] = cell;
  retime(node);
}

void Cover::recount() {
  std::ranges::fill(readers_, 0);
  for (const Literal root : roots_) {
    count(std::array{Pin{root}}, true);
  }
}

Node Cover::add(const Cell& cell) {
  layers_.push_back(layer_of(cell));
  cells_.push_back(cell);
  readers_.push_back(0);
  deadlines_.push_back(no_deadline);
  return static_cast<Node>(size() - 1);
}

void Cover::retime(Node node) {
  if (cells_[node].shape != Shape::leaf) {
    layers_[node] = layer_of(cells_[node]);
  }
}

void Cover::fix_depth(double stretch) {
  const std::uint32_t deepest = depth();
  root_deadlines_.clear();
  for (const Literal root : roots_) {
    root_deadlines_.push_back(
        static_cast<std::uint32_t>(stretch * (hurry_every_root_ ? layer(root.node()) : deepest)));
  }
}

void Cover::plan_deadlines() {
  if (root_deadlines_.empty()) {
    return;
  }
  std::ranges::fill(deadlines_, no_deadline);
  for (std::size_t root = 0; root < roots_.size(); ++root) {
    std::uint32_t& due = deadlines_[roots_[root].node()];
    due = std::min(due, root_deadlines_[root]);
  }
  const std::vector<Node> nodes = order();
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const Cell& cell = cells_[*node];
    const std::uint32_t start =
        deadlines_[*node] - std::min<std::uint32_t>(deadlines_[*node], cell.price.layers);
    for (const Pin& pin : cell.pins) {
      deadlines_[pin.literal.node()] = std::min(deadlines_[pin.literal.node()], start);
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
      if (deadlines_[pin.literal.node()] > start) {
        deadlines_[pin.literal.node()] = start;
        pending_.push_back(pin.literal.node());
      }
    }
  }
}

float Cover::release(Node node) {
  // Past this many cells the rest count as needed elsewhere, which keeps long chains linear.
  constexpr std::size_t most_cells = 48;
  float freed = 0;
  pending_.assign(1, node);
  for (std::size_t next = 0; next < pending_.size(); ++next) {
    const Cell& cell = cells_[pending_[next]];
    freed += cost(cell.price);
    for (const Pin& pin : cell.pins) {
      const Node read = pin.literal.node();
      if (cells_[read].shape == Shape::leaf ||
          (readers_[read] == 1 && pending_.size() == most_cells)) {
        continue;
      }
      released_.push_back(read);
      if (--readers_[read] == 0) {
        pending_.push_back(read);
      }
    }
  }
  return freed;
}

float Cover::revival(std::span<const Pin> pins, float enough) {
  float total = 0;
  revived_.clear();
  const auto revive = [&](std::span<const Pin> needed) {
    for (const Pin& pin : needed) {
      if (const Node read = pin.literal.node(); readers_[read] == 0) {
        readers_[read] = 1;
        revived_.push_back(read);
        total += cost(cells_[read].price);
      }
    }
  };
  revive(pins);
  for (std::size_t next = 0; next < revived_.size() && total <= enough; ++next) {
    revive(cells_[revived_[next]].pins);
  }
  for (const Node node : revived_) {
    readers_[node] = 0;
  }
  return total;
}

void Cover::restore() {
  for (const Node node : released_) {
    ++readers_[node];
  }
  released_.clear();
}

void Cover::count(std::span<const Pin> pins, bool up) {
  const auto visit = [&](std::span<const Pin> read) {
    for (const Pin& pin : read) {
      std::uint32_t& readers = readers_[pin.literal.node()];
      if (up ? readers++ == 0 : --readers == 0) {
        pending_.push_back(pin.literal.node());
      }
    }
  };
  pending_.clear();
  visit(pins);
  while (!pending_.empty()) {
    const Node node = pending_.back();
    pending_.pop_back();
    visit(cells_[node].pins);
  }
}

}  // namespace relucc::mapping
