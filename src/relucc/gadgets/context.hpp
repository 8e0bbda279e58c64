#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "relucc/gadgets/lower.hpp"

namespace relucc::gadgets {

using Bits = std::span<const Affine>;

/// What every gadget builds with.
struct Context {
  Draft& draft;
  LowerOptions options;
  /// Rows stay exact while their terms sum to under 2^precision grid steps.
  int precision;
  /// The decoders that tables have built, by their operands, for further outputs to share.
  std::map<std::vector<Wire>, std::vector<Word>> decoders = {};
  /// For each step, about how many terms its readers will see. Filled as it is asked for.
  std::vector<std::uint32_t> lengths = {};

  [[nodiscard]] double capacity() const { return power_of_two(precision) - 1; }
  [[nodiscard]] Range range(const Affine& form) const { return draft.range(form); }
  [[nodiscard]] Affine relu(const Affine& form) const { return draft.relu(form); }
  /// The form, claimed to be 0 or 1.
  [[nodiscard]] Affine bit(const Affine& form) const { return draft.claim(form, bit_range); }
  /// The form as a single term.
  [[nodiscard]] Affine single(const Affine& form) const { return draft.claim(form, range(form)); }
};

/// A gate to build, with its operands' types and columns.
struct Site {
  Gate gate;
  std::span<const Type> types;
  std::span<const Word> operands;

  /// The one column of an operand.
  [[nodiscard]] const Affine& number(std::size_t operand) const { return operands[operand][0]; }
  /// One column of every operand.
  [[nodiscard]] Word column(std::size_t column) const {
    Word forms;
    forms.reserve(operands.size());
    for (const Word& operand : operands) {
      forms.push_back(operand[column]);
    }
    return forms;
  }
};

[[nodiscard]] inline Word inverted(Bits bits) {
  Word result;
  result.reserve(bits.size());
  for (const Affine& bit : bits) {
    result.push_back(1 - bit);
  }
  return result;
}

}  // namespace relucc::gadgets
