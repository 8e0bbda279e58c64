#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "relucc/circuit/builder.hpp"

namespace relucc {

/// The whole numbers from 0 to `most`.
[[nodiscard]] Type count_type(std::size_t most);
/// Adds the inputs name_0, name_1, and so on.
[[nodiscard]] std::vector<Wire> add_inputs(CircuitBuilder& builder, std::string_view name,
                                           std::size_t count, const Type& type);
void add_outputs(CircuitBuilder& builder, std::string_view name, std::span<const Wire> wires);
/// The single bits of a word, or of a whole number that is never negative, lowest first.
[[nodiscard]] std::vector<Wire> split_bits(CircuitBuilder& builder, Wire wire);
[[nodiscard]] Wire join_bits(CircuitBuilder& builder, const std::vector<Wire>& bits);

}  // namespace relucc
