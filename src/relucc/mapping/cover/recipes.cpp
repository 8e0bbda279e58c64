#include "relucc/mapping/cover/recipes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace relucc::mapping {
namespace {

constexpr std::size_t function_count = 1U << 16U;

constexpr auto recipe_table = std::to_array<Recipe>({
#include "relucc/mapping/cover/recipes.inc"
});

Price price_of(const Recipe& recipe) {
  std::array<std::size_t, 2> terms{};
  for (std::size_t row = 0; row <= recipe.neurons; ++row) {
    terms[row == recipe.neurons ? 1 : 0] += static_cast<std::size_t>(
        std::count_if(recipe.rows[row].begin(), recipe.rows[row].begin() + Recipe::bias,
                      [](std::int8_t weight) { return weight != 0; }));
  }
  const auto layers = static_cast<std::uint16_t>(recipe.is_flat() ? recipe.neurons > 0 : 2);
  return {recipe.neurons, layers, count_terms(terms[0], terms[1])};
}

/// Calls visit(function, wiring) for each way to wire a recipe up.
template <typename Visit>
void for_each_wiring(std::uint16_t recipe, Visit visit) {
  constexpr Truth repeat = 0x0001000100010001;
  Wiring wiring{recipe, {0, 1, 2, 3}, 0};
  do {
    // Sorting the sources by swaps moves each of the recipe's inputs to its place.
    Truth truth = recipe_table[recipe].truth * repeat;
    for (auto place = wiring.source; const unsigned input : {0, 1, 2}) {
      const auto holder = static_cast<unsigned>(std::ranges::find(place, input) - place.begin());
      truth = swap_inputs(truth, input, holder);
      std::swap(place[input], place[holder]);
    }
    wiring.flips = 0;
    for (unsigned turn = 1; turn <= 16; ++turn) {  // a Gray code
      visit(static_cast<std::uint16_t>(truth), wiring);
      visit(static_cast<std::uint16_t>(~truth),
            Wiring{recipe, wiring.source, static_cast<std::uint8_t>(wiring.flips | 16U)});
      const auto input = static_cast<unsigned>(std::countr_zero(turn | 8U));
      const unsigned source = wiring.source[input];
      truth = (cofactor(truth, source, false) & input_truth[source]) |
              (cofactor(truth, source, true) & ~input_truth[source]);
      wiring.flips ^= 1U << input;
    }
  } while (std::ranges::next_permutation(wiring.source).found);
}

/// The wirings of all flat recipes, or of all cascades, by function.
class WiringIndex {
 public:
  explicit WiringIndex(bool flat) {
    const auto for_all = [flat](auto visit) {
      for (std::size_t recipe = 0; recipe < recipe_table.size(); ++recipe) {
        if (recipe_table[recipe].is_flat() == flat) {
          for_each_wiring(static_cast<std::uint16_t>(recipe), visit);
        }
      }
    };
    for_all([&](std::uint16_t function, const Wiring&) { ++starts_[function]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    wirings_.resize(starts_.back());
    for_all([&](std::uint16_t function, const Wiring& wiring) {
      wirings_[--starts_[function]] = wiring;
      recipe_of_[function] = wiring.recipe;
    });
    std::ranges::transform(recipe_table, prices_.begin(), price_of);
  }

  [[nodiscard]] bool has(std::uint16_t function) const { return recipe_of_[function] != no_recipe; }
  [[nodiscard]] Price price(std::uint16_t function) const { return prices_[recipe_of_[function]]; }
  [[nodiscard]] std::span<const Wiring> of(std::uint16_t function) const {
    return std::span(wirings_).subspan(starts_[function],
                                       starts_[function + 1] - starts_[function]);
  }

 private:
  static constexpr std::uint16_t no_recipe = 0xffff;

  std::vector<std::uint32_t> starts_ = std::vector<std::uint32_t>(function_count + 1);
  std::vector<std::uint16_t> recipe_of_ = std::vector<std::uint16_t>(function_count, no_recipe);
  std::vector<Wiring> wirings_;
  std::array<Price, recipe_table.size()> prices_;
};

const WiringIndex& index_for(std::uint16_t function, bool flat) {
  static const std::array indexes{WiringIndex(false), WiringIndex(true)};
  return indexes[flat || !indexes[0].has(function) ? 1 : 0];
}

}  // namespace

std::span<const Recipe> recipes() { return recipe_table; }

std::span<const Wiring> wirings(Truth truth, bool flat) {
  const auto function = static_cast<std::uint16_t>(truth);
  return index_for(function, flat).of(function);
}

Price recipe_price(Truth truth, bool flat) {
  const auto function = static_cast<std::uint16_t>(truth);
  return index_for(function, flat).price(function);
}

}  // namespace relucc::mapping
