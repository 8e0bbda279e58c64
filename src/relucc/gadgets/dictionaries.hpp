#pragma once

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets {

/// The smallest construction that we know, or with `shallow` the one of fewest layers.
[[nodiscard]] Word lean_gate(Context& context, const Site& site);

/// The paper's construction if the options ask for it and there is one, and else the lean one.
[[nodiscard]] Word build_gate(Context& context, const Site& site);

}  // namespace relucc::gadgets
