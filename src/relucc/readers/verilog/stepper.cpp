#include "relucc/readers/verilog/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "relucc/core/progress.hpp"
#include "relucc/readers/ports.hpp"
#include "relucc/readers/verilog/memory.hpp"
#include "relucc/readers/verilog/operators.hpp"

namespace relucc::verilog {
namespace {

Port port_of(const DesignWire& wire, std::string_view suffix) {
  return {fmt::format("{}{}", wire.id.substr(1), suffix), Type::bits(wire.width), wire.is_signed};
}

/// Works out one step after another, as a simulator would, with gates for values.
class Stepper {
 public:
  Stepper(const Design& design, const Schedule& schedule, Logic::Mode mode)
      : design_(design),
        schedule_(schedule),
        logic_(mode),
        values_(design.net_count, low),
        state_(design.net_count, low),
        has_state_(design.net_count),
        levels_(schedule.triggers.size(), low) {
    values_[net_one] = high;
    for (const DesignWire& wire : design.wires) {
      for (std::size_t k = 0; k < std::min(wire.width, wire.initial.size()); ++k) {
        if (wire.initial[k] != net_unknown) {
          const Net root = root_net(design, schedule, static_cast<Net>(wire.first + k));
          state_[root] = Bit::constant(wire.initial[k] == net_one);
          has_state_[root] = true;
        }
      }
    }
  }

  Circuit run(const std::optional<std::size_t>& steps) && {
    for (std::size_t step = 0; step < steps.value_or(1); ++step) {
      report_progress("unrolling", step, steps.value_or(1));
      const std::string suffix = step_suffix(steps, step);
      const bool is_last = step + 1 == steps.value_or(1);
      apply_inputs(suffix);
      settle();
      evaluate(schedule_.control_nets, is_last ? schedule_.output_nets : schedule_.order.size());
      read_outputs(suffix);
      name_wires(suffix);
      if (!is_last) {
        clock_edge();
      }
    }
    return std::move(logic_).finish();
  }

  FreeStep run_free() && {
    is_free_ = true;
    apply_inputs("");
    std::vector<Bit*> stored;
    stored.reserve(schedule_.registers.size() + levels_.size());
    for (const Net net : schedule_.registers) {
      stored.push_back(&state_[net]);
    }
    for (Bit& level : levels_) {
      stored.push_back(&level);
    }
    set_free(stored);
    settle();
    evaluate(schedule_.control_nets, schedule_.order.size());
    read_outputs("");
    clock_edge();
    for (const std::vector<Bit*>& part : freed_) {
      Bits next(part.size());
      std::ranges::transform(part, next.begin(), [](const Bit* one) { return *one; });
      logic_.output({"state", Type::bits(next.size())}, next);
    }
    std::vector<Unknown> unknowns = logic_.unknowns();
    return {std::move(logic_).finish(), std::move(unknowns), std::move(initial_state_)};
  }

 private:
  /// Makes stored bits an input, and notes what they held.
  void set_free(const std::vector<Bit*>& stored) {
    if (stored.empty()) {
      return;
    }
    const Bits inputs = logic_.input({"state", Type::bits(stored.size())}, true);
    for (std::size_t k = 0; k < stored.size(); ++k) {
      initial_state_.push_back(std::exchange(*stored[k], inputs[k]));
    }
    freed_.push_back(stored);
  }

  void apply_inputs(const std::string& suffix) {
    logic_.enter_scope("");
    for (const DesignWire* wire : schedule_.inputs) {
      std::ranges::copy(logic_.input(port_of(*wire, suffix)), values_.begin() + wire->first);
    }
  }

  void read_outputs(const std::string& suffix) {
    logic_.enter_scope("");
    for (const DesignWire* wire : schedule_.outputs) {
      logic_.output(port_of(*wire, suffix), word(wire->nets()));
    }
  }

