#pragma once

#include <cstdint>
#include <optional>

#include "relucc/mapping/words/recover.hpp"
#include "verify/mutants.hpp"

namespace relucc::testing {

inline constexpr std::uint64_t kinds_of_falsehood = 26;

/// The network of a netlist's recovered circuit, after a seeded change to that circuit, to its
/// witness, or to both. Empty if no sum is recovered.
[[nodiscard]] std::optional<Pair> with_false_witness(const Circuit& source, std::uint64_t kind,
                                                     std::uint64_t seed,
                                                     mapping::Recovery recovery);

}  // namespace relucc::testing
