#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "relucc/runtime/native/registers.hpp"

namespace relucc::planes {

/// Runs an Assembly once. The pages of the code go with the last copy.
using MachineCode = std::function<void(std::uint8_t* planes, std::uint8_t* scratch)>;

/// Whether this processor has AVX-512, with `has_ternary`, or else AVX2.
[[nodiscard]] bool can_run(bool has_ternary);

/// For planes of 16 bytes, or of the widest vector. The code is written to pages that cannot be
/// executed, and those then become executable and read-only. Null if the system refuses that.
[[nodiscard]] MachineCode encode(const Assembly& assembly, bool has_ternary,
                                 std::size_t plane_bytes);

}  // namespace relucc::planes
