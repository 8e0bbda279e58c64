#pragma once

#include "relucc/network/network.hpp"

namespace relucc {

/// The same function, depth and layout, with no pre-activation zero on any valid input. Where one
/// was zero, the gradient now passes. Needs a certificate and a record, and keeps them true; the
/// result may need a wider format. Throws InexactError if it needs more than float64.
[[nodiscard]] Network move_off_kinks(const Network& network);

}  // namespace relucc
