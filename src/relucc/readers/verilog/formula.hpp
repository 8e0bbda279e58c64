#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "relucc/readers/verilog/logic.hpp"

namespace CaDiCaL {
class Solver;
}

namespace relucc::verilog {

/// An and-inverter graph that folds constants.
class Formula {
 public:
  Bit variable() { return add(low, low); }
  Bit both(Bit a, Bit b) {
    if (a == low || b == low || a == (b ^ true)) {
      return low;
    }
    return a == high || a == b ? b : b == high ? a : add(a, b);
  }
  Bit either(Bit a, Bit b) { return both(a ^ true, b ^ true) ^ true; }
  Bit choose(Bit s, Bit a, Bit b) { return a == b ? a : either(both(s ^ true, a), both(s, b)); }
  Bit differ(Bit a, Bit b) { return choose(a, b, b ^ true); }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  /// Those of a variable are constant.
  [[nodiscard]] const std::array<Bit, 2>& operands(std::size_t node) const { return nodes_[node]; }

 private:
  Bit add(Bit a, Bit b);

  std::vector<std::array<Bit, 2>> nodes_{{low, low}};
};

/// Hands a SAT solver only the cones of what it is asked about. The formula may grow meanwhile.
class FormulaSolver {
 public:
  explicit FormulaSolver(const Formula& formula);
  ~FormulaSolver();

  void require(Bit bit);
  /// Empty if the solver gives up after about so many conflicts.
  std::optional<bool> can_hold(Bit bit, int conflicts);
  /// After it found that something can hold. Empty for a bit on which that does not depend.
  std::optional<bool> value(Bit bit);

 private:
  int number(Bit bit);
  int encode(Bit root);
  void clause(std::initializer_list<Bit> bits);

  const Formula& formula_;
  std::vector<int> numbers_;
  std::vector<std::uint32_t> waiting_;
  int variables_ = 0;
  std::unique_ptr<CaDiCaL::Solver> solver_;
};

}  // namespace relucc::verilog
