#include "relucc/runtime/kernels.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>

#include "relucc/runtime/evaluator.hpp"
#include "runtime/random_network.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

/// Runs the check once under each instruction set that is both built and supported here.
void on_every_target(const std::function<void()>& check) {
  std::set<std::string_view> seen;
  std::int64_t left = hwy::SupportedTargets();
  for (; left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    if (seen.insert(best_kernels().target).second) {
      SCOPED_TRACE(best_kernels().target);
      check();
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GE(seen.size(), HWY_ARCH_X86 ? 2 : 1);
}

/// On the first samples of the case, for counts on both sides of every vector and tile size.
void expect_plain_results(const NetworkCase& test, std::optional<NumberFormat> lanes) {
  SCOPED_TRACE(lanes ? to_string(*lanes) : "lanes left to choose");
  const Evaluator evaluator(test.network, {.lanes = lanes});
  const std::size_t columns = evaluator.input_columns();
  for (const std::size_t samples : {1, 2, 7, 15, 16, 17, 33, 64, 129, 257, 512, 1301}) {
    const auto inputs = std::span(test.inputs).first(samples * columns);
    const auto expected = std::span(test.outputs).first(samples * evaluator.output_columns());
    ASSERT_TRUE(std::ranges::equal(evaluator.run(inputs, samples), expected)) << samples;
    if (evaluator.gives_bits()) {
      std::vector<std::uint8_t> bits(expected.size());
      evaluator.run(row_major(inputs, samples), bits);
      ASSERT_TRUE(std::ranges::equal(bits, expected)) << samples;
    }
  }
}

struct LaneCase {
  NumberFormat narrowest;
  NetworkShape shape;
};

TEST(Kernels, EveryTargetAndLaneTypeAgreesWithScalarCode) {
  const Port word{"w", Type::bits(37)};
  const std::vector<LaneCase> cases{
      {NumberFormat::int8, {.inputs = {word}, .outputs = 35}},
      {NumberFormat::int8, {.inputs = {{"w", Type::bits(5)}}, .outputs = 3}},
      {NumberFormat::int8, {.inputs = {word, {"n", Type::num(-128, 127)}}}},
      {NumberFormat::int8, {.inputs = {word, {"n", Type::num(-9, 9)}}, .bit_outputs = false}},
      {NumberFormat::int8, {.inputs = {word}, .neurons = 0, .bit_outputs = false}},
      {NumberFormat::int8, {.inputs = {}, .neurons = 5, .bit_outputs = false}},
      {NumberFormat::int16, {.inputs = {word, {"n", Type::num(-3000, 3000)}}, .limit = 32767}},
      {NumberFormat::int16,
       {.inputs = {word, {"n", Type::num(-32768, 32767)}}, .limit = 32767, .bit_outputs = false}},
      {NumberFormat::float32,
       {.inputs = {word, {"x", Type::fixed(2)}}, .limit = 9999, .bit_outputs = false}},
      {NumberFormat::float64, {.inputs = {word, {"n", Type::num(0, 1e9)}}, .limit = 1e12}},
  };
  std::uint64_t seed = 0;
  for (LaneCase lanes : cases) {
    SCOPED_TRACE(fmt::format("seed {}", ++seed));
    lanes.shape.samples = 1301;
    const NetworkCase test = random_network(seed, lanes.shape);
    ASSERT_EQ(Evaluator(test.network).lanes(), lanes.narrowest);
    on_every_target([&] {
      for (const NumberFormat format : {NumberFormat::int8, NumberFormat::int16,
                                        NumberFormat::float32, NumberFormat::float64}) {
        if (format >= lanes.narrowest) {
          expect_plain_results(test, format);
        }
      }
    });
  }
}

TEST(Kernels, AFewWideNeuronsRunAmongBytes) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Port port{"x", seed < 2 ? Type::bits(20) : Type::num(-9, 9)};
    const NetworkCase test = random_network(seed, {.inputs = {port, {"w", Type::bits(9)}},
                                                   .samples = 1301,
                                                   .bit_outputs = seed % 2 == 0,
                                                   .wide_every = 5});
    ASSERT_EQ(Evaluator(test.network).lanes(), NumberFormat::int16);
    ASSERT_TRUE(runs_faster_in_bytes(test.network));
    on_every_target([&] { expect_plain_results(test, std::nullopt); });
  }
}

