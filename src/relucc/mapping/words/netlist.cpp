#include "relucc/mapping/words/netlist.hpp"

#include <algorithm>

#include "relucc/circuit/copy.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/mapping/stages.hpp"
#include "relucc/mapping/translate.hpp"
#include "relucc/mapping/words/regroup.hpp"
#include "relucc/mapping/words/straighten.hpp"

namespace relucc::mapping::words {
namespace {

std::pair<Wire, std::uint32_t> place_of(const WireBit& bit) { return {bit.wire, bit.column}; }

/// x xor (x and y) is x and not y. A circuit that is sparing with ANDs writes a carry in this way.
Literal simplest_parity(Graph& graph, Literal a, Literal b) {
  const Node later = std::max(a, b).signal();
  const Node earlier = std::min(a, b).signal();
  for (std::size_t side = 0; side < 2 && graph.operation(later) == Operation::conjunction; ++side) {
    if (const Literal x = graph.fanins(later)[side]; x.signal() == earlier) {
      return graph.make_and(x, !graph.fanins(later)[1 - side]) ^
             (x.negated() != (a.negated() != b.negated()));
    }
  }
  return graph.make_xor(a, b);
}

Logic without_needless_parities(const Logic& logic) {
  Rebuilder rebuilder(logic);
  const auto image_of = [&](Node node) {
    const std::span<const Literal> fanins = logic.graph.fanins(node);
    return logic.graph.operation(node) == Operation::parity
               ? simplest_parity(rebuilder.graph(), rebuilder[fanins[0]], rebuilder[fanins[1]])
               : rebuilder.copy(node);
  };
  return std::move(rebuilder).finish(count_readers(logic), image_of);
}

}  // namespace

Netlist::Netlist(const Circuit& source) : circuit(&source) {
  const std::vector<bool> live = live_gates(source);
  const auto add_roots = [&](Wire wire) {
    logic.roots.insert(logic.roots.end(), bits(wire).begin(), bits(wire).end());
  };
  std::vector<Bits> operands;
  for (std::size_t at = 0; at < source.size(); ++at) {
    report_turn("reading logic", at, source.size());
    const Wire wire = wire_at(at);
    const Gate gate = source.gate(wire);
    first_bits_.push_back(static_cast<std::uint32_t>(logic.bits.size()));
    logic.bits.resize(logic.bits.size() + gate.type.columns());
    const std::span<Literal> result = std::span(logic.bits).subspan(first_bits_[at]);
    operands.clear();
    for (const Wire operand : gate.operands) {
      operands.push_back(bits(operand));
    }
    if (!translate(gate, operands, logic.graph, result)) {
      std::ranges::generate(result, [&] { return logic.graph.make_leaf(); });
      if (live[at] || gate.kind == GateKind::input) {
        kept.push_back(wire);
        std::ranges::for_each(gate.operands, add_roots);
      }
    }
    names_.resize(logic.graph.size());
    for (std::uint32_t column = 0; column < result.size(); ++column) {
      if (const Node node = result[column].signal(); node != 0 && !names_[node]) {
        names_[node] = {wire, column, result[column].negated()};
      }
    }
  }
  std::ranges::for_each(source.output_wires(), add_roots);
  restructure(without_needless_parities(expose_adders(logic)));
}

void Netlist::merge_equal_nodes() {
  restructure(merge_equal_signals(logic));
  if (std::optional<Logic> restored = restore_products(logic)) {
    restructure(expose_adders(*restored));
  }
  for (int round = 0; round < 4; ++round) {
    std::optional<Logic> regrouped = regroup_trees(logic);
    if (!regrouped && round > 0) {
      break;
    }
    if (regrouped) {
      restructure(std::move(*regrouped));
    }
    restructure(expose_adders(logic));
  }
  sort_twins();
}

std::ptrdiff_t Netlist::straighten() {
  const auto live_nodes = [&] {
    return std::ranges::count_if(count_readers(logic),
                                 [](std::uint32_t count) { return count > 0; });
  };
  const std::ptrdiff_t before = live_nodes();
  for (const auto pass : {straighten_carries, straighten_selects}) {
    if (std::optional<Logic> changed = pass(logic)) {
      restructure(std::move(*changed));
    }
  }
  sort_twins();
  return before - live_nodes();
}

void Netlist::sort_twins() {
  std::ranges::sort(twins, {}, [](const Witness::Twin& twin) { return place_of(twin.later); });
}

void Netlist::restructure(Logic changed) {
  logic = std::move(changed);
  const auto old_names = std::exchange(names_, decltype(names_)(logic.graph.size()));
  for (const std::optional<WireBit>& old : old_names) {
    const Literal image = old ? bits(old->wire)[old->column] : lost;
    if (image == lost) {
      continue;
    }
    WireBit bit{old->wire, old->column, image.negated()};
    std::optional<WireBit>& first = names_[image.signal()];
    if (!first && image.signal() != 0) {
      first = bit;
      continue;
    }
    if (first && place_of(bit) < place_of(*first)) {
      std::swap(bit, *first);
    }
    twins.push_back({bit, first});
  }
}

}  // namespace relucc::mapping::words
