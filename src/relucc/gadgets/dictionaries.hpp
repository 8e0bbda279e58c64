#pragma once

#include <optional>

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets {

/// The smallest construction that we know, or with `shallow` the one of fewest layers.
[[nodiscard]] Word lean_gate(Context& context, const Site& site);

/// The paper's construction. Empty for a gate that the paper does not build.
[[nodiscard]] std::optional<Word> paper_gate(Context& context, const Site& site);

}  // namespace relucc::gadgets
