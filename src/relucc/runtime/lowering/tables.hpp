#pragma once

#include <optional>
#include <span>

#include "relucc/runtime/lowering/cases.hpp"

namespace relucc::planes {

/// The sum's value for each pattern of up to ten nodes, if its bits are many more and depend on no
/// others. A table in a network is such a sum, of a one-hot code.
[[nodiscard]] std::optional<Lookup> tabulate_behind(const Graph& graph, const Sum& sum,
                                                    const Numbers& numbers);

/// The lowest `count` binary digits of the table's value plus `shift`.
[[nodiscard]] std::vector<Literal> look_up(Graph& graph, const Lookup& lookup, Whole shift,
                                           std::size_t count);

}  // namespace relucc::planes
