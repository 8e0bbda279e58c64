#pragma once

#include <array>
#include <span>
#include <vector>

#include "relucc/mapping/logic.hpp"

namespace relucc::mapping::words {

/// One bit of a choice between words. It is `kept` where the select is 0.
struct Choice {
  Literal select;
  Literal result;
  Literal kept;
  /// What it is where the select is 1, or `lost` if that is the XOR of `kept` and the addends.
  Literal other = lost;
  std::array<Literal, 2> addends{};

  [[nodiscard]] bool takes_digit() const { return other == lost; }
};

/// One place of an addition of two words. A subtraction or a comparison has one complemented.
struct Place {
  Literal x;
  Literal y;
  /// The majority of x, y and the carry of the place below.
  Literal carry;
};

struct Addition {
  Literal carry_in;
  std::vector<Place> places;
};

/// A step of a long division or a square root: x + y where the select is 1, and otherwise x.
struct Step {
  Literal select;
  Addition addition;
  std::vector<Literal> results;
};

/// The live choices, in groups of at least four that have one select and are of one kind. The
/// groups are in the order of their selects, and a select between given signals is not negated.
[[nodiscard]] std::vector<std::vector<Choice>> find_choices(const Logic& logic);

/// The runs of a group that takes digits, in which each carry is a majority gate on the one before.
[[nodiscard]] std::vector<Step> find_steps(const Graph& graph, std::span<const Choice> group);

}  // namespace relucc::mapping::words
