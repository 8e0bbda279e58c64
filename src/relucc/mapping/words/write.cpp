#include "relucc/mapping/words/write.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "relucc/circuit/copy.hpp"
#include "relucc/core/depth_first.hpp"
#include "relucc/core/lists.hpp"

namespace relucc::mapping::words {
namespace {

/// What the new circuit is made of: the graph's nodes, the plans, the selections, the additions,
/// and then the kept gates.
class Parts {
 public:
  Parts(const Netlist& netlist, std::span<const Plan> plans, const Datapath& datapath)
      : owners(digit_owners(netlist.logic.graph, plans)),
        carries(given_carries(plans)),
        first_plan(static_cast<std::uint32_t>(owners.size())),
        first_selection(first_plan + static_cast<std::uint32_t>(plans.size())),
        first_addition(first_selection + static_cast<std::uint32_t>(datapath.selections.size())),
        first_kept(first_addition + static_cast<std::uint32_t>(datapath.additions.size())),
        netlist_(&netlist),
        plans_(plans),
        datapath_(&datapath) {
    own_datapath();
    const auto end = first_kept + static_cast<std::uint32_t>(netlist.kept.size());
    const auto reads = [&](std::uint32_t part) { return reads_of(part); };
    const auto follow = [](std::uint32_t /*reader*/, std::uint32_t part) { return part; };
    const auto note_cycle = [&](std::span<const std::uint32_t> cycle) {
      // An addition reads only what its carry did, so it alone closes no cycle.
      tangled.insert(*std::ranges::find_if(
          cycle, [&](auto part) { return part >= first_plan && part < first_addition; }));
    };
    DepthFirstOrder needed(end, "ordering sums");
    needed.add(std::views::iota(first_kept, end), reads, follow, note_cycle);
    needed.add(list_of(netlist.logic.roots, &Literal::signal), reads, follow, note_cycle);
    if (!tangled.empty()) {
      return;
    }
    // The mapper does best with logic in the order that it was written in.
    std::ranges::sort(needed.order);
    DepthFirstOrder sorted(end, "ordering sums");
    sorted.add(needed.order, reads, follow);
    order = std::move(sorted.order);
  }

  [[nodiscard]] bool gives(std::uint32_t part, Literal bit) const {
    return owners[bit.signal()] == part - first_plan + 1;
  }

  /// For each node that is not logic, the part that gives it. The first plan counts as 1.
  std::vector<std::uint32_t> owners;
  std::map<Node, std::array<Literal, 2>> carries;
  std::uint32_t first_plan;
  std::uint32_t first_selection;
  std::uint32_t first_addition;
  std::uint32_t first_kept;
  /// A plan or a selection on each cycle that was met. The order is made only if there are none.
  std::set<std::uint32_t> tangled;
  std::vector<std::uint32_t> order;

