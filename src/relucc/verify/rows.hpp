#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "relucc/verify/bounds/analysis.hpp"

namespace relucc::verification {

/// The steps of the network's record, if it has any and they make a program on its inputs.
[[nodiscard]] std::optional<Program> hinted_program(const Network& network);
/// Whether a hint names one of so many steps, or none, with finite numbers.
[[nodiscard]] bool is_well_formed(const Reading& reading, std::size_t steps);
/// A program with the network's inputs and no other step.
[[nodiscard]] Program bare_program(const Network& network);

/// What the weights compute, in terms of the steps of an analysis.
struct RowReadings {
  std::vector<Reading> outputs;
  /// Each is true on just those inputs that break a claim of the certificate not yet proved.
  Bits broken_claims;
  /// Rows that no hint explained, and that became steps of their own.
  std::size_t unexplained = 0;
};

/// Ties the weights to the analysis, all of whose steps have been examined. A row that is the same
/// linear form as its hint takes the hint's place; any other is appended as a step.
[[nodiscard]] RowReadings read_rows(const Network& network, Analysis& analysis, bool hinted);

}  // namespace relucc::verification
