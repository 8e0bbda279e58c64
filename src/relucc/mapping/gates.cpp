#include "relucc/mapping/gates.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "relucc/circuit/copy.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/mapping/arithmetic/word_plan.hpp"
#include "relucc/mapping/candidates.hpp"
#include "relucc/mapping/emit/copies.hpp"
#include "relucc/mapping/emit/writer.hpp"
#include "relucc/mapping/stages.hpp"
#include "relucc/mapping/tables/inner.hpp"
#include "relucc/mapping/translate.hpp"
#include "relucc/network/assemble.hpp"

namespace relucc::mapping {
namespace {

/// What becomes of a gate. A gadget is lowered at once if it reads no logic, so that the graph
/// knows which of its bits are constant and when the others are ready. If it does, it must wait.
enum class Fate : std::uint8_t { dead, logic, lowered, waiting };

/// An XOR takes three, and a majority four.
std::size_t count_ands(const Logic& logic) {
  const std::vector<std::uint32_t> readers = count_readers(logic);
  return sum_of<std::size_t>(
      std::views::iota(Node{0}, static_cast<Node>(readers.size())), [&](Node node) {
        constexpr std::array<std::size_t, 4> ands{0, 1, 3, 4};
        return readers[node] == 0 ? 0 : ands[static_cast<std::size_t>(logic.graph.operation(node))];
      });
}

class CircuitMapper {
 public:
  /// With no plan, each gate on words gets its usual gadget.
  CircuitMapper(const Circuit& circuit, const LowerOptions& options, const WordPlan* plan)
      : circuit_(&circuit),
        plan_(plan),
        options_(options),
        draft_(circuit.inputs(), true),
        lowering_(circuit, draft_, options) {}

  /// Gives the draft, and the size of its logic in ANDs if it is all logic.
  std::pair<Draft, std::size_t> run(bool maps_once, bool sparse) && {
    const std::vector<bool> needed = plan_ != nullptr ? plan_->needed : live_gates(*circuit_);
    for (std::size_t gate = 0; gate < circuit_->size(); ++gate) {
      report_turn("reading logic", gate, circuit_->size());
      const Wire wire = wire_at(gate);
      fates_.push_back(read_gate(wire, needed[gate] || is_free_read_out(wire, needed)));
      node_ends_.push_back(static_cast<Node>(logic_.graph.size()));
    }
    std::ranges::for_each(circuit_->output_wires(), [&](Wire wire) { add_roots(wire); });

    Settings settings = settings_for(options_, logic_.graph.size(), sparse);
    settings.remappings = maps_once ? 0 : settings.remappings;
    const std::size_t ands = is_all_logic() ? count_ands(logic_) : 0;
    tables_ = recover_tables(logic_, settings, options_);
    settings.hurry_every_root = std::ranges::count(fates_, Fate::waiting) > 0 || !tables_.empty();
    const Cover cover = optimize(logic_, settings);
    write(cover, settings);
    return {std::move(draft_), tables_.empty() ? ands : 0};
  }

 private:
  [[nodiscard]] bool is_all_logic() const {
    return std::ranges::count(fates_, Fate::waiting) == 0 &&
           std::ranges::count(fates_, Fate::lowered) == std::ssize(circuit_->input_wires());
  }
  [[nodiscard]] bool is_bits(Wire wire) const { return circuit_->type(wire).is_bits(); }
  [[nodiscard]] std::span<Literal> bits(Wire wire) {
    if (!is_bits(wire)) {
      return {};  // its place is among the numbers
    }
    return std::span(logic_.bits).subspan(places_[index(wire)], circuit_->type(wire).columns());
  }

  [[nodiscard]] WordForm form_of_word(Wire wire) const {
    return plan_ != nullptr ? plan_->forms[index(wire)] : WordForm::usual;
  }
  [[nodiscard]] const FusedSum* fused_sum(Wire wire) const {
    return plan_ != nullptr && plan_->sums.contains(wire) ? &plan_->sums.at(wire) : nullptr;
  }
  [[nodiscard]] Literal literal(const Origin& bit) {
    return (bit.is_constant() ? zero : bits(wire_at(bit.gate))[bit.column]) ^ bit.negated;
  }

