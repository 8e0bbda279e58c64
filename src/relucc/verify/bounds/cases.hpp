#pragma once

#include <cstdint>
#include <vector>

#include "relucc/verify/bounds/facts.hpp"

namespace relucc::verification {

/// Tries to show that a form over steps is never positive where no condition is negative, by
/// splitting on the signs inside the gadget of `gate`. It suits numbers of any width, and gives up
/// after a few dozen cases.
[[nodiscard]] bool prove_by_cases(const Facts& facts, const Affine& form, std::uint32_t gate,
                                  std::vector<Affine> conditions = {});

}  // namespace relucc::verification
