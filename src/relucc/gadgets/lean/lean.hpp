#pragma once

#include "relucc/gadgets/context.hpp"

/// The two halves of the lean dictionary, by the type of a gate's operands.
namespace relucc::gadgets {

[[nodiscard]] Word lean_word_gate(Context& context, const Site& site);
[[nodiscard]] Word lean_number_gate(Context& context, const Site& site);

}  // namespace relucc::gadgets
