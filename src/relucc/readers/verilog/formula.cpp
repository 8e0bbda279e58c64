#include "relucc/readers/verilog/formula.hpp"

#include <cadical.hpp>

#include "relucc/core/error.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"

namespace relucc::verilog {

Bit Formula::add(Bit a, Bit b) {
  report_turn("checking for x values", nodes_.size(), 0);
  if (nodes_.size() > limits::gates) {
    throw InputError("the design is too large to be checked for x values");
  }
  nodes_.push_back({a, b});
  return Bit::of(nodes_.size() - 1);
}

FormulaSolver::FormulaSolver(const Formula& formula)
    : formula_(formula), solver_(std::make_unique<CaDiCaL::Solver>()) {
  solver_->set("quiet", 1);
}

FormulaSolver::~FormulaSolver() = default;

void FormulaSolver::require(Bit bit) {
  encode(bit);
  clause({bit});
}

std::optional<bool> FormulaSolver::can_hold(Bit bit, int conflicts) {
  constexpr int between_reports = 5000;
  const int assumed = encode(bit);
  for (int spent = 0; spent < conflicts; spent += between_reports) {
    report_progress("checking for x values", 0, 0);
    solver_->assume(assumed);
    solver_->limit("conflicts", between_reports);
    if (const int answer = solver_->solve(); answer != 0) {
      return answer == 10;
    }
  }
  return std::nullopt;
}

std::optional<bool> FormulaSolver::value(Bit bit) {
  if (is_constant(bit)) {
    return bit == high;
  }
  if (bit.signal() >= numbers_.size() || numbers_[bit.signal()] == 0) {
    return std::nullopt;
  }
  return (solver_->val(numbers_[bit.signal()]) > 0) != bit.negated();
}

int FormulaSolver::number(Bit bit) {
  numbers_.resize(formula_.size());
  int& found = numbers_[bit.signal()];
  if (found == 0) {
    found = ++variables_;
    waiting_.push_back(bit.signal());
  }
  return bit.negated() ? -found : found;
}

void FormulaSolver::clause(std::initializer_list<Bit> bits) {
  for (const Bit bit : bits) {
    solver_->add(number(bit));
  }
  solver_->add(0);
}

int FormulaSolver::encode(Bit root) {
  for (number(root); !waiting_.empty();) {
    const Bit node = Bit::of(waiting_.back());
    waiting_.pop_back();
    const auto [a, b] = formula_.operands(node.signal());
    if (node == low) {
      clause({high});
    } else if (a != low) {
      clause({node ^ true, a});
      clause({node ^ true, b});
      clause({node, a ^ true, b ^ true});
    }
  }
  return number(root);
}

}  // namespace relucc::verilog