  Bit bit(Net net) {
    if (net != net_unknown) {
      return values_[net];
    }
    return logic_.unknown(
        cell_->source, cell_->is_indexing ? "the x of an index out of range" : "an x or z value");
  }

  Bits word(std::span<const Net> nets) {
    Bits bits;
    bits.reserve(nets.size());
    for (const Net net : nets) {
      bits.push_back(bit(net));
    }
    return bits;
  }

  /// An unknown bit, whose cause names a net in place of "{}".
  Bit unknown(Net net, std::string_view source, std::string_view cause,
              UnknownKind kind = UnknownKind::x) {
    return logic_.unknown(
        source, is_free_ ? fmt::format(fmt::runtime(cause), design_.describe(net)) : "", kind);
  }

  Bit held(Net net, std::string_view source) {
    return unknown(net, source,
                   "the latch that holds {} where a combinational block does not assign it",
                   UnknownKind::unmodelled);
  }

  /// Whether a control, such as "ARST", is at its active level.
  Bit active(const DesignCell& cell, const std::string& control, std::size_t k = 0) {
    return bit(cell.bit(control, k)) ^ !cell.flag(control + "_POLARITY");
  }

  /// What a register loads, once its asynchronous controls have had their say over `value`.
  Bit overridden(Net net, Bit value) {
    const Driver& driver = schedule_.drivers[net];
    const DesignCell& cell = design_.cells[driver.cell];
    const std::size_t k = driver.bit;
    cell_ = &cell;
    logic_.enter_scope(cell.scope);
    for (const auto& [control, loaded] : {std::pair{"ARST", "ARST_VALUE"}, {"ALOAD", "AD"}}) {
      if (!cell[control].empty()) {
        const Bit is_active = active(cell, control);
        return logic_.mux(is_active, value, bit(cell.bit(loaded, k)));
      }
    }
    if (!cell["SET"].empty()) {
      return logic_.all(
          {active(cell, "CLR", k) ^ true, logic_.any({active(cell, "SET", k), value})});
    }
    return value;
  }

  /// Lets each register load whose trigger has become active. Returns whether any level changed.
  bool fire_triggers(bool is_overdue) {
    const Bits before = levels_;
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      cell_ = schedule_.triggers[k].cell;
      levels_[k] = bit(schedule_.triggers[k].net) ^ !schedule_.triggers[k].is_active_high;
    }
    for (const auto& [net, triggers, is_plain_reset] : schedule_.asynchronous) {
      Bits edges;
      for (const std::uint32_t k : triggers) {
        if (levels_[k] != before[k]) {
          // A reset that was active before has loaded its constant already, so its level will do.
          edges.push_back(is_plain_reset ? high : logic_.all({levels_[k], before[k] ^ true}));
        }
      }
      if (edges.empty() || (is_overdue && is_plain_reset)) {
        continue;
      }
      const Bit loaded = is_overdue ? unknown(net, design_.wire_of(net).source,
                                              "{}, whose asynchronous controls do not settle",
                                              UnknownKind::unmodelled)
                                    : overridden(net, state_[net]);
      state_[net] = logic_.mux(logic_.any(edges), state_[net], loaded);
    }
    return levels_ != before;
  }

  /// A load may set off another, as in a simulator's rounds of nonblocking assignments. A plain
  /// reset changes its registers only once, so a round for each trigger is enough for those.
  void settle() {
    evaluate(0, schedule_.control_nets);
    for (std::size_t round = 0; round <= levels_.size() && fire_triggers(round == levels_.size());
         ++round) {
      evaluate(0, schedule_.control_nets);
    }
  }

  Bit bitwise(const DesignCell& cell, std::size_t k) {
    const Bits pair{bit(operand_net(cell, "A", k)), bit(operand_net(cell, "B", k))};
    if (cell.type == "$and" || cell.type == "$or") {
      return cell.type == "$and" ? logic_.all(pair) : logic_.any(pair);
    }
    return logic_.odd(pair) ^ (cell.type == "$xnor");
  }

