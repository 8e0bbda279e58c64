#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "relucc/runtime/lowering/cases.hpp"
#include "relucc/runtime/lowering/identities.hpp"

namespace relucc::planes {

/// Makes the gates for what readers need of a sum, in the cheapest way that it knows. Unless said
/// otherwise, a sum here has only bits, or else has a table.
class SumGates {
 public:
  SumGates(Graph& graph, const Numbers& numbers, Identities& identities)
      : graph_(graph), numbers_(numbers), identities_(identities) {}

  /// For any sum: whether it depends on few enough nodes to list its values.
  [[nodiscard]] bool has_table(const Sum& sum) const;
  /// The values of the sum's ReLU, which is at most `high`. None if the sum has no table.
  [[nodiscard]] Lookup rectified_table(const Sum& sum, Whole high) const;
  /// Gives a table to a number that has few digits, however many addends. False if it has many.
  bool tabulate_digits(Number& number);

  /// For a sum that is 0 or 1.
  [[nodiscard]] Literal as_bit(const Sum& sum);
  [[nodiscard]] Literal reaches_one(const Sum& sum, Bounds claim);
  /// For a number, or a bit.
  [[nodiscard]] Literal is_positive(Literal value);
  /// For any sum: an equal one that has only bits.
  [[nodiscard]] Sum in_bits(const Sum& sum);

 private:
  /// Nothing for a sum that is small as it stands.
  [[nodiscard]] std::optional<Lookup> wide_table(const Sum& sum) const;
  /// sign_of(total) is as in Cases::build.
  [[nodiscard]] std::optional<Literal> by_cases(const Sum& sum, const auto& sign_of);
  [[nodiscard]] std::vector<Literal> low_digits(const Sum& sum, Whole shift, std::size_t count);
  /// The same where there are no more, so that later rows may read them in place of the sum.
  [[nodiscard]] std::vector<Literal> all_digits(const Sum& sum, Whole shift, std::size_t count);
  [[nodiscard]] Sum rectified_in_bits(const Number& number);

  Graph& graph_;
  const Numbers& numbers_;
  Identities& identities_;
  Window window_;
};

/// Whether the ReLU of this sum of bits is one word less another, with a bit to switch it off.
[[nodiscard]] bool is_switched_difference(const Sum& sum);

}  // namespace relucc::planes