  /// Every bit that the gate's gadget reads.
  [[nodiscard]] std::vector<Literal> bits_read(Wire wire) {
    std::vector<Literal> read;
    if (const FusedSum* sum = fused_sum(wire)) {
      for (const Summand<Origin>& summand : *sum) {
        for (const OriginWord word : {OriginWord(summand.bits), OriginWord(summand.factor)}) {
          std::ranges::for_each(word, [&](const Origin& bit) { read.push_back(literal(bit)); });
        }
      }
      return read;
    }
    for (const Wire operand : circuit_->operands(wire)) {
      std::ranges::copy(bits(operand), std::back_inserter(read));
    }
    return read;
  }

  /// A named sum of values that exist anyway costs nothing, and a trace can then show it.
  [[nodiscard]] bool is_free_read_out(Wire wire, const std::vector<bool>& needed) {
    const auto exists = [&](Wire operand) {
      return needed[index(operand)] && std::ranges::all_of(bits(operand), [&](Literal bit) {
               return bit != lost && logic_.graph.operation(bit.signal()) == logic::Operation::leaf;
             });
    };
    const GateKind kind = circuit_->kind(wire);
    return (kind == GateKind::affine || kind == GateKind::identity) && !is_bits(wire) &&
           !circuit_->name(wire).empty() && std::ranges::all_of(circuit_->operands(wire), exists);
  }

  Fate read_gate(Wire wire, bool is_needed) {
    const Gate gate = circuit_->gate(wire);
    if (gate.type.is_bits()) {
      places_.push_back(static_cast<std::uint32_t>(logic_.bits.size()));
      logic_.bits.resize(logic_.bits.size() + gate.type.columns());
    } else {
      places_.push_back(0);
    }
    if (gate.type.is_bits() && form_of_word(wire) == WordForm::usual &&
        translate_gate(wire, gate)) {
      return Fate::logic;
    }
    const std::vector<Literal> read = is_needed ? bits_read(wire) : std::vector<Literal>();
    if (gate.kind == GateKind::input || (is_needed && is_ready(gate, read))) {
      lower_early(wire);
      return Fate::lowered;
    }
    // Or the logic after it would be flattened, to be ready before it can be.
    const std::uint32_t layer = options_.shallow ? 1 + earliest_layer(read) : 0;
    for (Literal& bit : bits(wire)) {
      bit = add_leaf(std::nullopt);
      logic_.leaf_layers.back() = layer;
    }
    logic_.roots.insert(logic_.roots.end(), read.begin(), read.end());
    return is_needed ? Fate::waiting : Fate::dead;
  }

  bool translate_gate(Wire wire, const Gate& gate) {
    operand_bits_.clear();
    const std::optional<Wire> word =
        plan_ != nullptr ? round_trip_of(*circuit_, wire) : std::nullopt;
    for (const Wire operand : word ? std::span(&*word, 1) : gate.operands) {
      if (!is_bits(operand)) {
        return false;
      }
      operand_bits_.emplace_back(bits(operand));
    }
    return translate(gate, operand_bits_, logic_.graph, bits(wire));
  }

  [[nodiscard]] bool is_ready(const Gate& gate, std::span<const Literal> read) const {
    return std::ranges::all_of(read, [&](Literal bit) { return early_form(bit).has_value(); }) &&
           std::ranges::all_of(gate.operands, [&](Wire operand) {
             return is_bits(operand) || fates_[index(operand)] == Fate::lowered;
           });
  }

  /// No cover can have all these bits before this layer.
  std::uint32_t earliest_layer(std::span<const Literal> read) {
    const Graph& graph = logic_.graph;
    const auto beneath = [&](Literal bit) { return latest_leaf_layers_[bit.signal()]; };
    for (auto node = static_cast<Node>(latest_leaf_layers_.size()); node < graph.size(); ++node) {
      const auto leaf = std::ranges::lower_bound(graph.leaves(), node) - graph.leaves().begin();
      latest_leaf_layers_.push_back(graph.operation(node) == Operation::leaf
                                        ? logic_.leaf_layers[static_cast<std::size_t>(leaf)]
                                        : most_of<std::uint32_t>(graph.fanins(node), beneath));
    }
    return most_of<std::uint32_t>(read, [&](Literal bit) {
      return beneath(bit) + (graph.operation(bit.signal()) == Operation::leaf ? 0U : 1U);
    });
  }

  /// The form of a constant, or of a leaf that is in the draft already.
  [[nodiscard]] std::optional<Affine> early_form(Literal bit) const {
    if (bit.signal() == 0) {
      return Affine(bit == one ? 1 : 0);
    }
    const std::vector<Node>& leaves = logic_.graph.leaves();
    const auto leaf = std::ranges::lower_bound(leaves, bit.signal());
    if (leaf == leaves.end() || *leaf != bit.signal()) {
      return std::nullopt;
    }
    const std::optional<Reading>& reading = leaf_forms_[leaf - leaves.begin()];
    if (!reading) {
      return std::nullopt;
    }
    return bit.negated() ? 1 - reading->form() : reading->form();
  }

