#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "relucc/circuit/circuit.hpp"
#include "relucc/network/network.hpp"

namespace relucc::testing {

/// From "add bits<8> 2", the circuit that adds two inputs of that type, x0 and x1, to give y.
[[nodiscard]] Circuit gate_on_inputs(std::string_view words);

/// Only what the four required tensors and the ports hold.
[[nodiscard]] Network stripped(const Network& network);

/// A network, and the circuit that it is to be compared with.
struct Pair {
  Network network;
  Circuit source;
};

enum class Mutation : std::uint8_t {
  weight,
  bias,
  entry_source,
  claim,
  hint,
  /// A step changes and the rows follow it, so that the hints explain the wrong weights.
  step_and_rows,
  gate,
  /// The file's copy of the source changes with the source, so that only the labels are false.
  gate_and_copy,
};

inline constexpr std::array<std::string_view, 8> mutation_names{
    "weight", "bias", "entry's source", "claim", "hint", "step and rows", "gate", "gate and copy"};

/// Makes one seeded change, which may be harmless. False if there was nothing of the kind to
/// change. Weights move by small dyadic amounts, so that float64 still evaluates a small network
/// exactly.
[[nodiscard]] bool mutate(Pair& pair, Mutation mutation, std::uint64_t seed);

/// The network in which a step is always `value`. The rows follow, so the hints explain them.
[[nodiscard]] Network with_stuck_step(Network network, std::uint32_t step, double value);

}  // namespace relucc::testing
