#pragma once

#include <optional>
#include <span>

#include "relucc/circuit/circuit.hpp"
#include "relucc/readers/dimacs/dimacs.hpp"

namespace relucc {

/// A circuit with no quantifiers that gives the formula's value `o0`, from an input `i0`, `i1`, ...
/// for each of the `free` variables. Empty if a few seconds of search do not find one.
[[nodiscard]] std::optional<Circuit> eliminate_quantifiers(const DimacsFormula& formula,
                                                           std::span<const std::int32_t> free);

}  // namespace relucc
