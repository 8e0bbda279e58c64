#include "relucc/readers/netlist/netlist.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/core/limits.hpp"

namespace relucc {

Literal Netlist::add_signal(std::string_view name) {
  if (drivers_.size() > limits::gates) {
    fail(0, fmt::format("the circuit has more than {} signals, which is the limit", limits::gates));
  }
  const Literal signal = Literal::of(drivers_.size());
  drivers_.push_back(undriven);
  if (!name.empty()) {
    set_name(signal, name);
  }
  return signal;
}

void Netlist::set_name(Literal signal, std::string_view name) {
  names_.resize(std::max<std::size_t>(names_.size(), signal.signal() + 1));
  names_[signal.signal()] = name;
}

void Netlist::drive(Literal signal, CellKind kind, std::span<const Literal> operands,
                    std::size_t line) {
  if (const std::uint32_t earlier = drivers_[signal.signal()]; earlier != undriven) {
    const std::size_t other = cells_[earlier].line;
    fail(std::max(line, other), fmt::format("{} is driven twice: line {} {}",
                                            describe(signal.signal()), std::min(line, other),
                                            cells_[earlier].kind == CellKind::input && other <= line
                                                ? "makes it an input"
                                                : "drives it already"));
  }
  if (operands_.size() + operands.size() > limits::operands) {
    fail(line, fmt::format("the gates have more than {} operands in all, which is the limit",
                           limits::operands));
  }
  drivers_[signal.signal()] = static_cast<std::uint32_t>(cells_.size());
  operands_.insert(operands_.end(), operands.begin(), operands.end());
  cells_.push_back({signal.signal(), static_cast<std::uint32_t>(operands_.size()),
                    static_cast<std::uint32_t>(line),
                    static_cast<std::uint32_t>(scopes_.size() - 1), kind});
}

Literal Netlist::add_cell(CellKind kind, std::span<const Literal> operands, std::size_t line) {
  const Literal signal = add_signal();
  drive(signal, kind, operands, line);
  return signal;
}

void Netlist::add_input(Literal signal, std::size_t line) {
  drive(signal, CellKind::input, {}, line);
  inputs.push_back({signal, line});
}

void Netlist::make_clock(Literal signal) {
  if (driver(signal.signal()) == undriven) {
    drive(signal, CellKind::clock, {}, 0);
  } else if (Cell& cell = cells_[driver(signal.signal())]; cell.kind == CellKind::input) {
    cell.kind = CellKind::clock;
  }
}

void Netlist::enter_scope(std::string scope) { scopes_.push_back(std::move(scope)); }

std::size_t Netlist::append(const Netlist& other) {
  const std::size_t offset = signal_count() - 1;
  for (std::size_t signal = 1; signal < other.signal_count(); ++signal) {
    add_signal(other.name(signal));
  }
  std::vector<Literal> moved;
  for (std::size_t k = 0; k < other.cells_.size(); ++k) {
    const Cell& cell = other.cells_[k];
    if (cell.kind == CellKind::input) {
      continue;
    }
    moved.clear();
    for (const Literal operand : other.operands(k)) {
      moved.push_back(operand.signal() == 0
                          ? operand
                          : Literal::of(operand.signal() + offset, operand.negated()));
    }
    drive(Literal::of(cell.signal + offset), cell.kind, moved, cell.line);
  }
  return offset;
}

void Netlist::reserve(std::size_t cells, std::size_t operands) {
  cells_.reserve(cells);
  drivers_.reserve(cells + 1);
  operands_.reserve(operands);
}

std::string Netlist::describe(std::size_t signal) const {
  return describe_numbered ? describe_numbered(signal) : "signal " + in_quotes(name(signal));
}

void Netlist::fail(std::size_t line, std::string_view message) const {
  throw InputError({file_, line}, message);
}

}  // namespace relucc
