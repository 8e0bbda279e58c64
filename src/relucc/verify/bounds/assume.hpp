#pragma once

#include <cstdint>

#include "relucc/verify/bounds/facts.hpp"
#include "relucc/verify/deadline.hpp"

// Splitting a proof into cases. Each of these narrows the facts to one case, and gives false if it
// finds that the case cannot arise.

namespace relucc::verification {

/// For a reading of an input.
[[nodiscard]] bool assume_between(Facts& facts, const Reading& input, double low, double high);
/// For a step that is 0 or 1.
[[nodiscard]] bool assume_bit(Facts& facts, std::uint32_t step, bool value);
/// Draws what follows for the steps from `first` up to `end`, such as the signs of their ReLUs.
[[nodiscard]] bool narrow_steps(Facts& facts, std::uint32_t first, std::uint32_t end);
/// The same for every step, looking through the ReLUs that have become linear.
[[nodiscard]] bool narrow_through_relus(Facts& facts, Deadline& deadline);

}  // namespace relucc::verification
