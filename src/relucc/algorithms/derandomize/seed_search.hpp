#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <vector>

namespace relucc {

/// Which candidate seeds give a wrong answer: a row of bits for each kind of input.
struct Mistakes {
  std::size_t seeds = 0;
  std::vector<std::uint64_t> words;

  [[nodiscard]] std::size_t row_words() const { return (seeds + 63) / 64; }
  [[nodiscard]] std::size_t rows() const { return words.size() / row_words(); }
  [[nodiscard]] std::span<const std::uint64_t> row(std::size_t index) const {
    return std::span(words).subspan(index * row_words(), row_words());
  }
  [[nodiscard]] bool is_wrong(std::size_t index, std::size_t seed) const {
    return ((row(index)[seed / 64] >> (seed % 64)) & 1U) != 0;
  }
};

/// An odd number of seeds, as few as the search finds, of which fewer than half are wrong in every
/// row. `probability` is the least chance that a seed is right. Empty if `most` do not suffice.
[[nodiscard]] std::optional<std::vector<std::size_t>> find_majority(const Mistakes& mistakes,
                                                                    double probability,
                                                                    std::size_t most,
                                                                    std::mt19937_64& random);

}  // namespace relucc
