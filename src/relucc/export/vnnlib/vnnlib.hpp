#pragma once

#include <span>
#include <string>

#include "relucc/network/network.hpp"

namespace relucc {

/// Where a property is unsatisfiable, every point of the box misses one of its bounds by this much.
/// Where it is satisfiable, the witness meets both with this much to spare.
inline constexpr double verifier_margin = 0.125;

/// A float32 multilayer perceptron for a network from bits to one bit, f. On the real box [0, 1]^n
/// it gives Y_1 = Σ min(x, 3 - 3x), and Y_0 = f(x rounded) wherever Y_1 <= 1/4.
[[nodiscard]] Network guard_inputs(const Network& network);

/// The property "Y_0 >= 1/2 and Y_1 <= 1/8, somewhere in the box", which holds just if some bits
/// make f true. The ports' names go in comments.
[[nodiscard]] std::string vnnlib_property(std::span<const Port> inputs);

/// The same with "Y_0 >= 0", which a Miter makes true where a model is wrong.
[[nodiscard]] std::string miter_property(std::span<const Port> inputs);

/// Only letters, digits, '_' and '-', and never a '-' first: safe in a path, CSV and VNN-LIB.
[[nodiscard]] std::string plain_name(std::string_view name);

}  // namespace relucc
