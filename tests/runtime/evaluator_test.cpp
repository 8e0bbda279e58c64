#include "relucc/runtime/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "relucc/runtime/lanes/program.hpp"
#include "runtime/random_network.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

/// The same values with other strides, counted in elements, and off their natural alignment.
template <typename Value>
std::vector<double> run_strided(const Evaluator& evaluator, Element element,
                                const std::vector<double>& values, std::ptrdiff_t sample_step,
                                std::ptrdiff_t column_step, Value one = 1) {
  constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(Value));
  const auto columns = static_cast<std::ptrdiff_t>(evaluator.input_columns());
  const std::ptrdiff_t samples = std::ssize(values) / columns;
  const std::ptrdiff_t reach = samples * std::abs(sample_step) + columns * std::abs(column_step);
  std::vector<std::byte> memory(static_cast<std::size_t>(2 * reach * size + 1));
  std::byte* const origin = memory.data() + reach * size + 1;
  for (std::ptrdiff_t at = 0; at < std::ssize(values); ++at) {
    const auto value = static_cast<Value>(static_cast<Value>(values[at]) * one);
    std::memcpy(origin + (at / columns * sample_step + at % columns * column_step) * size, &value,
                sizeof value);
  }
  std::vector<double> outputs(samples * evaluator.output_columns());
  evaluator.run({origin, element, static_cast<std::size_t>(samples), evaluator.input_columns(),
                 sample_step * size, column_step * size},
                outputs);
  return outputs;
}

template <typename Value>
std::vector<double> run_element(const Network& network, Element element, Value value,
                                InputHandling handling = InputHandling::checked) {
  std::vector<double> outputs(1);
  Evaluator(network).run({&value, element, 1, 1, 0, 0}, outputs, {.inputs = handling});
  return outputs;
}

TEST(Evaluator, ReadsEveryElementTypeInEveryLayout) {
  const NetworkCase test =
      random_network(1, {.inputs = {{"w", Type::bits(40)}}, .samples = 270, .limit = 6});
  // Left to choose, it runs these in planes.
  for (const std::optional<NumberFormat> lanes : std::vector<std::optional<NumberFormat>>{
           NumberFormat::int8, NumberFormat::float32, std::nullopt}) {
    const Evaluator evaluator(test.network, {.lanes = lanes});
    for (const auto& steps : {std::pair{40, 1}, {1, 270}, {-45, 1}, {1, -271}, {90, -2}}) {
      const auto check = [&](Element element, auto one) {
        EXPECT_EQ(run_strided(evaluator, element, test.inputs, steps.first, steps.second, one),
                  test.outputs)
            << static_cast<int>(element) << " by " << steps.first << ", " << steps.second;
      };
      check(Element::boolean, std::uint8_t{1});
      check(Element::int8, std::int8_t{1});
      check(Element::int16, std::int16_t{1});
      check(Element::int32, std::int32_t{1});
      check(Element::int64, std::int64_t{1});
      check(Element::uint8, std::uint8_t{1});
      check(Element::uint16, std::uint16_t{1});
      check(Element::uint32, std::uint32_t{1});
      check(Element::uint64, std::uint64_t{1});
      check(Element::float16, std::uint16_t{0x3c00});
      check(Element::float32, 1.0F);
      check(Element::float64, 1.0);
      check(Element::long_double, 1.0L);
    }
  }
}

