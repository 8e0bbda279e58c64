#pragma once

#include <span>
#include <vector>

#include "relucc/mapping/words/sums.hpp"

namespace relucc::mapping::words {

/// The words that trees of adders give, where synthesis may have merged or rewritten the adders.
/// It looks just ahead of these gates, and soon gives up unless it finds trees. A node is a
/// digit of at most one word. Adds a gate for each digit or carry that it has to put back.
[[nodiscard]] std::vector<Sum> peel_sums(Logic& logic, std::span<const Node> starts);

}  // namespace relucc::mapping::words
