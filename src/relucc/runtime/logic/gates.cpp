#include "relucc/runtime/logic/gates.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "relucc/core/depth_first.hpp"
#include "relucc/logic/truth.hpp"

namespace relucc::planes {
namespace {

/// The same function of distinct nodes, in descending order.
Gate on_distinct_nodes(Table table, const std::array<Literal, 3>& literals) {
  Gate gate{{literals[0].signal(), literals[1].signal(), literals[2].signal()}};
  std::ranges::sort(gate.fanins, std::greater());
  std::fill(std::unique(gate.fanins.begin(), gate.fanins.end()), gate.fanins.end(), 0);
  std::array<Table, 3> inputs{};
  for (std::size_t input = 0; input < 3; ++input) {
    const Node node = literals[input].signal();
    const auto place = std::ranges::find(gate.fanins, node) - gate.fanins.begin();
    inputs[input] = (node == 0 ? 0 : input_table[place]) ^ (literals[input].negated() ? 0xff : 0);
  }
  gate.table = compose(table, inputs);
  return gate;
}

}  // namespace

Table smoothest(Table on, Table off) {
  const auto roughness = [](unsigned table) {
    return count_ones(((table ^ (table >> 1U)) & 0x55U) | ((table ^ (table >> 2U)) & 0x33U) << 8U |
                      ((table ^ (table >> 4U)) & 0x0fU) << 16U);
  };
  const unsigned open = 0xffU & ~(on | off);
  unsigned best = on;
  for (unsigned filled = open; filled != 0; filled = (filled - 1) & open) {
    best = roughness(on | filled) < roughness(best) ? on | filled : best;
  }
  return static_cast<Table>(best);
}

Node Graph::make_leaf() {
  gates_.emplace_back();
  return static_cast<Node>(gates_.size() - 1);
}

Literal Graph::make(Table table, Literal a, Literal b, Literal c) {
  Gate gate = on_distinct_nodes(table, {a, b, c});
  const auto if_read = [&](std::size_t input) {
    return Literal::of(reads(gate.table, input) ? gate.fanins[input] : 0);
  };
  const std::array<Literal, 3> read{if_read(0), if_read(1), if_read(2)};
  if (!std::ranges::equal(read, gate.fanins, {}, &Literal::signal)) {
    gate = on_distinct_nodes(gate.table, read);
  }
  const bool negated = gate.table % 2 != 0;
  if (gate.fanins[1] == 0) {
    return Literal::of(gate.fanins[0], negated);
  }
  gate.table ^= negated ? 0xff : 0;
  std::uint64_t hash = gate.table;
  for (const Node fanin : gate.fanins) {
    hash = stirred(hash, fanin);
  }
  hash >>= 32U;
  if (const auto known = by_hash_.find(hash, [&](Node node) { return gates_[node] == gate; })) {
    return Literal::of(*known, negated);
  }
  by_hash_.insert(hash, static_cast<Node>(gates_.size()));
  gates_.push_back(gate);
  return Literal::of(gates_.size() - 1, negated);
}

std::vector<std::uint32_t> count_reads(std::span<const Gate> gates,
                                       std::span<const Literal> outputs) {
  std::vector<std::uint32_t> counts(gates.size());
  std::vector<Node> found;
  const auto read = [&](Node node) {
    if (counts[node]++ == 0) {
      found.push_back(node);
    }
  };
  for (const Literal output : outputs) {
    read(output.signal());
  }
  while (!found.empty()) {
    const Node node = found.back();
    found.pop_back();
    std::ranges::for_each(gates[node].used(), read);
  }
  return counts;
}

Logic rebuild(const Logic& logic, std::span<const Gate> gates) {
  const std::vector<std::uint32_t> counts = count_reads(gates, logic.outputs);
  std::vector<Node> needed;
  for (Node node = 0; node < gates.size(); ++node) {
    if (counts[node] != 0) {
      needed.push_back(node);
    }
  }
  DepthFirstOrder sorted(gates.size(), "optimising");
  sorted.add(
      needed, [&](Node node) { return gates[node].used(); },
      [](Node /*node*/, Node fanin) { return std::optional(fanin); });

  Logic result{Graph(logic.graph.inputs()), {}};
  std::vector<Literal> literals(gates.size());
  for (const Node node : sorted.order) {
    const auto& [fanins, table] = gates[node];
    literals[node] = node <= logic.graph.inputs()
                         ? Literal::of(node)
                         : result.graph.make(table, literals[fanins[0]], literals[fanins[1]],
                                             literals[fanins[2]]);
  }
  for (const Literal output : logic.outputs) {
    result.outputs.push_back(literals[output.signal()] ^ output.negated());
  }
  return result;
}

}  // namespace relucc::planes
