#pragma once

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

/// The logic with the structure of a cover of it: each cell in use becomes gates again. Mapping
/// that afresh joins what resubstitution has brought together, and cuts it in new places.
[[nodiscard]] Logic unmap(const Logic& logic, const Cover& cover);

}  // namespace relucc::mapping
