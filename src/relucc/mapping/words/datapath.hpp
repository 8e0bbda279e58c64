#pragma once

#include <cstddef>
#include <vector>

#include "relucc/core/number_format.hpp"
#include "relucc/mapping/words/choices.hpp"

namespace relucc::mapping::words {

/// A choice between two limbs.
struct Selection {
  Literal select;
  std::vector<Literal> results;
  std::vector<Literal> kept;
  /// What it takes where the select is 1. If this is empty, it takes the digits of the addition.
  std::vector<Literal> others;
  std::size_t addition = 0;
};

/// Subtractions, comparisons and choices, cut into limbs that can stay numbers from one to the
/// next.
struct Datapath {
  std::vector<Addition> additions;
  std::vector<Selection> selections;
  /// About how many neurons it spares the mapper.
  float saving = 0;
};

/// For logic whose carries have been straightened. The limbs are exact in the format.
[[nodiscard]] Datapath plan_datapath(const Logic& logic, NumberFormat format);

}  // namespace relucc::mapping::words
