#pragma once

#include <optional>
#include <span>

#include "relucc/runtime/lowering/cases.hpp"

namespace relucc::planes {

/// Some addends, and an equal sum of bits.
struct Rewrite {
  Sum longer;
  Sum shorter;
};

/// A logic cell's bit is a sum of its neurons and its inputs, but in a reader's row the weights of
/// those inputs may have merged with others. This takes the first addend of the group, which is a
/// number, with others on the same few bits, and writes them as one new bit and some of those.
/// Where there are several ways, it takes the one that cancels most of the group.
[[nodiscard]] std::optional<Rewrite> find_recipe(Graph& graph, std::span<const Addend> group,
                                                 const Numbers& numbers);

}  // namespace relucc::planes
