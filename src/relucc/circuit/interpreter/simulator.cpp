#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/interpreter/meaning.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

constexpr std::uint64_t all_lanes = ~std::uint64_t{0};

std::uint64_t combine_lanes(GateKind kind, std::uint64_t a, std::uint64_t b) {
  switch (kind) {
    case GateKind::bit_and:
    case GateKind::nand:
      return a & b;
    case GateKind::bit_or:
    case GateKind::nor:
      return a | b;
    case GateKind::imply:
      return ~a | b;
    default:
      return a ^ b;
  }
}

// Bit k of the result is bit k + offset of the word: zeros below it, and `fill` above.
void move_lanes(std::span<const std::uint64_t> word, std::ptrdiff_t offset, std::uint64_t fill,
                std::span<std::uint64_t> result) {
  for (std::uint64_t& bit : result) {
    if (offset < 0) {
      bit = 0;
    } else {
      bit = offset < std::ssize(word) ? word[static_cast<std::size_t>(offset)] : fill;
    }
    ++offset;
  }
}

}  // namespace

Simulator::Simulator(const Circuit& circuit, std::size_t width)
    : circuit_(&circuit),
      width_(std::clamp<std::size_t>(width, 1, lanes)),
      starts_(circuit.size() + 1),
      callees_(circuit.subcircuits().size()) {
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    const Type& type = circuit.type(wire_at(gate));
    starts_[gate + 1] = starts_[gate] + (type.is_bits() ? type.columns() : width_);
  }
  words_.resize(starts_.back());
}

void Simulator::set(Wire wire, std::size_t lane, std::span<const double> columns) {
  const std::span<std::uint64_t> target = words(wire);
  if (!circuit_->type(wire).is_bits()) {
    target[lane] = std::bit_cast<std::uint64_t>(columns[0] + 0.0);
    return;
  }
  const std::uint64_t mask = std::uint64_t{1} << lane;
  for (std::size_t bit = 0; bit < target.size(); ++bit) {
    target[bit] = (target[bit] & ~mask) | (columns[bit] != 0 ? mask : 0);
  }
}

void Simulator::get(Wire wire, std::size_t lane, std::span<double> columns) {
  const std::span<const std::uint64_t> source = words(wire);
  if (!circuit_->type(wire).is_bits()) {
    columns[0] = std::bit_cast<double>(source[lane]);
    return;
  }
  for (std::size_t bit = 0; bit < source.size(); ++bit) {
    columns[bit] = static_cast<double>((source[bit] >> lane) & 1U);
  }
}

void Simulator::run(std::size_t used) {
  used = std::min(used, width_);
  for (std::size_t gate = 0; gate < circuit_->size(); ++gate) {
    const Wire wire = wire_at(gate);
    const GateKind kind = circuit_->kind(wire);
    report_turn("interpreting", gate, circuit_->size());
    if (kind == GateKind::call || kind == GateKind::result) {
      run_call(wire, used);
    } else if (kind == GateKind::forall || kind == GateKind::exists) {
      run_quantifier(wire, used);
    } else if (kind != GateKind::input && !run_sliced(wire)) {
      run_by_lane(wire, used);
    }
  }
}

bool Simulator::run_sliced(Wire wire) {
  const GateKind kind = circuit_->kind(wire);
  const std::span<const Wire> operands = circuit_->operands(wire);
  const std::span<std::uint64_t> result = words(wire);
  const auto distance = [&] {
    const std::span<const double> parameters = circuit_->parameters(wire);
    return parameters.empty() ? 1 : static_cast<std::ptrdiff_t>(parameters[0]);
  };
  switch (kind) {
    case GateKind::bit_not:
    case GateKind::bit_and:
    case GateKind::bit_or:
    case GateKind::bit_xor:
    case GateKind::nand:
    case GateKind::nor:
    case GateKind::imply:
    case GateKind::equal: {
      const bool inverts = kind == GateKind::bit_not || kind == GateKind::nand ||
                           kind == GateKind::nor || kind == GateKind::equal;
      for (std::size_t bit = 0; bit < result.size(); ++bit) {
        std::uint64_t total = words(operands[0])[bit];
        for (const Wire operand : operands.subspan(1)) {
          total = combine_lanes(kind, total, words(operand)[bit]);
        }
        result[bit] = inverts ? ~total : total;
      }
      return true;
    }
    case GateKind::mux:
      if (!circuit_->type(wire).is_bits()) {
        return false;
      }
      for (std::size_t bit = 0; bit < result.size(); ++bit) {
        const std::uint64_t select = words(operands[0])[0];
        result[bit] = (words(operands[1])[bit] & ~select) | (words(operands[2])[bit] & select);
      }
      return true;
    case GateKind::parity:
      result[0] = std::reduce(words(operands[0]).begin(), words(operands[0]).end(),
                              std::uint64_t{0}, std::bit_xor());
      return true;
    case GateKind::identity:
      std::ranges::copy(words(operands[0]), result.begin());
      return true;
    case GateKind::lshift:
      move_lanes(words(operands[0]), -distance(), 0, result);
      return true;
    case GateKind::rshift:
    case GateKind::slice:
      move_lanes(words(operands[0]), distance(), 0, result);
      return true;
    case GateKind::sign_extend:
      move_lanes(words(operands[0]), 0, words(operands[0]).back(), result);
      return true;
    case GateKind::concat: {
      auto next = result.begin();
      for (const Wire operand : operands) {
        next = std::ranges::copy(words(operand), next).out;
      }
      return true;
    }
    default:
      return false;
  }
}

