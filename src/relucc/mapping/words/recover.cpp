#include "relucc/mapping/words/recover.hpp"

#include <algorithm>

#include "relucc/circuit/packed.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/mapping/words/write.hpp"

namespace relucc::mapping {
namespace {

bool has_full_adders(const Graph& graph) {
  constexpr std::ptrdiff_t fewest_carries = 8;
  return std::ranges::count(std::views::iota(Node{0}, static_cast<Node>(graph.size())),
                            Operation::majority,
                            [&](Node node) { return graph.operation(node); }) >= fewest_carries;
}

/// Those of a shifter, whose selects are inputs, do not count.
bool has_word_choices(const Logic& logic) {
  return std::ranges::any_of(words::find_choices(logic), [&](const auto& group) {
    return logic.graph.operation(group[0].select.signal()) != Operation::leaf;
  });
}

/// Whether a path passes several gates that are each read as widely as a select. A divider whose
/// choices show only once its equal gates are merged has such a path.
bool has_run_of_selects(const Logic& logic) {
  constexpr std::uint32_t fewest_readers = 24;
  constexpr std::uint32_t fewest_selects = 6;
  const std::vector<std::uint32_t> readers = count_readers(logic);
  std::vector<std::uint32_t> selects(readers.size());
  for (Node node = 1; node < readers.size(); ++node) {
    selects[node] = (readers[node] >= fewest_readers ? 1 : 0) +
                    most_of<std::uint32_t>(logic.graph.fanins(node),
                                           [&](Literal fanin) { return selects[fanin.signal()]; });
  }
  return std::ranges::max(selects) >= fewest_selects;
}

}  // namespace

void RecoveredWords::relabel(Record& record) const {
  record.words = {pack_circuit(circuit), std::exchange(record.wires, {}), pack_witness(witness)};
  const auto place_of = [](const WireRecord& wire) { return std::pair(wire.gate, wire.column); };
  for (const auto& [ours, theirs] : survivors) {
    const std::pair place(static_cast<std::uint32_t>(ours.wire), ours.column);
    for (const WireRecord& label :
         std::ranges::equal_range(record.words.wires, place, {}, place_of)) {
      Reading value = label.value;
      if (theirs.negated) {
        value = {value.step, value.step == no_step ? 1 : -value.scale, 1 - value.offset};
      }
      record.wires.push_back({static_cast<std::uint32_t>(theirs.wire), theirs.column, value});
    }
  }
  for (std::uint32_t& gate : record.steps.gate) {
    gate = gate == no_gate ? gate : origins[gate];
  }
}

std::optional<RecoveredWords> recover_words(const Circuit& source, NumberFormat format,
                                            Recovery recovery) {
  if (!is_on_bits(source)) {
    return std::nullopt;
  }
  words::Netlist netlist(source);
  // Most logic has neither, and is spared the search.
  const bool adds = has_full_adders(netlist.logic.graph);
  const bool chooses = recovery == Recovery::sums_and_choices;
  if (!adds &&
      !(chooses && (has_word_choices(netlist.logic) || has_run_of_selects(netlist.logic)))) {
    return std::nullopt;
  }
  netlist.merge_equal_nodes();
  words::Datapath datapath;
  const bool has_choices = chooses && has_word_choices(netlist.logic);
  if (has_choices) {
    constexpr float neurons_a_gate = 0.25;
    const auto saved = static_cast<float>(std::max<std::ptrdiff_t>(netlist.straighten(), 0));
    datapath = words::plan_datapath(netlist.logic, format);
    datapath.saving += neurons_a_gate * saved;
  }
  std::vector<words::Plan> plans;
  if (adds) {
    plans = words::plan_sums(netlist.logic, format);
  }
  if (recovery == Recovery::shallow_sums && !words::part_limbs(plans, format)) {
    return std::nullopt;
  }
  std::optional result = words::write_circuit(netlist, std::move(plans), std::move(datapath));
  if (result) {
    result->has_choices = has_choices;
  }
  return result;
}

}  // namespace relucc::mapping
