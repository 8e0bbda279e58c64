#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/runtime/planes/plane_program.hpp"

namespace relucc {

/// Twice the number of a plane, plus 1 if it is inverted.
using Digit = std::uint32_t;

inline constexpr Digit zero_digit = 0;
inline constexpr Digit one_digit = 1;

/// Full adders, before they have slots. Plane 0 is zero, the inputs follow, and then each adder's
/// sum and carry.
class AdderGraph {
 public:
  struct Result {
    Digit sum;
    Digit carry;
  };

  explicit AdderGraph(std::size_t inputs);

  [[nodiscard]] static Digit input(std::size_t column) {
    return static_cast<Digit>(2 * (column + 1));
  }
  [[nodiscard]] std::size_t size() const { return adders_.size(); }
  /// Takes no new adder if two of the digits share a plane, or if a recent one has done the work.
  [[nodiscard]] Result add(Digit a, Digit b, Digit c);
  /// The adders that these digits depend on, with each slot reused once its plane is dead.
  [[nodiscard]] PlaneProgram program(std::span<const Digit> outputs) const;

 private:
  /// Only the last may be inverted.
  using Operands = std::array<Digit, 3>;

  [[nodiscard]] std::size_t sum_plane(std::size_t adder) const { return 1 + inputs_ + 2 * adder; }
  [[nodiscard]] std::size_t find_or_append(const Operands& operands);
  [[nodiscard]] std::vector<std::uint32_t> count_readers(std::span<const Digit> outputs) const;

  std::size_t inputs_;
  std::vector<Operands> adders_;
  std::vector<std::uint32_t> recent_;  // by hash: the last adder that had it
};

}  // namespace relucc
