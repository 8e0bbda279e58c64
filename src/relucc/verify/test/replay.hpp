#pragma once

#include <optional>
#include <span>

#include "relucc/verify/verify.hpp"

namespace relucc::verification {

/// Evaluates one input in arithmetic that never rounds, by the plainest loop, and compares with the
/// interpreter and with any certificate. No fault is reported that this has not seen.
/// The description gives words unsigned, unless `with_signs` is set and their port is signed.
[[nodiscard]] std::optional<Counterexample> replay(const Network& network, const Circuit& source,
                                                   std::span<const double> inputs,
                                                   bool with_signs = false);

}  // namespace relucc::verification