TEST(Kernels, PlanesAgreeWithScalarCodeOnEveryTarget) {
  const Port word{"w", Type::bits(37)};
  const std::vector<NetworkShape> shapes{
      {.inputs = {word}, .outputs = 35, .limit = 6},
      {.inputs = {word}},
      {.inputs = {{"w", Type::bits(5)}}, .outputs = 3},
      {.inputs = {{"b", {}}}, .outputs = 1},
      {.inputs = {}, .neurons = 5},
      {.inputs = {word}, .wide_every = 5},
      {.inputs = {word}, .neurons = 200, .limit = 1e6},
  };
  std::uint64_t seed = 0;
  for (NetworkShape shape : shapes) {
    SCOPED_TRACE(fmt::format("seed {}", ++seed));
    shape.samples = 8 * best_plane_bytes + 1;
    const NetworkCase test = random_network(seed, shape);
    on_every_target([&] {
      for (const std::size_t samples :
           std::vector<std::size_t>{1, 7, 9, 50, 129, 512, shape.samples - 1, shape.samples}) {
        const auto inputs = std::span(test.inputs).first(samples * test.network.input_columns());
        ASSERT_TRUE(std::ranges::equal(run_in_planes(test.network, inputs, samples),
                                       std::span(test.outputs).first(samples * shape.outputs)))
            << samples;
      }
    });
  }
}

TEST(Kernels, RealInputsRoundAlikeOnEveryTarget) {
  constexpr std::size_t samples = 37;
  NetworkCase test = random_network(
      1, {.inputs = {{"w", Type::bits(9)}}, .samples = samples, .bit_outputs = false});
  for (double& weight : test.network.rows.weight) {
    weight *= 1.1;
  }
  test.outputs.clear();
  for (std::size_t at = 0; at < test.inputs.size(); ++at) {
    test.inputs[at] += std::sin(static_cast<double>(at));
  }
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const auto inputs = std::span(test.inputs).subspan(9 * sample, 9);
    const auto values = evaluate_values(test.network, inputs, InputHandling::real);
    test.outputs.insert(test.outputs.end(), values.end() - 19, values.end());
  }
  const Evaluator evaluator(test.network, {.trust_certificate = false});
  on_every_target([&] {
    EXPECT_EQ(evaluator.run(test.inputs, samples, {.inputs = InputHandling::real}), test.outputs);
  });
}

TEST(Kernels, AReluDoesNotHideNotANumber) {
  Network network{.inputs = {{"x", Type::bit()}}, .outputs = {{"y", Type::bit()}}};
  network.rows.append(Affine({{0, 0x1p1000}}, 0));
  network.rows.append(Affine({{0, 0x1p1001}}, 0));
  network.rows.append(Affine({{1, 0x1p1000}, {2, -0x1p1000}}, 0));
  network.rows.append(Affine::of(3));
  on_every_target([&] { EXPECT_TRUE(std::isnan(Evaluator(network).run(std::vector{1.0})[0])); });
}

TEST(Kernels, AStrayByteIsFoundAnywhereInTheBatch) {
  constexpr std::size_t columns = 19;
  const Evaluator evaluator(echo_network({{"w", Type::bits(columns)}}));
  on_every_target([&] {
    // The first goes through lanes, and the second through planes.
    for (const std::size_t samples : {35, 259}) {
      std::vector<std::uint8_t> outputs(samples * columns);
      for (std::size_t at = 0; at < outputs.size(); at += samples / 10) {
        std::vector<std::uint8_t> inputs(outputs.size(), 1);
        inputs[at] = at % 2 == 0 ? 2 : 129;
        ASSERT_EQ(error_of([&] { evaluator.run(row_major(inputs, samples), outputs); }),
                  fmt::format("row {}, port {}, bit {}: {} is not 0 or 1", at / columns,
                              in_quotes("w"), at % columns, inputs[at]));
      }
    }
  });
}

}  // namespace
}  // namespace relucc::testing
