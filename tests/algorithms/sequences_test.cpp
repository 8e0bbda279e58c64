#include "relucc/algorithms/sequences.hpp"

#include <algorithm>

#include "algorithms/instances.hpp"

namespace relucc::testing {
namespace {

Columns best_subset(const Columns& inputs) {
  const std::size_t items = inputs.size() / 2;
  double best = 0;
  for (std::size_t subset = 0; subset >> items == 0; ++subset) {
    double weight = 0;
    double value = 0;
    for (std::size_t item = 0; item < items; ++item) {
      const auto taken = static_cast<double>((subset >> item) & 1U);
      weight += taken * inputs[item];
      value += taken * inputs[items + item];
    }
    best = weight <= inputs.back() ? std::max(best, value) : best;
  }
  return {best};
}

TEST(Knapsack, AgreesWithEverySubset) {
  for (const KnapsackOptions& options :
       {KnapsackOptions{1, 1, 1}, {2, 3, 2}, {4, 16, 50}, {7, 25, 99, 9}, {3, 5, 7, 40}}) {
    EXPECT_TRUE(solves(knapsack(options), best_subset, 200));
  }
}

double fewest_edits(std::span<const double> a, std::span<const double> b) {
  if (a.empty() || b.empty()) {
    return static_cast<double>(a.size() + b.size());
  }
  return std::min({fewest_edits(a.subspan(1), b) + 1, fewest_edits(a, b.subspan(1)) + 1,
                   fewest_edits(a.subspan(1), b.subspan(1)) + (a[0] == b[0] ? 0 : 1)});
}

TEST(EditDistance, AgreesWithItsDefinition) {
  for (const EditDistanceOptions& options :
       {EditDistanceOptions{1, 1, 2}, {5, {}, 3}, {3, 6, 256}, {5, 4, 2, true}, {1, 3, 4, true}}) {
    const auto solver = [&](const Columns& inputs) {
      const auto middle = inputs.begin() + static_cast<std::ptrdiff_t>(options.length);
      Columns a(inputs.begin(), middle);
      Columns b(middle, inputs.end());
      std::erase(a, static_cast<double>(options.alphabet));
      std::erase(b, static_cast<double>(options.alphabet));
      return Columns{fewest_edits(a, b)};
    };
    EXPECT_TRUE(solves(edit_distance(options), solver, 100));
  }
}

Columns sorted_copy(Columns values) {
  std::ranges::sort(values);
  return values;
}

// A sorting network that sorts all zeros and ones sorts anything.
TEST(Sorting, SortsEveryRowOfZerosAndOnes) {
  for (std::size_t count = 1; count <= 11; ++count) {
    EXPECT_TRUE(solves(sorting(count, Type::num(0, 1)), sorted_copy, 2048));
  }
}

TEST(Sorting, SortsNumbersWithOneNeuronAComparator) {
  EXPECT_TRUE(solves(sorting(37, Type::num(-8, 8, 3)), sorted_copy));
  EXPECT_TRUE(solves(sorting(6, Type::fixed(3)), sorted_copy));
  EXPECT_EQ(count(compile(sorting(4, Type::num(0, 99)))).neurons, 5U);
}

TEST(SequenceOptions, AreChecked) {
  EXPECT_THAT(error_of([] { (void)knapsack({1000, 1'000'000, 9}); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([] { (void)knapsack({2, SIZE_MAX, 9}); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([] { (void)knapsack({0, 5, 9}); }), HasSubstr("at least 1"));
  EXPECT_THAT(error_of([] { (void)edit_distance({100'000}); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([] { (void)edit_distance({3, 3, 1}); }), HasSubstr("2 symbols"));
  EXPECT_THAT(error_of([] { (void)sorting(SIZE_MAX, Type::bit()); }), HasSubstr("too large"));
}

}  // namespace
}  // namespace relucc::testing