void Simulator::run_by_lane(Wire wire, std::size_t used) {
  const Gate gate = circuit_->gate(wire);
  std::size_t total = gate.type.columns();
  for (const Wire operand : gate.operands) {
    total += circuit_->type(operand).columns();
  }
  if (total > lanes) {
    report_progress("interpreting", index(wire), circuit_->size());
  }
  std::vector<double> columns(total);
  const std::span<double> result = std::span(columns).last(gate.type.columns());
  std::vector<Operand> operands(gate.operands.size());
  for (std::size_t lane = 0; lane < used; ++lane) {
    std::span<double> rest = columns;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Type& type = circuit_->type(gate.operands[k]);
      get(gate.operands[k], lane, rest);
      operands[k] = {type, rest.first(type.columns())};
      rest = rest.subspan(type.columns());
    }
    evaluate_gate(gate, operands, result);
    set(wire, lane, result);
  }
}

// The simulator of the gate's subcircuit, with the gate's operands in its last inputs.
Simulator& Simulator::enter(Wire wire) {
  const Circuit& body = *circuit_->callee(wire).circuit;
  std::unique_ptr<Simulator>& inner =
      callees_[static_cast<std::size_t>(circuit_->parameters(wire)[0])];
  if (!inner) {
    inner = std::make_unique<Simulator>(body, width_);
  }
  const std::span<const Wire> operands = circuit_->operands(wire);
  const std::span<const Wire> inputs = std::span(body.input_wires()).last(operands.size());
  for (std::size_t k = 0; k < operands.size(); ++k) {
    std::ranges::copy(words(operands[k]), inner->words(inputs[k]).begin());
  }
  return *inner;
}

void Simulator::run_call(Wire wire, std::size_t used) {
  const bool is_result = circuit_->kind(wire) == GateKind::result;
  const Wire call = is_result ? circuit_->operands(wire)[0] : wire;
  const auto output = is_result ? static_cast<std::size_t>(circuit_->parameters(wire)[0]) : 0;
  // A result that follows its call, or another of its results, finds the callee as that left it.
  const Wire previous = wire_at(index(wire) - 1);
  const bool is_fresh =
      is_result && (previous == call || (circuit_->kind(previous) == GateKind::result &&
                                         circuit_->operands(previous)[0] == call));
  if (!is_fresh) {
    report_progress("interpreting", 0, 0);
    enter(call).run(used);
  }
  Simulator& inner = *callees_[static_cast<std::size_t>(circuit_->parameters(call)[0])];
  std::ranges::copy(inner.words(inner.circuit_->output_wires()[output]), words(wire).begin());
}

void Simulator::run_quantifier(Wire wire, std::size_t used) {
  Simulator& inner = enter(wire);
  const Wire variable = inner.circuit_->input_wires()[0];
  const Type& type = inner.circuit_->type(variable);
  if (type.value_count() > static_cast<double>(limits::gates)) {
    throw InputError(fmt::format("a quantifier over {} has too many values to try; the limit is {}",
                                 to_string(type), limits::gates));
  }
  const std::uint64_t wanted = circuit_->kind(wire) == GateKind::forall ? all_lanes : 0;
  // The lanes that have met neither a counterexample to forall nor a witness of exists.
  std::uint64_t open = used == lanes ? all_lanes : (std::uint64_t{1} << used) - 1;
  const auto count = static_cast<std::uint64_t>(type.value_count());
  for (std::uint64_t rank = 0; rank < count && open != 0; ++rank) {
    report_progress("interpreting", 0, 0);
    const std::vector<double> value = value_at_rank(type, rank);
    for (std::size_t lane = 0; lane < used; ++lane) {
      inner.set(variable, lane, value);
    }
    inner.run(used);
    open &= ~(inner.words(inner.circuit_->output_wires()[0])[0] ^ wanted);
  }
  words(wire)[0] = ~(open ^ wanted);
}

}  // namespace relucc
