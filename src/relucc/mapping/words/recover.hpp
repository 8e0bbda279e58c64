#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "relucc/circuit/witness.hpp"
#include "relucc/core/number_format.hpp"
#include "relucc/network/record.hpp"

namespace relucc::mapping {

/// A circuit with the function of a netlist, in which trees of adders have become arithmetic.
struct RecoveredWords {
  Circuit circuit;
  Witness witness;
  /// Each bit of the source that it still has, by gate and then column.
  std::vector<Witness::Match> survivors;
  /// For each of its gates, the gate of the source that it was made for.
  std::vector<std::uint32_t> origins;
  /// About how many neurons that saves.
  float saving = 0;
  /// Whether `Recovery::sums` would give another circuit.
  bool has_choices = false;

  /// Makes the record of a network of `circuit` speak of the source, and keeps what it said before
  /// for the prover.
  void relabel(Record& record) const;
};

/// What to recover, and how to write it.
enum class Recovery : std::uint8_t {
  /// Sums, each limb of which waits for the carry of the one below.
  sums,
  /// Subtractions, comparisons and choices as well. They save neurons, and may cost layers.
  sums_and_choices,
  /// Sums whose limbs are added up side by side, and then to each other.
  shallow_sums,
};

/// For a flat circuit. Empty unless it is on bits, and has arithmetic that is worth recovering.
[[nodiscard]] std::optional<RecoveredWords> recover_words(
    const Circuit& source, NumberFormat format, Recovery recovery = Recovery::sums_and_choices);

}  // namespace relucc::mapping
