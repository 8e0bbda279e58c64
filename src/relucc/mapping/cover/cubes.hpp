#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "relucc/logic/truth.hpp"
#include "relucc/mapping/cover/recipes.hpp"

namespace relucc::mapping {

/// sign · (the AND of some inputs, and of the complements of others).
struct Cube {
  std::uint8_t ones = 0;
  std::uint8_t zeros = 0;
  std::int8_t sign = 1;
};

/// Writes functions of up to six inputs as short signed sums of cubes. Such a sum takes one layer,
/// and a neuron for each cube of two or more inputs.
class CubeSums {
 public:
  [[nodiscard]] Price price(Truth truth);
  [[nodiscard]] std::vector<Cube> cubes(Truth truth);

 private:
  /// How to sum a function under a guard, which makes a neuron of every cube.
  struct Plan {
    std::uint8_t cubes = 0;
    std::uint8_t input = 0;   // to split on
    bool complement = false;  // first, taking the result from the guard
    std::uint16_t literals = 0;
  };
  /// The first split, whose guards are single inputs and so free.
  struct Opening {
    Price price;
    std::uint8_t input = 0;
  };

  Plan plan(Truth truth);
  Plan split(Truth truth);
  Opening opening(Truth truth);
  void expand(Truth truth, Cube guard, std::vector<Cube>& cubes);

  std::unordered_map<Truth, Plan> plans_;
  std::unordered_map<Truth, Opening> openings_;
};

}  // namespace relucc::mapping