 private:
  void own_datapath() {
    std::uint32_t number = first_selection - first_plan + 1;
    const auto own = [&](Literal bit) {
      owners[bit.signal()] = owners[bit.signal()] == 0 ? number : owners[bit.signal()];
    };
    for (const Selection& selection : datapath_->selections) {
      std::ranges::for_each(selection.results, own);
      ++number;
    }
    for (const Addition& addition : datapath_->additions) {
      own(addition.places.back().carry);
      ++number;
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> reads_of(std::uint32_t part) const {
    std::vector<std::uint32_t> reads;
    const Graph& graph = netlist_->logic.graph;
    if (part >= first_kept) {
      for (const Wire operand : netlist_->circuit->operands(netlist_->kept[part - first_kept])) {
        std::ranges::transform(netlist_->bits(operand), std::back_inserter(reads),
                               &Literal::signal);
      }
    } else if (part >= first_addition) {
      const Addition& addition = datapath_->additions[part - first_addition];
      reads = {addition.carry_in.signal()};
      for (const Place& place : addition.places) {
        reads.insert(reads.end(), {place.x.signal(), place.y.signal()});
      }
    } else if (part >= first_selection) {
      const Selection& selection = datapath_->selections[part - first_selection];
      reads = list_of(selection.kept, &Literal::signal);
      std::ranges::transform(selection.others, std::back_inserter(reads), &Literal::signal);
      reads.push_back(selection.select.signal());
      if (selection.others.empty()) {
        reads.push_back(first_addition + static_cast<std::uint32_t>(selection.addition));
      }
    } else if (part >= first_plan) {
      // Even the leaves that cancel, since the witness speaks of them.
      const Plan& plan = plans_[part - first_plan];
      for (const Node node : plan.expansion.order) {
        std::ranges::copy_if(plan.sum.definitions.at(node).leaves(), std::back_inserter(reads),
                             [&](Node leaf) { return !plan.sum.definitions.contains(leaf); });
      }
    } else if (owners[part] != 0) {
      reads = {first_plan + owners[part] - 1};
    } else if (part != 0 && graph.operation(part) == Operation::leaf) {
      const auto gate = std::ranges::lower_bound(netlist_->kept, netlist_->name(part)->wire);
      reads = {first_kept + static_cast<std::uint32_t>(gate - netlist_->kept.begin())};
    } else {
      reads =
          list_of(carries.contains(part) ? carries.at(part) : graph.fanins(part), &Literal::signal);
    }
    return reads;
  }

  const Netlist* netlist_;
  std::span<const Plan> plans_;
  const Datapath* datapath_;
};

/// Σ weight · operand + bias, on its way to becoming a gate.
struct Form {
  std::vector<Wire> operands;
  std::vector<double> weights;
  double bias = 0;

  void add(Wire operand, double weight) {
    operands.push_back(operand);
    weights.push_back(weight);
  }
};

class WordWriter {
 public:
  explicit WordWriter(const Netlist& netlist)
      : netlist_(&netlist),
        source_(netlist.circuit),
        graph_(&netlist.logic.graph),
        images_(source_->size(), absent),
        wires_(2 * graph_->size(), absent) {}

  RecoveredWords write(const Parts& parts, std::span<const Plan> plans,
                       const Datapath& datapath) && {
    sums_.resize(datapath.additions.size());
    result_.saving = datapath.saving;
    for (const Wire input : source_->input_wires()) {
      write_kept(input);
    }
    wires_[zero.code()] = builder_.constant(Type::bit(), 0);
    nothing_ = builder_.constant(Type::num(0, 0), 0);
    for (const std::uint32_t part : parts.order) {
      if (part >= parts.first_kept) {
        write_kept(netlist_->kept[part - parts.first_kept]);
      } else if (part >= parts.first_addition) {
        const Addition& addition = datapath.additions[part - parts.first_addition];
        sums_[part - parts.first_addition] =
            write_addition(addition, parts.gives(part, addition.places.back().carry));
      } else if (part >= parts.first_selection) {
        write_selection(datapath.selections[part - parts.first_selection],
                        [&](Literal bit) { return parts.gives(part, bit); });
      } else if (part >= parts.first_plan) {
        write_plan(plans[part - parts.first_plan]);
      } else if (part != 0 && parts.owners[part] == 0) {
        const auto carry = parts.carries.find(part);
        bind(part, carry == parts.carries.end()
                       ? build_gate(part)
                       : builder_.gate(GateKind::bit_xor, wires_of(carry->second)));
        match(part);
      }
    }
    result_.witness.twins = netlist_->twins;
    list_survivors();
    std::ranges::for_each(source_->output_wires(), [&](Wire wire) { gather(wire); });
    copy_outputs(builder_, *source_, images_);
    attribute(source_->output_wires().back());
    result_.circuit = std::move(builder_).finish();
    return std::move(result_);
  }

 private:
  static constexpr Wire absent{UINT32_MAX};

  /// The gates added since the last such call count as made for this one of the source.
  void attribute(Wire origin) {
    result_.origins.resize(builder_.circuit().size(), static_cast<std::uint32_t>(origin));
  }

  void bind(Node node, Wire wire) {
    wires_[Literal::of(node).code()] = wire;
    if (const std::optional<WireBit> name = netlist_->name(node)) {
      attribute(name->wire);
    }
  }

  Wire wire_of(Literal literal) {
    if (wires_[literal.code()] == absent) {
      wires_[literal.code()] = builder_.gate(GateKind::bit_not, {wires_[(!literal).code()]});
    }
    return wires_[literal.code()];
  }

  std::vector<Wire> wires_of(std::span<const Literal> literals) {
    return list_of(literals, [&](Literal literal) { return wire_of(literal); });
  }

  Wire bit_of(Wire word, std::size_t column) {
    return builder_.type(word).is_bit()
               ? word
               : builder_.gate(GateKind::slice, {word}, {static_cast<double>(column), 1});
  }

  Wire joined(std::span<const Wire> parts) {
    return parts.size() == 1 ? parts[0] : builder_.gate(GateKind::concat, parts);
  }

  /// The bits, with zeros above them.
  Wire word_of(std::vector<Literal> bits, std::size_t width) {
    bits.resize(width, zero);
    return joined(wires_of(bits));
  }

  void bind_column(Literal bit, Wire word, std::size_t column) {
    wires_[bit.code()] = bit_of(word, column);
    bind(bit.signal(), wire_of(Literal::of(bit.signal())));
  }

  /// Gives a wire of the source an image, from its bits.
  void gather(Wire wire) {
    if (images_[index(wire)] == absent) {
      images_[index(wire)] = joined(wires_of(netlist_->bits(wire)));
    }
  }

  void write_kept(Wire wire) {
    if (images_[index(wire)] == absent) {
      std::ranges::for_each(source_->operands(wire), [&](Wire operand) { gather(operand); });
      images_[index(wire)] = copy_gate(builder_, *source_, wire, images_);
      attribute(wire);
    }
  }

  Wire build_gate(Node node) {
    const Operation operation = graph_->operation(node);
    if (operation == Operation::leaf) {
      const WireBit bit = *netlist_->name(node);
      return bit_of(images_[index(bit.wire)], bit.column);
    }
    const std::vector<Wire> fanins = wires_of(graph_->fanins(node));
    if (operation == Operation::majority) {
      return builder_.gate(GateKind::majority, {builder_.gate(GateKind::concat, fanins)});
    }
    return builder_.gate(operation == Operation::parity ? GateKind::bit_xor : GateKind::bit_and,
                         fanins);
  }

  void match(Node node) {
    if (const std::optional<WireBit> name = netlist_->name(node)) {
      result_.witness.matches.push_back({{wire_of(Literal::of(node))}, *name});
    }
  }

  /// Its witness is a chain of full adders. Gives the digits, with the carry above them.
  Wire write_addition(const Addition& addition, bool gives_carry) {
    const std::span<const Place> places = addition.places;
    const std::size_t width = places.size() + 1;
    const Wire sum = builder_.gate(GateKind::add, {word_of(list_of(places, &Place::x), width),
                                                   word_of(list_of(places, &Place::y), width),
                                                   word_of({addition.carry_in}, width)});
    Witness::Sum proof{.limbs = {{sum, {}}}};
    const auto add = [&](Witness::Signal signal) {
      proof.signals.push_back(std::move(signal));
      return static_cast<std::uint32_t>(proof.signals.size() - 1);
    };
    const auto add_leaf = [&](Literal bit) { return add({.leaf = WireBit{wire_of(bit)}}); };
    std::uint32_t carry = add_leaf(addition.carry_in);
    for (const Place& place : places) {
      constexpr std::uint64_t odd = 0x96;
      constexpr std::uint64_t most = 0xe8;
      const std::vector operands{add_leaf(place.x), add_leaf(place.y), carry};
      std::optional<WireBit> name = netlist_->name(place.carry.signal());
      if (name) {
        name->negated = name->negated != place.carry.negated();
      }
      carry = add({.operands = operands, .truth = most, .source = name});
      proof.limbs[0].digits.push_back({add({.operands = operands, .truth = odd})});
    }
    proof.limbs[0].digits.push_back({carry});
    result_.witness.sums.push_back(std::move(proof));
    if (gives_carry) {
      bind_column(places.back().carry, sum, places.size());
    }
    return sum;
  }

  void write_selection(const Selection& selection, const auto& gives) {
    const std::size_t width = selection.results.size();
    const Wire other = selection.others.empty()
                           ? builder_.gate(GateKind::slice, {sums_[selection.addition]},
                                           {0, static_cast<double>(width)})
                           : word_of(selection.others, width);
    const Wire word = builder_.gate(
        GateKind::mux, {wire_of(selection.select), word_of(selection.kept, width), other});
    for (std::size_t column = 0; column < width; ++column) {
      if (const Literal bit = selection.results[column]; gives(bit)) {
        bind_column(bit, word, column);
        match(bit.signal());
      }
    }
  }

  void add_terms(Form& form, std::span<const Row::Term> terms, std::uint32_t first) {
    for (const auto& [place, bit] : terms) {
      const double weight = power_of_two(static_cast<int>(place - first));
      form.bias += bit.negated() ? weight : 0;
      if (bit.signal() != 0) {
        form.add(wire_of(Literal::of(bit.signal())), bit.negated() ? -weight : weight);
      }
    }
  }

  Wire write_form(Form form) {
    if (form.operands.empty()) {
      form.add(wire_of(zero), 0);
    }
    form.weights.push_back(form.bias);
    return builder_.gate(GateKind::affine, form.operands, form.weights);
  }

  /// The rows' parts in the limb, added to the carry.
  Wire write_total(Form total, std::span<const Row> rows, const Limb& limb) {
    for (const Row& row : rows) {
      const std::span<const Row::Term> terms = limb.part_of(row);
      if (row.gates.empty() || terms.empty()) {
        add_terms(total, terms, limb.first);
        continue;
      }
      // Counted from its own lowest place, so that all the rows of a product have a few shapes.
      Form form;
      add_terms(form, terms, terms[0].place);
      Wire part = write_form(std::move(form));
      for (const Node gate : row.gates) {
        part = builder_.gate(GateKind::mux, {wire_of(Literal::of(gate)), nothing_, part});
      }
      total.add(part, power_of_two(static_cast<int>(terms[0].place - limb.first)));
    }
    return write_form(std::move(total));
  }

  /// Gives each node's place among the signals.
  std::map<Node, std::uint32_t> write_signals(const Plan& plan,
                                              std::vector<Witness::Signal>& signals) {
    std::map<Node, std::uint32_t> places;
    const auto add = [&](Node node, Witness::Signal signal) {
      places[node] = static_cast<std::uint32_t>(signals.size());
      signals.push_back(std::move(signal));
    };
    const auto place_of = [&](Node node) {
      if (!places.contains(node)) {
        add(node, {.leaf = WireBit{wire_of(Literal::of(node))}});
      }
      return places[node];
    };
    for (const Node node : plan.expansion.order) {
      const Cut& cut = plan.sum.definitions.at(node);
      add(node, {.operands = list_of(cut.leaves(), place_of),
                 .truth = cut.truth & (always >> (64U - (1U << cut.size))),
                 .source = netlist_->name(node)});
    }
    return places;
  }

  void write_plan(const Plan& plan) {
    Witness::Sum& proof = result_.witness.sums.emplace_back();
    const std::map<Node, std::uint32_t> places = write_signals(plan, proof.signals);
    const auto take_digits = [&](Wire bits, std::size_t first, std::size_t count) {
      proof.limbs.push_back({bits, {}});
      for (std::size_t column = 0; column < count; ++column) {
        const Literal digit = plan.sum.digits[first + column];
        if (!std::ranges::binary_search(plan.early_digits, digit.signal())) {
          bind_column(digit, bits, column);
        }
        proof.limbs.back().digits.push_back({places.at(digit.signal()), digit.negated()});
      }
    };
    result_.saving += plan.saving - plan.cost;
    if (plan.is_parted) {
      take_digits(write_parted_sum(plan), 0, plan.sum.digits.size());
      return;
    }
    Form carry;
    for (const Limb& limb : plan.limbs) {
      const Wire total = write_total(std::exchange(carry, {}), plan.expansion.rows, limb);
      const std::size_t width = std::max<std::size_t>(std::bit_width(limb.most), limb.count);
      const Wire bits = builder_.gate(GateKind::convert, {total}, {}, Type::bits(width));
      take_digits(bits, limb.first, limb.count);
      for (std::size_t column = limb.count; column < width; ++column) {
        carry.add(bit_of(bits, column), power_of_two(static_cast<int>(column - limb.count)));
      }
    }
  }

  /// The bits of the limbs' totals overlap, so they are dealt out to a few words, which are added.
  Wire write_parted_sum(const Plan& plan) {
    struct Addend {
      std::vector<Wire> parts;
      std::size_t width = 0;
    };
    const auto pad = [&](Addend& addend, std::size_t width) {
      addend.parts.insert(addend.parts.end(), width - addend.width, wire_of(zero));
      addend.width = width;
    };
    const std::size_t digits = plan.sum.digits.size();
    std::vector<Addend> addends(2);
    for (const Limb& limb : plan.limbs) {
      auto addend = std::ranges::find_if(
          addends, [&](const Addend& each) { return each.width <= limb.first; });
      addend = addend == addends.end() ? addends.emplace(addend) : addend;
      pad(*addend, limb.first);
      const auto width = std::clamp<std::size_t>(std::bit_width(limb.most), 1, digits - limb.first);
      const Wire total = write_total({}, plan.expansion.rows, limb);
      addend->parts.push_back(builder_.gate(GateKind::convert, {total}, {}, Type::bits(width)));
      addend->width += width;
    }
    std::vector<Wire> words;
    for (Addend& addend : addends) {
      pad(addend, digits);
      words.push_back(joined(addend.parts));
    }
    return builder_.gate(GateKind::add, words);
  }

  // As in any record, a `not` with no name is left out. So is one here, so a node is found through
  // its complement if that came first.
  void list_survivors() {
    for (std::size_t gate = 0; gate < source_->size(); ++gate) {
      const Wire wire = wire_at(gate);
      if (source_->kind(wire) == GateKind::bit_not && source_->name(wire).empty()) {
        continue;
      }
      const bool is_kept = std::ranges::binary_search(netlist_->kept, wire);
      for (std::uint32_t column = 0; const Literal bit : netlist_->bits(wire)) {
        if (is_kept) {
          result_.survivors.push_back({{images_[gate], column}, {wire, column}});
        } else if (bit != lost && std::min(wires_[bit.code()], wires_[(!bit).code()]) != absent) {
          const bool negated = wires_[(!bit).code()] < wires_[bit.code()];
          result_.survivors.push_back({{wires_[(bit ^ negated).code()]}, {wire, column, negated}});
        }
        ++column;
      }
    }
  }

  const Netlist* netlist_;
  const Circuit* source_;
  const Graph* graph_;
  CircuitBuilder builder_;
  std::vector<Wire> images_;  // for each wire of the source
  std::vector<Wire> wires_;   // for each literal
  std::vector<Wire> sums_;    // for each addition
  Wire nothing_{};            // the number 0
  RecoveredWords result_;
};

}  // namespace

std::optional<RecoveredWords> write_circuit(const Netlist& netlist, std::vector<Plan> plans,
                                            Datapath datapath) {
  for (int round = 0; round < 4 && (!plans.empty() || datapath.saving > 0); ++round) {
    const Parts parts(netlist, plans, datapath);
    if (parts.tangled.empty()) {
      return WordWriter(netlist).write(parts, plans, datapath);
    }
    for (const std::uint32_t part : std::views::reverse(parts.tangled)) {
      if (part < parts.first_selection) {
        plans.erase(plans.begin() + (part - parts.first_plan));
      } else {
        datapath.selections.erase(datapath.selections.begin() + (part - parts.first_selection));
      }
    }
  }
  return std::nullopt;
}

}  // namespace relucc::mapping::words
