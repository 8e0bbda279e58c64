#pragma once

#include <cstdint>

namespace relucc {

/// e^x and ln x on fixed<q>, both in steps of 2^-q: the true value, toward zero and saturated.
[[nodiscard]] std::int64_t fixed_exp(std::int64_t x, int q);
[[nodiscard]] std::int64_t fixed_log(std::int64_t x, int q);

}  // namespace relucc