  Literal add_leaf(const std::optional<Reading>& reading) {
    leaf_forms_.push_back(reading);
    logic_.leaf_layers.push_back(reading ? draft_.layer(reading->form()) : 0);
    return logic_.graph.make_leaf();
  }

  /// A step that holds a bit has one leaf, however many gadgets give it.
  Literal leaf_for(const Affine& form) {
    if (form.is_constant()) {
      return zero ^ (form.bias() != 0);
    }
    const bool invert = form.terms()[0].weight < 0;
    const Reading reading = draft_.reading(invert ? 1 - form : form);
    if (reading.scale != 1 || reading.offset != 0) {
      return add_leaf(reading) ^ invert;
    }
    step_leaves_.resize(draft_.steps().size(), lost);
    if (step_leaves_[reading.step] == lost) {
      step_leaves_[reading.step] = add_leaf(reading);
    }
    return step_leaves_[reading.step] ^ invert;
  }

  void add_roots(Wire wire) {
    logic_.roots.insert(logic_.roots.end(), bits(wire).begin(), bits(wire).end());
  }

  template <typename FormOf>
  Word word_of(Wire wire, FormOf form_of) {
    if (!is_bits(wire)) {
      return {numbers_[places_[index(wire)]].form()};
    }
    Word word;
    std::ranges::transform(bits(wire), std::back_inserter(word), form_of);
    return word;
  }

  /// Gives the result's bits, and keeps it if it is a number.
  template <typename FormOf>
  Word lower(Wire wire, FormOf form_of) {
    if (const FusedSum* sum = fused_sum(wire)) {
      const auto forms = [&](OriginWord word) {
        return list_of(word, [&](const Origin& bit) { return form_of(literal(bit)); });
      };
      const auto lowered = [&](const Summand<Origin>& summand) {
        return Summand<Affine>{summand.negative, summand.shift, forms(summand.bits),
                               forms(summand.factor)};
      };
      return lowering_.lower_sum(wire, list_of(*sum, lowered), form_of_word(wire));
    }
    std::vector<Word> operands;
    for (const Wire operand : circuit_->operands(wire)) {
      operands.push_back(word_of(operand, form_of));
    }
    if (circuit_->kind(wire) == GateKind::input) {
      std::ranges::generate(operands.emplace_back(circuit_->type(wire).columns()),
                            [&] { return Affine::of(next_input_++); });
    }
    Word result = lowering_.lower(wire, operands, form_of_word(wire));
    if (is_bits(wire)) {
      return result;
    }
    places_[index(wire)] = static_cast<std::uint32_t>(numbers_.size());
    numbers_.push_back(draft_.reading(result[0]));
    return {};
  }

  void lower_early(Wire wire) {
    std::ranges::transform(lower(wire, [&](Literal bit) { return *early_form(bit); }),
                           bits(wire).begin(), [&](const Affine& form) { return leaf_for(form); });
  }

  /// The first gate that gives each node, or its complement.
  std::vector<std::uint32_t> gates_of_nodes() {
    std::vector<std::uint32_t> gates(logic_.graph.size(), no_gate);
    for (auto gate = static_cast<std::uint32_t>(circuit_->size()); gate-- > 0;) {
      for (const Literal bit : bits(wire_at(gate))) {
        if (bit != lost) {
          gates[bit.signal()] = gate;
        }
      }
    }
    return gates;
  }

