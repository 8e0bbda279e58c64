#pragma once

#include <optional>
#include <span>

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets::paper {

/// How the paper builds one gate.
struct Construction {
  /// An upper bound, known before anything is built.
  double neurons = 0;
  Word (*build)(Context&, const Site&) = nullptr;
};

/// Empty where the paper builds no such gate on operands of these types.
[[nodiscard]] std::optional<Construction> construction(const Gate& gate,
                                                       std::span<const Type> types);

}  // namespace relucc::gadgets::paper
