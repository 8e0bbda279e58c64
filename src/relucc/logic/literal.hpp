#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace relucc {

/// A signal or its negation, as in AIGER. Signal 0 is the constant 0.
class Literal {
 public:
  constexpr Literal() = default;
  [[nodiscard]] static constexpr Literal of(std::size_t signal, bool negated = false) {
    return Literal(static_cast<std::uint32_t>(2 * signal + (negated ? 1 : 0)));
  }
  [[nodiscard]] static constexpr Literal constant(bool value) { return of(0, value); }

  [[nodiscard]] constexpr std::uint32_t signal() const { return code_ / 2; }
  [[nodiscard]] constexpr bool negated() const { return code_ % 2 != 0; }
  [[nodiscard]] constexpr std::uint32_t code() const { return code_; }
  constexpr Literal operator^(bool negate) const { return Literal(code_ ^ (negate ? 1U : 0U)); }
  constexpr Literal operator!() const { return *this ^ true; }
  friend constexpr auto operator<=>(Literal, Literal) = default;

 private:
  constexpr explicit Literal(std::uint32_t code) : code_(code) {}
  std::uint32_t code_ = 0;
};

}  // namespace relucc
