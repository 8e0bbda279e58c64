#include "relucc/logic/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/core/limits.hpp"

namespace relucc::logic {
namespace {

/// The one spelling of a gate that the table holds, and whether it is the complement.
std::pair<Graph::Gate, bool> normal_form(Operation operation, Literal a, Literal b, Literal c) {
  if (b < a) {
    std::swap(a, b);
  }
  if (operation == Operation::conjunction) {
    return {{{a, b, zero}, operation}, false};
  }
  if (operation == Operation::parity) {
    return {{{Literal::of(a.signal()), Literal::of(b.signal()), zero}, operation},
            a.negated() != b.negated()};
  }
  if (c < b) {
    std::swap(b, c);
  }
  if (b < a) {
    std::swap(a, b);
  }
  const bool invert = a.negated();
  return {{{a ^ invert, b ^ invert, c ^ invert}, operation}, invert};
}

std::uint64_t hash_of(const Graph::Gate& gate) {
  auto hash = static_cast<std::uint64_t>(gate.operation);
  for (const Literal fanin : gate.fanins) {
    hash = (hash + fanin.code()) * 0x9e3779b97f4a7c15U;
  }
  return hash >> 32U;
}

}  // namespace

Literal Graph::make_leaf() {
  leaves_.push_back(append({}));
  return Literal::of(leaves_.back());
}

Literal Graph::make_and(Literal a, Literal b) {
  if (a == zero || b == zero || a == !b) {
    return zero;
  }
  if (a == one || a == b) {
    return b;
  }
  return b == one ? a : intern(Operation::conjunction, a, b);
}

Literal Graph::make_xor(Literal a, Literal b) {
  if (a.signal() == b.signal()) {
    return zero ^ (a != b);
  }
  if (a.signal() == 0 || b.signal() == 0) {
    return std::max(a, b) ^ std::min(a, b).negated();
  }
  return intern(Operation::parity, a, b);
}

Literal Graph::make_majority(Literal a, Literal b, Literal c) {
  for (int turn = 0; turn < 3; ++turn) {
    if (a.signal() == b.signal()) {
      return a == b ? a : c;
    }
    if (a.signal() == 0) {
      return a == one ? make_or(b, c) : make_and(b, c);
    }
    a = std::exchange(b, std::exchange(c, a));
  }
  return intern(Operation::majority, a, b, c);
}

Literal Graph::make_mux(Literal select, Literal low, Literal high) {
  if (low.signal() == high.signal()) {
    return low == high ? low : make_xor(select, low);
  }
  if (low == one || high == one) {
    return low == one ? make_or(!select, high) : make_or(select, low);
  }
  const Literal when_low = make_and(!select, low);
  return make_or(when_low, make_and(select, high));
}

Literal Graph::make(Operation operation, std::span<const Literal> fanins) {
  if (operation == Operation::majority) {
    return make_majority(fanins[0], fanins[1], fanins[2]);
  }
  return operation == Operation::parity ? make_xor(fanins[0], fanins[1])
                                        : make_and(fanins[0], fanins[1]);
}

Literal Graph::make_tree(Operation operation, std::vector<Literal> parts) {
  if (parts.empty()) {
    return operation == Operation::parity ? zero : one;
  }
  for (std::size_t next = 0; next + 1 < parts.size(); next += 2) {
    parts.push_back(make(operation, std::span(parts).subspan(next, 2)));
  }
  return parts.back();
}

std::optional<Literal> Graph::find(Operation operation, Literal a, Literal b, Literal c) const {
  const auto [gate, invert] = normal_form(operation, a, b, c);
  const auto node = by_hash_.find(hash_of(gate), [&](Node other) { return gates_[other] == gate; });
  return node ? std::optional(Literal::of(*node, invert)) : std::nullopt;
}

Literal Graph::intern(Operation operation, Literal a, Literal b, Literal c) {
  if (const std::optional<Literal> known = find(operation, a, b, c)) {
    return *known;
  }
  const auto [gate, invert] = normal_form(operation, a, b, c);
  const Node node = append(gate);
  if (merges_) {
    by_hash_.insert(hash_of(gate), node);
  }
  return Literal::of(node, invert);
}

Node Graph::append(const Gate& gate) {
  if (size() >= limits::operands) {
    throw InputError(fmt::format("the logic has more than {} gates of one bit", limits::operands));
  }
  gates_.push_back(gate);
  return static_cast<Node>(size() - 1);
}

void simulate(const Graph& graph, std::span<std::uint64_t> values) {
  for (Node node = 1; node < graph.size(); ++node) {
    if (graph.operation(node) != Operation::leaf) {
      std::array<std::uint64_t, 3> words{};
      std::ranges::transform(graph.fanins(node), words.begin(), [&](Literal fanin) {
        return values[fanin.signal()] ^ flip(fanin.negated());
      });
      values[node] = apply(graph.operation(node), words[0], words[1], words[2]);
    }
  }
}

}  // namespace relucc::logic
