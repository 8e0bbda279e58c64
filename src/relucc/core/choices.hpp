#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace relucc {

/// Seeded choices that are the same with every standard library, as its distributions are not.
class SeededChoices {
 public:
  explicit SeededChoices(std::uint64_t seed) : engine_(seed) {}

  [[nodiscard]] std::uint64_t bits() { return engine_(); }
  /// From 0 to count - 1.
  [[nodiscard]] std::size_t below(std::size_t count) { return engine_() % count; }
  [[nodiscard]] bool chance(double share) {
    return static_cast<double>(engine_() >> 11U) * 0x1p-53 < share;
  }
  [[nodiscard]] double sign() { return chance(0.5) ? 1 : -1; }

  template <typename Element>
  [[nodiscard]] Element one_of(const std::vector<Element>& elements) {
    return elements[below(elements.size())];
  }
  template <typename Element>
  void shuffle(std::vector<Element>& elements) {
    for (std::size_t count = elements.size(); count > 1; --count) {
      std::swap(elements[count - 1], elements[below(count)]);
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace relucc
