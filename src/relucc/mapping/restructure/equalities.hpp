#pragma once

#include "relucc/mapping/logic.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// The same logic, with each AND of many XORs, which tests two words for equality, written as
/// a <= b and a >= b. Each of those is one threshold, where the XORs take a neuron each.
[[nodiscard]] Logic compare_words(const Logic& logic, const Settings& settings);

}  // namespace relucc::mapping
