#include "relucc/readers/verilog/unroll.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "relucc/core/progress.hpp"
#include "relucc/readers/ports.hpp"
#include "relucc/readers/verilog/memory.hpp"
#include "relucc/readers/verilog/operators.hpp"
#include "relucc/readers/verilog/schedule.hpp"
#include "relucc/readers/verilog/unknowns.hpp"

namespace relucc::verilog {
namespace {

/// "core/alu", for the cell "$flatten\core.\alu.$add$...".
std::string instance_path(std::string_view id) {
  constexpr std::string_view prefix = "$flatten\\";
  std::string path;
  if (id.starts_with(prefix)) {
    path = id.substr(prefix.size(), id.find(".$") - prefix.size());
    std::erase(path, '\\');
    std::ranges::replace(path, '.', '/');
  }
  return path;
}

/// Works out one step after another, as a simulator would, with gates for values.
class Stepper {
 public:
  Stepper(const Design& design, const Schedule& schedule, bool drop_unknowns)
      : design_(design),
        schedule_(schedule),
        logic_(drop_unknowns),
        values_(design.net_count, low),
        state_(design.net_count, low),
        has_state_(design.net_count) {
    values_[net_one] = high;
    for (const DesignCell& cell : design.cells) {
      scopes_.push_back(instance_path(cell.id));
    }
    for (const DesignWire& wire : design.wires) {
      for (std::size_t k = 0; k < std::min(wire.width, wire.initial.size()); ++k) {
        const Net root = root_net(design, schedule, static_cast<Net>(wire.first + k));
        state_[root] = Bit::constant(wire.initial[k] == net_one);
        has_state_[root] = wire.initial[k] != net_unknown;
      }
    }
  }

  Circuit run(const std::optional<std::size_t>& steps) {
    for (std::size_t step = 0; step < steps.value_or(1); ++step) {
      report_progress("unrolling", step, steps.value_or(1));
      const std::string suffix = step_suffix(steps, step);
      const bool is_last = step + 1 == steps.value_or(1);
      logic_.enter_scope("");
      for (const DesignWire* port : schedule_.inputs) {
        std::ranges::copy(
            logic_.input(fmt::format("{}{}", port->id.substr(1), suffix), port->width),
            values_.begin() + port->first);
      }
      for (std::size_t k = 0; k < (is_last ? schedule_.output_nets : schedule_.order.size()); ++k) {
        evaluate(schedule_.order[k]);
      }
      logic_.enter_scope("");
      for (const DesignWire* port : schedule_.outputs) {
        logic_.output(fmt::format("{}{}", port->id.substr(1), suffix), word(port->nets()));
      }
      name_wires(suffix);
      if (!is_last) {
        clock_edge();
      }
    }
    return std::move(logic_).finish();
  }

  [[nodiscard]] const std::vector<Unknown>& unknowns() const { return logic_.unknowns(); }

 private:
  Bit bit(Net net) {
    return net == net_unknown ? logic_.unknown(source_, "an x or z value") : values_[net];
  }

  Bits word(std::span<const Net> nets) {
    Bits bits;
    bits.reserve(nets.size());
    for (const Net net : nets) {
      bits.push_back(bit(net));
    }
    return bits;
  }

  /// An unknown bit, whose cause names a net.
  Bit unknown(Net net, std::string_view source, std::string_view before, std::string_view after) {
    std::string& cause = causes_[net];
    if (cause.empty()) {
      cause = fmt::format("{}{}{}", before, design_.describe(net), after);
    }
    return logic_.unknown(source, cause);
  }

  /// Whether a control, such as "ARST", is at its active level.
  Bit active(const DesignCell& cell, const std::string& control, std::size_t k = 0) {
    return bit(cell.bit(control, k)) ^ !cell.flag(control + "_POLARITY");
  }

  /// A register's value, or its next one, once asynchronous controls have had their say.
  Bit overridden(Net net, Bit value) {
    const auto [id, k] = schedule_.drivers[net];
    const DesignCell& cell = design_.cells[id];
    if (cell.type == "$adff") {
      return logic_.mux(active(cell, "ARST"), value, bit(cell.bit("ARST_VALUE", k)));
    }
    if (cell.type == "$aldff") {
      const bool holds = root_net(design_, schedule_, cell.bit("AD", k)) == net;
      return logic_.mux(active(cell, "ALOAD"), value, holds ? state_[net] : bit(cell.bit("AD", k)));
    }
    if (cell.type == "$dffsr") {
      return logic_.all(
          {active(cell, "CLR", k) ^ true, logic_.any({active(cell, "SET", k), value})});
    }
    return value;
  }

  Bit bitwise(const DesignCell& cell, std::size_t k) {
    const Bits pair{bit(operand_net(cell, "A", k)), bit(operand_net(cell, "B", k))};
    if (cell.type == "$and" || cell.type == "$or") {
      return cell.type == "$and" ? logic_.all(pair) : logic_.any(pair);
    }
    return logic_.odd(pair) ^ (cell.type == "$xnor");
  }

