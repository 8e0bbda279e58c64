#pragma once

#include <cstddef>

#include "relucc/network/assemble.hpp"

namespace relucc::mapping {

/// For a draft of logic cells.
[[nodiscard]] inline AssembleOptions few_copies(NumberFormat format) {
  return {.format = format, .neuron_cost = 64, .longest_form = 256};
}

/// Whether a network has far more non-zeros than is usual for logic of so many ANDs.
[[nodiscard]] bool is_dense(const Counts& counts, std::size_t ands);

/// For a draft whose copies cost no layers. Its network is no deeper than with `few_copies`, and
/// spends as many neurons on the copies that save the most non-zeros. It spends more only if it is
/// dense for logic of so many ANDs.
[[nodiscard]] Network assemble_sparsely(Draft draft, NumberFormat format, std::size_t ands);

}  // namespace relucc::mapping