TEST(Evaluator, ReadsNumbersOfEveryTypeIntoEveryLane) {
  const Network echo = echo_network({{"a", Type::num(-100, 100)}, {"b", Type::num(3, 90)}});
  std::vector<double> values;
  for (int sample = 0; sample < 301; ++sample) {
    values.insert(values.end(), {sample % 101 * 1.0, 3.0 + sample % 88});
  }
  for (const NumberFormat lanes :
       {NumberFormat::int8, NumberFormat::int16, NumberFormat::float32, NumberFormat::float64}) {
    const Evaluator evaluator(echo, {.lanes = lanes});
    const auto check = [&](Element element, auto one) {
      EXPECT_EQ(run_strided(evaluator, element, values, 2, 1, one), values);
      EXPECT_EQ(run_strided(evaluator, element, values, -1, 301, one), values);
      for (const double wrong : {2, 91}) {
        std::vector<double> spoiled = values;
        spoiled[2 * 290 + 1] = wrong;
        EXPECT_THAT(error_of([&] { run_strided(evaluator, element, spoiled, 2, 1, one); }),
                    HasSubstr("row 290, port " + in_quotes("b")));
      }
    };
    check(Element::int8, std::int8_t{1});
    check(Element::int16, std::int16_t{1});
    check(Element::int32, std::int32_t{1});
    check(Element::int64, std::int64_t{1});
    check(Element::uint8, std::uint8_t{1});
    check(Element::uint16, std::uint16_t{1});
    check(Element::uint32, std::uint32_t{1});
    check(Element::uint64, std::uint64_t{1});
    check(Element::float32, 1.0F);
    check(Element::float64, 1.0);
  }
}

TEST(Evaluator, DoesNotWrapAnIntegerIntoItsPort) {
  const Network small = echo_network({{"n", Type::num(-5, 5)}});
  EXPECT_THAT(run_element(small, Element::int64, std::int64_t{-5}), ElementsAre(-5));
  const auto refuses = [](const Network& network, Element element, auto value) {
    EXPECT_THAT(error_of([&] { run_element(network, element, value); }),
                HasSubstr("is not a value"));
  };
  refuses(small, Element::int16, std::int16_t{256});
  refuses(small, Element::int64, std::int64_t{INT64_MIN});
  refuses(small, Element::uint64, std::uint64_t{UINT64_MAX});
  refuses(echo_network({{"n", Type::num(-5, -2)}}), Element::uint8, std::uint8_t{0});
  refuses(echo_network({{"n", Type::num(0.25, 0.75, 2)}}), Element::int8, std::int8_t{1});
}

TEST(Evaluator, ReadsHalfPrecision) {
  const Network echo = echo_network({{"x", Type::num(-65504, 65504, 24)}});
  const auto half = [&](std::uint16_t raw) { return run_element(echo, Element::float16, raw)[0]; };
  EXPECT_EQ(half(0xc500), -5);
  EXPECT_EQ(half(0x7bff), 65504);
  EXPECT_EQ(half(0x0001), 0x1p-24);
  EXPECT_EQ(half(0x0400), 0x1p-14);
  EXPECT_THAT(error_of([&] { half(0x7c00); }), HasSubstr("inf is not a finite number"));
  EXPECT_THAT(error_of([&] { half(0x7e00); }), HasSubstr("nan is not a finite number"));
}

TEST(Evaluator, DoesNotRoundAWideElementIntoItsPort) {
  const Network echo = echo_network({{"n", Type::num(0, 0x1p53 - 1)}});
  constexpr std::int64_t top = std::int64_t{1} << 53;
  EXPECT_THAT(run_element(echo, Element::int64, top - 1), ElementsAre(0x1p53 - 1));
  EXPECT_THAT(error_of([&] { run_element(echo, Element::int64, top + 1); }),
              HasSubstr("9007199254740993 is not a value"));
  const long double nearly_one = std::nextafter(1.0L, 0.0L);
  EXPECT_THAT(error_of([&] { run_element(echo, Element::long_double, nearly_one); }),
              HasSubstr("is not a value"));
  EXPECT_THAT(run_element(echo, Element::long_double, nearly_one, InputHandling::round),
              ElementsAre(0));
}

TEST(Evaluator, NamesTheRowAndPortOfARefusedValue) {
  const Evaluator evaluator(echo_network({{"a", Type::bits(2)}, {"x", Type::fixed(2)}}));
  const auto error = [&](const std::vector<double>& inputs) {
    return error_of([&] { (void)evaluator.run(inputs, 2); });
  };
  EXPECT_EQ(error({0, -0.0, 7.75, 1, 1, -7.75}), "no error");
  EXPECT_THAT(error({0, 0, 0, 1, 0.5, 0}),
              AllOf(HasSubstr("row 1"), HasSubstr(in_quotes("a") + ", bit 1: 0.5 is not 0 or 1")));
  EXPECT_THAT(error({0, 0, 0.1, 1, 2, 0}),
              AllOf(HasSubstr("row 0"), HasSubstr(in_quotes("x")),
                    HasSubstr("multiples of 0.25 from -7.75 to 7.75")));
  EXPECT_THAT(error({0, 0, 8, 0, 0, 0}), HasSubstr("8 is not a value of fixed<2>"));
  EXPECT_THAT(error({0, 0, 0, 0}), HasSubstr("has 2 columns, but the network takes 3"));
  EXPECT_THAT(error({0, 0, 0}), HasSubstr("do not divide"));
}