  // Yosys has shown the cases to be exclusive, unless an attribute merely said so. Then the first
  // in the source wins, as in simulation, and that is the last here.
  Bit select(const DesignCell& cell, std::size_t k) {
    const Bits choices = word(cell["S"]);
    Bit chained = bit(cell.bit("A", k));
    Bits terms;
    for (std::size_t j = 0; j < choices.size(); ++j) {
      const Bit value = bit(cell.bit("B", (j * cell["Y"].size()) + k));
      if (cell.parallel_case) {
        chained = logic_.mux(choices[j], chained, value);
      } else {
        terms.push_back(logic_.all({choices[j], value}));
      }
    }
    if (!cell.parallel_case) {
      terms.push_back(logic_.all({logic_.any(choices) ^ true, chained}));
    }
    return cell.parallel_case ? chained : logic_.any(terms);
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
        const Bits operands{active(cell, "EN"),
                            unknown(net, cell.source, "the latch that holds ",
                                    " where a combinational block does not assign it"),
                            bit(cell.bit("D", k))};
        return logic_.mux(operands[0], operands[1], operands[2]);
      }
      case Role::flip_flop:
        return overridden(net, state_[net]);
      default:
        return bit(operand_net(cell, "A", k)) ^ (role == Role::invert);
    }
  }

  void evaluate(Net net) {
    const auto [id, k] = schedule_.drivers[net];
    if (id == Schedule::no_cell) {
      const DesignWire& wire = design_.wire_of(net);
      if (net == schedule_.clock) {
        values_[net] =
            unknown(net, wire.source, "the clock ", ", which has no value within a step");
      } else if (wire.direction != Direction::input) {
        values_[net] =
            has_state_[net] ? state_[net] : unknown(net, wire.source, "", ", which is undriven");
      }
      return;
    }
    const DesignCell& cell = design_.cells[id];
    const Role role = schedule_.roles[id];
    source_ = cell.source;
    if (role != Role::copy) {
      logic_.enter_scope(scopes_[id]);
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
                            ? memory(cell).read(logic_, a, source_)
                            : apply_operator(logic_, cell, a, operand("B"), width);
    for (std::size_t j = 0; j < width; ++j) {
      if (const Net driven = result_nets(cell)[j]; driven >= first_wire_net) {
        values_[driven] = result[j];
      }
    }
  }

  void clock_edge() {
    for (const Net net : schedule_.registers) {
      const auto [id, k] = schedule_.drivers[net];
      source_ = design_.cells[id].source;
      logic_.enter_scope(scopes_[id]);
      state_[net] = overridden(net, bit(design_.cells[id].bit("D", k)));
    }
    for (const auto& [id, ports] : schedule_.memories) {
      for (const DesignCell* writer : ports.writers) {
        source_ = writer->source;
        logic_.enter_scope(instance_path(writer->id));
        const std::array fields{word((*writer)["ADDR"]), word((*writer)["DATA"]),
                                word((*writer)["EN"])};
        memory(*writer).write(logic_, fields[0], fields[1], fields[2]);
      }
    }
  }

  /// Gives gates the names of the user's wires. "\core.sum" is `sum` in the scope "core".
  void name_wires(const std::string& suffix) {
    for (const DesignWire& wire : design_.wires) {
      if (!wire.id.starts_with('\\') || wire.width == 0) {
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
  std::vector<std::string> scopes_;  // by cell
  std::map<Net, std::string> causes_;
  std::string_view source_;  // of the cell at hand
};

}  // namespace

Circuit unroll(const Design& design, const std::optional<std::size_t>& steps) {
  const Schedule schedule = make_schedule(design);
  if (schedule.state_source && !steps) {
    fail_at(*schedule.state_source, needs_steps("it has registers"));
  }
  const auto columns = [](const std::vector<const DesignWire*>& ports) {
    return std::accumulate(
        ports.begin(), ports.end(), std::size_t{0},
        [](std::size_t sum, const DesignWire* port) { return sum + port->width; });
  };
  // A write port has a multiplexer for every bit of its memory.
  std::size_t gates = schedule.order.size();
  for (const auto& [id, ports] : schedule.memories) {
    gates += ports.writers.size() * design.memories.at(id).size * design.memories.at(id).width;
  }
  check_unrolling("", steps.value_or(1),
                  {gates, 0, std::max(columns(schedule.inputs), columns(schedule.outputs))});
  Stepper stepper(design, schedule, false);
  Circuit circuit = stepper.run(steps);
  if (stepper.unknowns().empty()) {
    return circuit;
  }
  // Once no unknown bit can be seen, any value will do for it.
  require_known_outputs(circuit, stepper.unknowns(), schedule.state_source.has_value());
  return Stepper(design, schedule, true).run(steps);
}

}  // namespace relucc::verilog
