#include "relucc/mapping/cover/recipes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "relucc/mapping/cover/cubes.hpp"

namespace relucc::mapping {
namespace {

int recipe_value(const Recipe& recipe, unsigned point) {
  std::array<int, 8> values{};
  for (unsigned input = 0; input < 4; ++input) {
    values[input] = static_cast<int>((point >> input) & 1U);
  }
  values[Recipe::bias] = 1;
  for (std::size_t row = 0;; ++row) {
    int total = 0;
    for (std::size_t place = 0; place < values.size(); ++place) {
      total += recipe.rows[row][place] * values[place];
    }
    if (row == recipe.neurons) {
      return total;
    }
    values[Recipe::first_neuron + row] = std::max(total, 0);
  }
}

unsigned wired_truth(const Wiring& wiring) {
  const unsigned own = recipes()[wiring.recipe].truth;
  const std::uint8_t* source = wiring.source.data();
  unsigned truth = 0;
  for (unsigned point = 0; point < 16; ++point) {
    unsigned seen = wiring.flips & 15U;
    for (unsigned input = 0; input < 4; ++input) {
      seen ^= ((point >> source[input]) & 1U) << input;
    }
    truth |= (((own >> seen) ^ (wiring.flips >> 4U)) & 1U) << point;
  }
  return truth;
}

TEST(Recipes, EachGivesItsTruthTable) {
  for (const Recipe& recipe : recipes()) {
    for (unsigned point = 0; point < 16; ++point) {
      ASSERT_EQ(recipe_value(recipe, point), (recipe.truth >> point) & 1) << recipe.truth;
    }
  }
}

TEST(Recipes, EveryWiringGivesItsFunctionAndEveryFunctionHasOne) {
  for (const bool flat : {false, true}) {
    for (unsigned truth = 0; truth < 1U << 16U; ++truth) {
      const std::span<const Wiring> all = wirings(truth, flat);
      ASSERT_FALSE(all.empty()) << truth;
      for (const Wiring& wiring : all) {
        ASSERT_EQ(wired_truth(wiring), truth);
      }
      ASSERT_EQ(recipe_price(truth, flat).neurons, recipes()[all[0].recipe].neurons);
      ASSERT_LE(recipe_price(truth, flat).layers, flat ? 1 : 2);
    }
  }
}

TEST(Recipes, TheClassesTakeAsFewNeuronsAsKnown) {
  std::array<int, 4> flat{};
  std::array<int, 4> cascaded{};
  for (const Recipe& recipe : recipes()) {
    if (recipe.is_flat()) {
      ++flat.at(recipe.neurons);
      ++cascaded.at(recipe_price(recipe.truth, false).neurons);
    }
  }
  EXPECT_EQ(flat, (std::array{2, 9, 141, 70}));
  EXPECT_EQ(cascaded, (std::array{2, 9, 206, 5}));
}

TEST(CubeSums, AddUpToTheFunctionAtTheirPrice) {
  std::mt19937_64 random(1);  // NOLINT(*-msc51-cpp): tests are seeded
  CubeSums sums;
  for (int turn = 0; turn < 300; ++turn) {
    Truth truth = random();
    for (int thinning = 0; thinning < turn % 4; ++thinning) {
      truth &= random();
    }
    const std::vector<Cube> cubes = sums.cubes(truth);
    for (unsigned point = 0; point < 64; ++point) {
      int total = 0;
      for (const Cube& cube : cubes) {
        total += (point & cube.ones) == cube.ones && (point & cube.zeros) == 0 ? cube.sign : 0;
      }
      ASSERT_EQ(total, (truth >> point) & 1U) << truth;
    }
    ASSERT_LE(std::ranges::count_if(
                  cubes, [](const Cube& cube) { return count_ones(cube.ones | cube.zeros) > 1; }),
              sums.price(truth).neurons);
  }
}

}  // namespace
}  // namespace relucc::mapping
