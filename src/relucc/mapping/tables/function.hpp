#pragma once

#include <compare>
#include <cstddef>
#include <span>
#include <vector>

#include "relucc/logic/truth.hpp"

namespace relucc::mapping {

/// A Boolean function of any number of inputs, as a truth table. The first six inputs vary within a
/// word. Of the others, only those that it depends on take room, so each function has one spelling.
class Function {
 public:
  explicit Function(Truth truth) : words_{truth} {}
  /// One column of a table that has `columns` of them, and a row for each point.
  Function(std::span<const double> table, std::size_t column, std::size_t columns);

  /// Where input i is bit i of the point.
  [[nodiscard]] bool at(std::size_t point) const;
  [[nodiscard]] bool is_constant() const {
    return *this == Function(0) || *this == Function(always);
  }
  /// The inputs that it depends on, ascending.
  [[nodiscard]] std::vector<unsigned> support() const;
  [[nodiscard]] Function cofactor(unsigned input, bool value) const;
  /// The share of the points at which the input matters.
  [[nodiscard]] double influence(unsigned input) const;

  [[nodiscard]] Function operator^(bool invert) const;
  friend auto operator<=>(const Function&, const Function&) = default;

 private:
  /// How many words apart are the points that differ only in a later input; 0 if it takes no room.
  [[nodiscard]] std::size_t stride(unsigned input) const;
  void fix(unsigned input, bool value);
  void drop_idle_inputs();

  std::vector<unsigned> later_inputs_;
  std::vector<Truth> words_;
};

}  // namespace relucc::mapping
