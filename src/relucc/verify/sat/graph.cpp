#include "relucc/verify/sat/graph.hpp"

#include <algorithm>
#include <utility>

namespace relucc::verification {

Graph::Graph(Deadline& deadline) : deadline_(deadline), table_(64) {
  append(NodeKind::constant, never, never);
}

Literal Graph::input() {
  inputs_.push_back(static_cast<std::uint32_t>(size()));
  return append(NodeKind::input, never, never);
}

Literal Graph::both(Literal a, Literal b) {
  a = resolve(a);
  b = resolve(b);
  if (b < a) {
    std::swap(a, b);
  }
  if (a == never || a == ~b) {
    return never;
  }
  if (a == always || a == b) {
    return b;
  }
  // not (x and y) and not (not x and not y) is how a netlist of ANDs spells x xor y.
  if (finds_parities_ && a.negated() && b.negated() && kind(a.node()) == NodeKind::conjunction &&
      kind(b.node()) == NodeKind::conjunction) {
    const auto [x, y] = operands(a.node());
    const auto [u, v] = operands(b.node());
    if ((x == ~u && y == ~v) || (x == ~v && y == ~u)) {
      return differ(x, y);
    }
  }
  return find_or_append(NodeKind::conjunction, a, b);
}

Literal Graph::differ(Literal a, Literal b) {
  a = resolve(a);
  b = resolve(b);
  const bool negate = a.negated() != b.negated();
  const Literal low = Literal::of(std::min(a.node(), b.node()));
  const Literal high = Literal::of(std::max(a.node(), b.node()));
  if (low == high) {
    return never ^ negate;
  }
  const std::size_t before = size();
  const Literal result = low == never ? high : find_or_append(NodeKind::parity, low, high);
  if (size() > before) {
    began_negated_.back() = negate;
  }
  return result ^ negate;
}

Literal Graph::select(Literal selector, Literal a, Literal b) {
  a = resolve(a);
  b = resolve(b);
  if (a == b) {
    return a;
  }
  if (a == ~b) {
    return differ(selector, a);
  }
  if (a == always || b == always) {
    return a == always ? either(~selector, b) : either(selector, a);
  }
  const Literal first = both(~selector, a);
  return either(first, both(selector, b));
}

Literal Graph::any(std::span<const Literal> literals) {
  Literal result = never;
  for (const Literal literal : literals) {
    result = either(result, literal);
  }
  return result;
}

void Graph::merge(Literal a, Literal b) {
  a = resolve(a);
  b = resolve(b);
  if (b < a) {
    std::swap(a, b);
  }
  if (a.node() != b.node()) {
    stand_ins_[b.node()] = a ^ b.negated();
  }
}

std::vector<std::uint32_t> Graph::cone(std::span<const Literal> roots) const {
  std::vector<bool> reached(size());
  for (const Literal root : roots) {
    reached[resolve(root).node()] = true;
  }
  std::vector<std::uint32_t> gates;
  for (auto node = static_cast<std::uint32_t>(size()); node-- > 0;) {
    if (reached[node] && is_gate(node)) {
      gates.push_back(node);
      for (const Literal operand : operands(node)) {
        reached[operand.node()] = true;
      }
    }
  }
  std::ranges::reverse(gates);
  return gates;
}

Literal Graph::append(NodeKind kind, Literal a, Literal b) {
  constexpr std::size_t most_nodes = std::size_t{1} << 25U;
  deadline_.tick();
  if (size() == most_nodes) {
    throw OutOfReach("the Boolean form needs more than 2^25 gates");
  }
  stand_ins_.push_back(Literal::of(static_cast<std::uint32_t>(size())));
  kinds_.push_back(kind);
  began_negated_.push_back(false);
  operands_.push_back({a, b});
  return stand_ins_.back();
}

std::uint32_t& Graph::bucket(NodeKind kind, Literal a, Literal b) {
  const std::array key{a, b};
  for (std::size_t at = stir(std::uint64_t{a.code} << 32U | b.code);; ++at) {
    std::uint32_t& node = table_[at & (table_.size() - 1)];
    if (node == 0 || (operands_[node] == key && kinds_[node] == kind)) {
      return node;
    }
  }
}

Literal Graph::find_or_append(NodeKind kind, Literal a, Literal b) {
  while (2 * size() > table_.size()) {
    table_.assign(2 * table_.size(), 0);
    for (std::uint32_t node = 0; node < size(); ++node) {
      if (is_gate(node)) {
        bucket(kinds_[node], operands_[node][0], operands_[node][1]) = node;
      }
    }
  }
  std::uint32_t& node = bucket(kind, a, b);
  if (node == 0) {
    node = append(kind, a, b).node();
  }
  return resolve(Literal::of(node));
}

}  // namespace relucc::verification