  // Yosys has shown the cases to be exclusive.
  Bit select(const DesignCell& cell, std::size_t k) {
    const Bits choices = word(cell["S"]);
    const Bit otherwise = bit(cell.bit("A", k));
    Bits terms;
    for (std::size_t j = 0; j < choices.size(); ++j) {
      terms.push_back(logic_.all({choices[j], bit(cell.bit("B", (j * cell["Y"].size()) + k))}));
    }
    terms.push_back(logic_.all({logic_.any(choices) ^ true, otherwise}));
    return logic_.any(terms);
  }

  Memory& memory(const DesignCell& cell) {
    const auto& [id, ports] = *schedule_.memories.find(cell.memory);
    const auto [at, added] =
        memories_.try_emplace(id, design_.memories.at(id), !ports.writers.empty());
    for (std::size_t k = 0; added && k < ports.initializers.size(); ++k) {
      const DesignCell& one = *ports.initializers[k];
      Bits data;
      std::vector<bool> known;
      for (const Net net : one["DATA"]) {
        known.push_back(root_net(design_, schedule_, net) != net_unknown);
        data.push_back(known.back() ? values_[net] : low);
      }
      at->second.initialize(word(one["ADDR"]), data, word(one["EN"]), known, one.source);
    }
    if (added && is_free_ && !ports.writers.empty()) {
      Bits& contents = at->second.contents();
      std::vector<Bit*> stored(contents.size());
      std::ranges::transform(contents, stored.begin(), [](Bit& one) { return &one; });
      set_free(stored);
    }
    return at->second;
  }

  Bit single(Net net, const DesignCell& cell, Role role, std::size_t k) {
    switch (role) {
      case Role::bitwise:
        return bitwise(cell, k);
      case Role::fixed_shift:
        return bit(shifted_net(cell, k));
      case Role::mux: {
        const Bits operands =
            word(std::array{cell.bit("S", k), cell.bit("A", k), cell.bit("B", k)});
        return logic_.mux(operands[0], operands[1], operands[2]);
      }
      case Role::select:
        return select(cell, k);
      case Role::latch: {
        const Bits operands{active(cell, "EN"), held(net, cell.source), bit(cell.bit("D", k))};
        return overridden(net, logic_.mux(operands[0], operands[1], operands[2]));
      }
      case Role::flip_flop:
        return state_[net];
      default:
        // slang gives x to a variable that nothing assigns.
        return operand_net(cell, "A", k) == net_unknown && design_.wire_of(net).is_named()
                   ? unknown(net, cell.source, "an x or z value in {}, if it is assigned at all")
                   : bit(operand_net(cell, "A", k)) ^ (role == Role::invert);
    }
  }

  void evaluate_undriven(Net net) {
    const DesignWire& wire = design_.wire_of(net);
    if (net == schedule_.clock) {
      values_[net] = unknown(net, wire.source, "the clock {}, which has no value within a step",
                             UnknownKind::unmodelled);
    } else if (wire.is_held) {
      values_[net] = held(net, wire.source);
    } else if (wire.direction != Direction::input) {
      values_[net] =
          has_state_[net] ? state_[net] : unknown(net, wire.source, "{}, which is undriven");
    }
  }

  /// A stretch of the schedule's order.
  void evaluate(std::size_t first, std::size_t end) {
    for (std::size_t k = first; k < end; ++k) {
      evaluate(schedule_.order[k]);
    }
  }