TEST(Evaluator, RoundsTowardZeroAndSaturates) {
  const Evaluator evaluator(
      echo_network({{"x", Type::fixed(2)}, {"n", Type::num(2, 5)}, {"b", {}}}));
  const std::vector inputs{0.49, 0.0, 0.99, -0.49, 3.9, 1.5, 9.0, 1e300, -3.0};
  EXPECT_THAT(evaluator.run(inputs, 3, {.inputs = InputHandling::round}),
              ElementsAre(0.25, 2, 0, -0.25, 3, 1, 7.75, 5, 0));
}

TEST(Evaluator, RealInputsBypassTheNarrowLanes) {
  const Evaluator evaluator(echo_network({{"w", Type::bits(2)}}));
  ASSERT_EQ(evaluator.lanes(), NumberFormat::int8);
  const std::vector inputs{0.1, -1e30};
  EXPECT_EQ(evaluator.run(inputs, 1, {.inputs = InputHandling::real}), inputs);
  std::vector<std::uint8_t> bits(2);
  EXPECT_THROW(evaluator.run(row_major(inputs, 1), bits, {.inputs = InputHandling::real}),
               InputError);
}

TEST(Evaluator, NeverTakesNotANumber) {
  const Network echo = echo_network({{"b", {}}});
  for (const auto handling : {InputHandling::checked, InputHandling::real, InputHandling::round}) {
    EXPECT_THROW(run_element(echo, Element::float64, std::nan(""), handling), SampleError);
    EXPECT_THROW(run_element(echo, Element::float32, HUGE_VALF, handling), SampleError);
  }
}

TEST(Evaluator, LeavesRestorationToTheWeights) {
  // It claims to restore and does not, so any rounding on the host would show.
  Network echo = echo_network({{"b", {}}});
  echo.restores = true;
  const Evaluator evaluator(echo);
  const std::vector noisy{1.0, -0.25, 0.75, 1.25};
  EXPECT_EQ(evaluator.run(noisy, 4), noisy);
  EXPECT_THAT(error_of([&] { (void)evaluator.run(std::vector{0.3}); }),
              HasSubstr("0.3 is not within a quarter of a step of 0 or 1"));
  EXPECT_THROW((void)evaluator.run(std::vector{2.0}), SampleError);
}

TEST(Evaluator, CanIgnoreAFalseCertificate) {
  Network forged = echo_network({{"b", {}}});
  forged.rows.weight = {127};
  forged.rows.bias = {130};
  const Evaluator evaluator(forged, {.trust_certificate = false});
  EXPECT_EQ(evaluator.lanes(), NumberFormat::float64);
  EXPECT_FALSE(evaluator.gives_bits());
  EXPECT_THAT(evaluator.run(std::vector{1.0}), ElementsAre(257));
  forged.certified = false;
  EXPECT_THAT(Evaluator(forged).run(std::vector{1.0}), ElementsAre(257));
}

TEST(Evaluator, RefusesLanesThatAreNotCertified) {
  const Network echo = echo_network({{"n", Type::num(0, 200)}});
  EXPECT_EQ(Evaluator(echo).lanes(), NumberFormat::int16);
  EXPECT_THAT(error_of([&] { Evaluator(echo, {.lanes = NumberFormat::int8}); }),
              HasSubstr("not certified to be exact in int8"));
  EXPECT_THROW(Evaluator(echo, {.lanes = NumberFormat::bfloat16}), InputError);
}

