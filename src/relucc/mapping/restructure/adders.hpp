#pragma once

#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

/// The same logic with each XOR and majority of two or three signals as such, however it was spelt.
/// The carry of a half or full adder comes before its sum, which is then affine in earlier nodes.
[[nodiscard]] Logic expose_adders(const Logic& logic);

}  // namespace relucc::mapping