  void evaluate(Net net) {
    const auto [id, k, is_contested] = schedule_.drivers[net];
    if (id == Driver::none) {
      evaluate_undriven(net);
      return;
    }
    const DesignCell& cell = design_.cells[id];
    const Role role = schedule_.roles[id];
    cell_ = &cell;
    if (role != Role::copy) {
      logic_.enter_scope(cell.scope);
    }
    if (role < Role::modular) {
      values_[net] = single(net, cell, role, k);
      return;
    }
    const std::size_t width = schedule_.widths[id];
    const auto operand = [&](std::string_view port) {
      return word(
          cell[port].first(std::min(cell[port].size(), role == Role::modular ? width : SIZE_MAX)));
    };
    const Bits a = operand(role == Role::memory_read ? "ADDR" : "A");
    const Bits result = role == Role::memory_read
                            ? memory(cell).read(logic_, a, cell.source)
                            : apply_operator(logic_, cell, a, operand("B"), width);
    for (std::size_t j = 0; j < width; ++j) {
      if (const Net driven = cell.result()[j]; driven >= first_wire_net) {
        values_[driven] = result[j];
      }
    }
  }

  void clock_edge() {
    for (const Net net : schedule_.registers) {
      const auto [id, k, is_contested] = schedule_.drivers[net];
      const DesignCell& cell = design_.cells[id];
      cell_ = &cell;
      logic_.enter_scope(cell.scope);
      const Bit enabled = cell["EN"].empty() ? high : active(cell, "EN");
      state_[net] = overridden(net, logic_.mux(enabled, state_[net], bit(cell.bit("D", k))));
    }
    for (const auto& [id, ports] : schedule_.memories) {
      for (const DesignCell* writer : ports.writers) {
        cell_ = writer;
        logic_.enter_scope(writer->scope);
        const std::array fields{word((*writer)["ADDR"]), word((*writer)["DATA"]),
                                word((*writer)["EN"])};
        memory(*writer).write(logic_, fields[0], fields[1], fields[2]);
      }
    }
    // The inputs still stand, so the new state may set off a reset before the next ones come.
    settle();
  }

  /// Gives gates the names of the user's wires. "\core.sum" is `sum` in the scope "core".
  void name_wires(const std::string& suffix) {
    for (const DesignWire& wire : design_.wires) {
      if (!wire.is_named() || wire.width == 0) {
        continue;
      }
      const std::size_t dot = wire.id.rfind('.');
      const std::size_t start = dot == std::string_view::npos ? 0 : dot;
      std::string scope(wire.id.substr(1, start == 0 ? 0 : start - 1));
      std::ranges::replace(scope, '.', '/');
      const std::span<const Bit> bits = std::span(values_).subspan(wire.first, wire.width);
      logic_.name(bits, scope, fmt::format("{}{}", wire.id.substr(start + 1), suffix));
      for (std::size_t k = 0; k < bits.size(); ++k) {
        if (!is_constant(bits[k])) {
          logic_.name(bits.subspan(k, 1), scope, wire.bit_name(k).substr(start) + suffix);
        }
      }
    }
  }

  const Design& design_;
  const Schedule& schedule_;
  Logic logic_;
  Bits values_;                  // by net, in this step
  Bits state_;                   // by net: a register's value as the step begins
  std::vector<bool> has_state_;  // by net: whether it has an initial value
  std::map<std::string_view, Memory> memories_;
  Bits levels_;                       // by trigger: whether it was active when last looked at
  const DesignCell* cell_ = nullptr;  // the one at hand
  bool is_free_ = false;
  std::vector<std::vector<Bit*>> freed_;
  Bits initial_state_;
};

}  // namespace

std::vector<Port> ports_of(const std::vector<const DesignWire*>& wires) {
  std::vector<Port> ports;
  ports.reserve(wires.size());
  for (const DesignWire* wire : wires) {
    ports.push_back(port_of(*wire, ""));
  }
  return ports;
}

Circuit run_steps(const Design& design, const Schedule& schedule, Logic::Mode mode,
                  const std::optional<std::size_t>& steps) {
  return Stepper(design, schedule, mode).run(steps);
}

FreeStep free_step(const Design& design, const Schedule& schedule) {
  return Stepper(design, schedule, Logic::Mode::keep).run_free();
}

}  // namespace relucc::verilog