  // Cells are written in the order of the gates that they stand for.
  void write(const Cover& cover, const Settings& settings) {
    CellWriter writer(cover, settings, gates_of_nodes(), draft_);
    for (std::size_t leaf = 0; leaf < leaf_forms_.size(); ++leaf) {
      if (leaf_forms_[leaf]) {
        writer.bind(logic_.graph.leaves()[leaf], leaf_forms_[leaf]->form());
      }
    }
    std::uint32_t gate = 0;
    const auto form_of = [&](Literal bit) { return writer.write(bit, gate); };
    gadgets::Context context{draft_, options_, traits(options_.format).precision};
    for (auto table = tables_.begin(); gate < circuit_->size(); ++gate) {
      report_turn("writing cells", gate, circuit_->size());
      for (; table != tables_.end() && table->first_node < node_ends_[gate]; ++table) {
        Word address =
            list_of(std::span(logic_.roots).subspan(table->first_root, table->inputs), form_of);
        draft_.set_gate(gate);
        for (std::size_t leaf = table->first_leaf;
             const Affine& form : lower_table(context, *table, std::move(address))) {
          writer.bind(logic_.graph.leaves()[leaf++], form);
        }
      }
      const std::span<const Literal> result = bits(wire_at(gate));
      if (fates_[gate] == Fate::waiting) {
        for (std::size_t column = 0; const Affine& form : lower(wire_at(gate), form_of)) {
          writer.bind(result[column++].signal(), form);
        }
      }
      for (const Literal bit : result) {
        if (fates_[gate] == Fate::logic && bit != lost && cover.readers(bit.signal()) > 0) {
          form_of(bit);
        }
      }
    }
    for (std::size_t port = 0; port < circuit_->outputs().size(); ++port) {
      gate = static_cast<std::uint32_t>(index(circuit_->output_wires()[port]));
      draft_.output(circuit_->outputs()[port], word_of(wire_at(gate), form_of));
    }
    label(writer);
  }

  void label(const CellWriter& writer) {
    for (std::uint32_t gate = 0; gate < circuit_->size(); ++gate) {
      const Wire wire = wire_at(gate);
      if (fates_[gate] != Fate::logic ||
          (circuit_->kind(wire) == GateKind::bit_not && circuit_->name(wire).empty())) {
        continue;
      }
      for (std::uint32_t column = 0; const Literal bit : bits(wire)) {
        if (const auto form = bit == lost ? std::nullopt : writer.find(bit)) {
          draft_.label(gate, column, *form);
        }
        ++column;
      }
    }
  }

  const Circuit* circuit_;
  const WordPlan* plan_;
  LowerOptions options_;
  Draft draft_;
  GateLowering lowering_;
  Logic logic_;
  std::vector<InnerTable> tables_;
  std::vector<Fate> fates_;
  std::vector<Node> node_ends_;                       // the size of the graph after each gate
  std::vector<std::uint32_t> places_;                 // of each wire, in logic_.bits or in numbers_
  std::vector<std::uint32_t> latest_leaf_layers_{0};  // for each node, of the leaves beneath it
  std::vector<Reading> numbers_;
  std::vector<std::optional<Reading>> leaf_forms_;
  std::vector<Literal> step_leaves_;
  std::vector<Bits> operand_bits_;
  std::uint32_t next_input_ = 0;
};

/// Logic that stays dense whatever is copied is mapped again with narrower cells. A tenth more
/// layers must then save a fifth of the non-zeros, and nothing pays for twice as many. Strict
/// layers would pay for them in copies.
Network map_shallow(const Circuit& circuit, const LowerOptions& options, const WordPlan* plan,
                    bool maps_once) {
  const auto build = [&](bool sparse) {
    auto [draft, ands] = CircuitMapper(circuit, options, plan).run(maps_once, sparse);
    return std::pair(assemble_sparsely(std::move(draft), options.format, ands), ands);
  };
  const auto burden = [](const Network& network) {
    const Counts counts = count(network);
    return static_cast<double>(counts.nonzeros) * std::pow(counts.depth, 2);
  };
  auto [usual, ands] = build(false);
  if (!options.layered && is_dense(count(usual), ands)) {
    Network sparse = build(true).first;
    if (burden(sparse) < burden(usual) && count(sparse).depth < 2 * count(usual).depth) {
      return sparse;
    }
  }
  return std::move(usual);
}

}  // namespace

Network map_gates(const Circuit& circuit, const LowerOptions& options, Shortcuts shortcuts) {
  const auto build = [&](const WordPlan* plan) {
    if (options.shallow) {
      return map_shallow(circuit, options, plan, shortcuts.maps_once);
    }
    return assemble(CircuitMapper(circuit, options, plan).run(shortcuts.maps_once, false).first,
                    few_copies(options.format));
  };
  const std::optional<WordPlan> plan = plan_words(circuit, options);
  if (!plan || shortcuts.trusts_plan) {
    return build(plan ? &*plan : nullptr);
  }
  const auto usual = [&](const auto& /*best*/) { return build(nullptr); };
  const auto planned = [&](const auto& /*best*/) { return build(&*plan); };
  return best_network({{usual}, {planned}}, options.shallow);
}

}  // namespace relucc::mapping