TEST(Evaluator, TakesEmptyBatchesAndEmptyNetworks) {
  EXPECT_TRUE(Evaluator(echo_network({{"b", {}}})).run({}, 0).empty());
  EXPECT_TRUE(Evaluator(Network{}).run({}, 100).empty());
}

TEST(Evaluator, ThreadsGiveTheSameResultsAndTheSameFirstError) {
  constexpr std::size_t repeats = 400;
  const NetworkCase test = random_network(
      2, {.inputs = {{"w", Type::bits(20)}}, .neurons = 600, .samples = 101, .limit = 6});
  std::vector<double> inputs;
  std::vector<double> expected;
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    inputs.insert(inputs.end(), test.inputs.begin(), test.inputs.end());
    expected.insert(expected.end(), test.outputs.begin(), test.outputs.end());
  }
  std::vector<double> spoilt = inputs;
  std::fill(spoilt.begin() + std::ptrdiff_t{20} * 9023, spoilt.end(), 2);
  for (const Evaluator& evaluator :
       {Evaluator(test.network, {.lanes = NumberFormat::int16}), Evaluator(test.network)}) {
    EXPECT_TRUE(evaluator.run(inputs, 101 * repeats, {.threads = 5}) == expected);
    for (int attempt = 0; attempt < 5; ++attempt) {
      EXPECT_THAT(error_of([&] { (void)evaluator.run(spoilt, 101 * repeats, {.threads = 5}); }),
                  HasSubstr("row 9023,"));
    }
  }
}

TEST(Evaluator, RoundsTheInputsOfALargeBatchOfBits) {
  const Evaluator evaluator(echo_network({{"b", {}}}));
  std::vector<double> inputs(1000, -0.0);
  std::vector<double> expected(inputs.size());
  EXPECT_EQ(evaluator.run(inputs, inputs.size()), expected);
  inputs[3] = 0.9;
  inputs[999] = 7;
  expected[999] = 1;
  EXPECT_EQ(evaluator.run(inputs, inputs.size(), {.inputs = InputHandling::round}), expected);
}

TEST(Evaluator, MayBeCalledFromManyThreads) {
  const NetworkCase test = random_network(3, {.inputs = {{"w", Type::bits(20)}}});
  const Evaluator evaluator(test.network);
  std::vector<std::jthread> callers;
  for (const auto handling : {InputHandling::real, InputHandling::checked, InputHandling::real}) {
    callers.emplace_back([&, handling] {
      EXPECT_EQ(evaluator.run(test.inputs, 100, {.inputs = handling}), test.outputs);
    });
  }
}

TEST(EvaluateValues, GivesInputsThenNeuronsThenOutputs) {
  Network exclusive{.inputs = {{"w", Type::bits(2)}}, .outputs = {{"y", {}}}};
  exclusive.rows.append(Affine({{0, 1}, {1, 1}}, -1));
  exclusive.rows.append(Affine({{0, 1}, {1, 1}, {2, -2}}, 0));
  EXPECT_THAT(evaluate_values(exclusive, std::vector{1.0, 1.0}), ElementsAre(1, 1, 1, 0));
  EXPECT_THAT(evaluate_values(exclusive, std::vector{0.0, 0.0}), ElementsAre(0, 0, 0, 0));
  EXPECT_THROW((void)evaluate_values(exclusive, std::vector{2.0, 0.0}), SampleError);
  EXPECT_THROW((void)evaluate_values(exclusive, std::vector{1.0}), InputError);
}

TEST(Program, ReusesSlotsAndSkipsUnreadNeurons) {
  // Many chains side by side, in layer order. Only the last is read.
  constexpr std::uint32_t chains = 3;
  constexpr std::uint32_t depth = 50'000;
  Weights weights{.inputs = chains, .neurons = std::size_t{chains} * depth};
  for (std::uint32_t neuron = 0; neuron < weights.neurons; ++neuron) {
    weights.rows.append(Affine::of(neuron));
  }
  weights.rows.append(Affine::of(chains * depth + chains - 1));
  const auto program = make_program<float>(weights, {});
  EXPECT_EQ(program.slot_count, chains);
  EXPECT_EQ(program.code.size(), 3 * (depth + 1));
}

}  // namespace
}  // namespace relucc::testing
