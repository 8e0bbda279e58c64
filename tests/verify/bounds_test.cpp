// The arithmetic that every proof trusts, against whole numbers that count a tiny unit.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "relucc/verify/bounds/dyadic.hpp"
#include "relucc/verify/bounds/ranges.hpp"

namespace relucc::verification {
namespace {

using Doubles = std::numeric_limits<double>;

/// The unit is 2^-point, so that the product of any two doubles is whole.
constexpr int point = 2300;

Big power(int exponent) { return Big(1) << (point + exponent); }

/// An infinity lies beyond every product of doubles.
Big exact(double value) {
  int exponent = point;
  const double fraction =
      std::isinf(value) ? std::copysign(1, value) : std::frexp(value, &exponent);
  return power(exponent - 53) * static_cast<std::int64_t>(std::ldexp(fraction, 53));
}

Big times(double a, const Big& b) {
  const Big product = exact(a) * b;
  return (abs(product) >> point) * product.sign();
}

bool is_on_grid(const Big& value, int exponent) {
  return value == 0 || static_cast<int>(lsb(abs(value))) - point >= exponent;
}

bool holds(const Range& range, const Big& value) {
  return exact(range.low) <= value && value <= exact(range.high) &&
         is_on_grid(value, range.exponent);
}

/// Where sums and products round, overflow and underflow.
std::vector<double> edges() {
  std::vector<double> values;
  for (const double size : {0.0,           Doubles::denorm_min(),
                            0x3p-1074,     Doubles::min(),
                            0x1.8p-537,    0x1p-54,
                            0.1,           0.75,
                            1 - 0x1p-53,   1.0,
                            1 + 0x1p-52,   3.0,
                            0x1p27 + 1,    0x1p53 - 1,
                            0x1p53,        0x1p512,
                            0x1p970,       0x1p999,
                            0x1.8p1001,    0x1.fffffffffffffp1022,
                            Doubles::max()}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

/// Whether the bound is safe, and has at most `slack` doubles between it and the truth.
bool is_upper_bound(double bound, const Big& truth, int slack) {
  const bool is_safe = exact(bound) >= truth;
  for (int step = 0; step <= slack; ++step) {
    bound = std::nextafter(bound, -infinity);
  }
  return is_safe && exact(bound) < truth;
}

TEST(Rounding, SumsAndProductsErrOnTheSafeSideAndByLittle) {
  for (const double a : edges()) {
    EXPECT_EQ(sum_up(a, infinity), infinity);
    EXPECT_EQ(sum_down(-infinity, a), -infinity);
    EXPECT_EQ(product_up(a, std::copysign(infinity, a)), a == 0 ? 0 : infinity);
    for (const double b : edges()) {
      SCOPED_TRACE(fmt::format("{:a}, {:a}", a, b));
      const Big sum = exact(a) + exact(b);
      const Big product = times(a, exact(b));
      // At the largest double, the rounding error of a sum may itself overflow.
      const int sum_slack = std::max(std::abs(a), std::abs(b)) == Doubles::max() ? 1 : 0;
      const int slack = exact(a * b) == product ? 0 : 1;
      ASSERT_TRUE(is_upper_bound(sum_up(a, b), sum, sum_slack));
      ASSERT_TRUE(is_upper_bound(-sum_down(a, b), -sum, sum_slack));
      ASSERT_TRUE(is_upper_bound(product_up(a, b), product, slack));
      ASSERT_TRUE(is_upper_bound(-product_down(a, b), -product, slack));
    }
  }
  EXPECT_EQ(sum_up(infinity, -infinity), infinity);
  EXPECT_EQ(sum_down(infinity, -infinity), -infinity);
}

TEST(Rounding, FindsTheNearestPointOfAGridOrLeavesTheValue) {
  for (const double value : edges()) {
    const Big size = abs(exact(value));
    EXPECT_EQ(is_power_of_two(value),
              size > power(-1000) && size < power(1000) && lsb(size) == msb(size));
    EXPECT_EQ(floor_to_grid(value, no_grid), value);
    for (const int grid : {-1075, -1074, -1073, -1022, -53, -1, 0, 1, 53, 999, 1000, 1024, 4096}) {
      SCOPED_TRACE(fmt::format("{:a}, 2^{}", value, grid));
      const Big rest = exact(value) % power(grid);
      const Big floor = exact(value) - rest - (rest < 0 ? power(grid) : 0);
      const double found = floor_to_grid(value, grid);
      EXPECT_TRUE(exact(found) == floor || (found == value && floor <= -power(1000)));
      EXPECT_EQ(ceil_to_grid(-value, grid), -found);
    }
  }
}

TEST(Ranges, HoldEverySumProductAndCommonValueOfTheirMembers) {
  std::mt19937_64 random(1);  // NOLINT(*-msc51-cpp): a failure must repeat
  const std::vector<double> values = edges();
  const auto draw = [&] {
    return random() % 2 == 0 ? values[random() % values.size()]
                             : (static_cast<double>(random() % 33) - 16) / 4;
  };
  const auto around = [&](double member) {
    const double reach = std::array{0.0, 0.25, 1.0, infinity}[random() % 4];
    const int finer = std::array{0, 0, 2, -no_grid * 2}[random() % 4];
    return Range{random() % 2 == 0 ? member - reach : std::min(member, draw()),
                 random() % 2 == 0 ? member + reach : std::max(member, draw()),
                 std::max(point_range(member).exponent - finer, no_grid)};
  };
  for (int round = 0; round < 2000; ++round) {
    const auto [x, y, weight] = std::array{draw(), draw(), draw()};
    const auto [a, b, other] = std::array{around(x), around(y), around(x)};
    Range sum = a;
    add_scaled(sum, weight, b);
    ASSERT_TRUE(holds(sum, exact(x) + times(weight, exact(y)))) << round;
    ASSERT_TRUE(holds(product_range(a, b), times(x, exact(y)))) << round;
    ASSERT_TRUE(holds(intersection(a, other), exact(x))) << round;
    ASSERT_TRUE(!lies_within(a, b) || holds(b, exact(x))) << round;
    ASSERT_TRUE(!is_two_valued(a) || x == a.low || x == a.high) << round;
  }
}

TEST(Ranges, AreTightWhereNothingRounds) {
  Range sum{1, 2, 0};
  add_scaled(sum, -0.5, {-2, 6, 1});
  EXPECT_EQ(sum, (Range{-2, 3, 0}));
  EXPECT_EQ(product_range({-3, 2, 0}, {-4, 0.5, -1}), (Range{-8, 12, -1}));
  EXPECT_EQ(intersection({-3.5, 7, -1}, {-infinity, 9, 1}), (Range{-2, 6, 1}));
  EXPECT_EQ(intersection({3, 5, 0}, {0, 8, 1}), (Range{4, 4, 2}));
  EXPECT_TRUE(lies_within({0, 0, -5}, bit_range) && lies_within({0, 4, 2}, {0, 4, 0}));
  EXPECT_TRUE(is_two_valued({-6, -4, 1}));
  EXPECT_FALSE(is_two_valued({1, 3, 1}) || is_two_valued({0, infinity, 2000}));
}

TEST(Dyadic, AddsComparesAndReducesExactly) {
  std::mt19937_64 random(2);  // NOLINT(*-msc51-cpp): a failure must repeat
  const std::vector<double> values = edges();
  const auto draw = [&] { return values[random() % values.size()]; };
  // Takes off the leading digits again and again, so that every digit is read.
  const auto digits = [](Dyadic rest) {
    Big total = 0;
    for (int piece = 0; piece < 100 && rest.sign() != 0; ++piece) {
      const int low = rest.exponent();
      const int shift = low + std::max(rest.extent() - std::abs(low) - 53, 0);
      const double top = rest.shifted(-shift).approximate();
      total += power(shift) * static_cast<std::int64_t>(top);
      rest.add(-1, Dyadic(top, shift));
    }
    return total;
  };
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    const auto [a, b, c, d, e] = std::array{draw(), draw(), draw(), draw(), draw()};
    Dyadic sum(a);
    Big truth = exact(a);
    for (const auto& [weight, value] : {std::pair{b, c}, {d, e}, {-c, b}, {-e, d}}) {
      sum.add(weight, Dyadic(value));
      truth += times(weight, exact(value));
      ASSERT_TRUE(digits(sum) == truth);
      ASSERT_EQ(sum.compare(a), Big(truth - exact(a)).sign());
      const int places = sum.exponent() + static_cast<int>(random() % 5) - 1;
      for (const Range& range : {Range{a, infinity, places}, Range{-infinity, e, places}}) {
        ASSERT_EQ(sum.lies_in(range), holds(range, truth));
      }
      Dyadic rest = sum;
      rest.reduce(places);
      ASSERT_TRUE(is_on_grid(truth - digits(rest), places));
      ASSERT_TRUE(2 * abs(digits(rest)) <= power(places));
    }
    ASSERT_EQ(sum.text(), to_decimal(a + 0.0));
  }
}

TEST(Dyadic, NamesWhatNoDoubleHoldsAndRefusesWhatIsTooWide) {
  Dyadic number(-1);
  number.add(-1, Dyadic(1, -60));
  EXPECT_EQ(number.text(), "-1152921504606846977 * 2^-60");
  EXPECT_FALSE(number.lies_in({Doubles::quiet_NaN(), 0, no_grid}));
  EXPECT_THROW(number.add(1, Dyadic(1, Dyadic::widest)), InputError);
}

}  // namespace
}  // namespace relucc::verification
