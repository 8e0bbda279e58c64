#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets for functions that are given by their values.
namespace relucc::gadgets {

/// The gate `table`.
[[nodiscard]] Word lean_table(Context& context, const Site& site);

/// values[k] where the whole number `rank` is k. The values are those of one column of `type`.
[[nodiscard]] Affine value_by_rank(Context& context, const Affine& rank,
                                   std::span<const double> values, const Type& type);

}  // namespace relucc::gadgets
