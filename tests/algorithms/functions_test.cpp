#include "relucc/algorithms/functions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "algorithms/instances.hpp"
#include "relucc/driver/approximate.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc::testing {
namespace {

std::vector<std::uint8_t> truth_table(std::size_t bits, const std::function<bool(std::size_t)>& f) {
  return list_of(std::size_t{1} << bits,
                 [&](std::size_t x) -> std::uint8_t { return f(x) ? 1 : 0; });
}

std::vector<std::uint8_t> network_table(const Network& network) {
  const std::size_t bits = network.input_columns();
  std::vector<std::uint8_t> outputs(std::size_t{1} << bits);
  std::vector<std::uint8_t> inputs(outputs.size() * bits);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    inputs[k] = ((k / bits) >> (k % bits)) & 1U;
  }
  Evaluator(network).run(row_major(inputs, outputs.size()), outputs);
  return outputs;
}

TEST(BooleanFunction, RandomOnesMeetCorollary1) {
  std::mt19937_64 random(1);
  for (const std::size_t bits : {1, 2, 3, 4, 5, 6, 7, 8, 11, 16}) {
    const auto values = truth_table(bits, [&](std::size_t) { return random() % 2 == 0; });
    const Network network = compile(boolean_function(values));
    const Counts counts = count(network);
    EXPECT_LE(counts.neurons,
              1.035 * 2 * std::exp2(static_cast<double>(bits) / 2) * (bits % 2 == 0 ? 1 : 1.061))
        << bits;
    EXPECT_LE(counts.nonzeros, 5 * values.size()) << bits;
    EXPECT_EQ(network_table(network), values) << bits;
  }
}

TEST(BooleanFunction, StructureMakesItSmaller) {
  const auto neurons = [](const std::function<bool(std::size_t)>& f) {
    const std::vector<std::uint8_t> values = truth_table(16, f);
    const Network network = compile(boolean_function(values));
    EXPECT_EQ(network_table(network), values);
    return count(network).neurons;
  };
  EXPECT_LE(neurons([](std::size_t x) { return std::popcount(x) % 2 == 1; }), 15U);
  EXPECT_LE(neurons([](std::size_t x) { return x % 256 < x / 256; }), 24U);
  EXPECT_LE(neurons([](std::size_t x) { return std::popcount(x) >= 8; }), 80U);
  EXPECT_LE(neurons([](std::size_t x) { return (x & 0x8101U) == 0x8001; }), 4U);
}

TEST(BooleanFunction, RefusesOtherTables) {
  const auto refusal = [](const std::vector<std::uint8_t>& values) {
    return error_of([&] { (void)boolean_function(values); });
  };
  EXPECT_THAT(refusal({0, 1, 1}), HasSubstr("power of 2"));
  EXPECT_THAT(refusal({0, 2}), HasSubstr("0 and 1"));
}

// Corollary 5's bound is 2^(1-q) + ω(2^(1-q)), with ω(h) = lipschitz · h.
void expect_falling_error(const RealFunction& function, std::size_t dimensions, double lipschitz,
                          int finest) {
  double previous = HUGE_VAL;
  for (int q = 2; q <= finest; ++q) {
    const ApproximationError error = approximate(function, dimensions, q).error;
    EXPECT_EQ(error.computation, 0) << q;
    EXPECT_EQ(error.total, error.discretisation) << q;
    EXPECT_LE(error.total, (1 + lipschitz) * std::exp2(1 - q)) << q;
    EXPECT_GT(error.total, std::exp2(-1 - q)) << q;
    EXPECT_LT(error.total, 0.7 * previous) << q;
    previous = error.total;
  }
}

TEST(Approximate, ErrorFallsAsCorollary5Says) {
  expect_falling_error([](auto x) { return Columns{std::sin(x[0])}; }, 1, 1, 10);
  expect_falling_error([](auto x) { return Columns{x[0] * std::cos(3 * x[1]), x[1] - x[0]}; }, 2, 4,
                       6);
}

TEST(Approximate, IsExactOnTheGridEvenPastThePapersRange) {
  const RealFunction steep = [](auto x) { return Columns{-1000.3 * x[0] + x[1]}; };
  EXPECT_TRUE(solves(
      tabulate(steep, 2, 2),
      [&](const Columns& x) { return Columns{std::trunc(4 * steep(x)[0]) / 4}; }, 25));
}

TEST(Approximate, AWrongNetworkShowsAsComputationError) {
  const RealFunction line = [](auto x) { return Columns{x[0]}; };
  Network network = approximate(line, 1, 3).network;
  network.rows.bias.back() += 0.5;
  network.certified = false;
  EXPECT_EQ(measure_error(network, line).computation, 0.5);
}

TEST(Approximate, RefusesWhatHasNoTable) {
  const RealFunction logarithm = [](auto x) { return Columns{std::log(x[0])}; };
  EXPECT_THAT(error_of([&] { (void)tabulate(logarithm, 1, 3); }), HasSubstr("is -inf at (0)"));
  EXPECT_THAT(error_of([&] { (void)tabulate(logarithm, 9, 9); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([&] { (void)tabulate(logarithm, 1, 99); }), HasSubstr("precision"));
}

TEST(Interpolate, GivesTheRoundedSamplesAndZeroElsewhere) {
  const SampleTable samples{
      {"a", "b"}, {"y", "z"}, {0, 0, 1, 2, 0.6, 0, -1.7, 0, 0.5, -0.9, 3, 3, 0.7, 0.1, -1.5, 0.2}};
  const auto expected = [](const Columns& x) {
    const std::map<Columns, Columns> known{
        {{0, 0}, {1, 2}}, {{0.5, 0}, {-1.5, 0}}, {{0.5, -0.5}, {3, 3}}};
    return known.contains(x) ? known.at(x) : Columns{0, 0};
  };
  const Circuit circuit = interpolate(samples, 1);
  EXPECT_EQ(circuit.inputs()[0].type, Type::fixed(1));
  EXPECT_TRUE(solves(circuit, expected, 225));
  EXPECT_EQ(count(compile(circuit)).depth, 2U);
}

TEST(Interpolate, IsThePapersTrapezoidBetweenGridPoints) {
  const Network network = compile(interpolate({{"a", "b"}, {"y"}, {0.5, 1, 1}}, 1));
  const auto r = [](double x) { return std::max(x, 0.0); };
  const auto g = [&](double u) { return r(u - 1.5) - r(u - 0.5) - r(u + 0.5) + r(u + 1.5); };
  for (int a = 0; a <= 16; ++a) {
    for (int b = 8; b <= 24; ++b) {
      EXPECT_EQ(plain_outputs(network, Columns{a / 16.0, b / 16.0})[0],
                r(g(a / 4.0 - 2) + g(b / 4.0 - 4) - 1));
    }
  }
}

TEST(Interpolate, WidensItsPortsForFarSamples) {
  const Network network = compile(interpolate({{"x"}, {"y"}, {100, 5000.3}}, 2));
  EXPECT_EQ(network.inputs[0].type, Type::num(-7.75, 100, 2));
  EXPECT_EQ(plain_outputs(network, Columns{100}), Columns{5000.25});
}

TEST(Interpolate, RefusesOneInputWithTwoOutputs) {
  const SampleTable samples{{"x"}, {"y"}, {0.5, 1, 0, 0, 0.6, 2}, "s.csv", {2, 3, 5}};
  EXPECT_THAT(error_of([&] { (void)interpolate(samples, 1); }),
              HasSubstr("s.csv:5: on the grid, the input (0.5) has the output (2) here and (1) on "
                        "line 2"));
}

}  // namespace
}  // namespace relucc::testing
