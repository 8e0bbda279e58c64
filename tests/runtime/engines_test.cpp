#include <fmt/format.h>

#include "relucc/runtime/evaluator.hpp"
#include "runtime/random_network.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

std::vector<std::uint8_t> packed(std::span<const double> rows, std::size_t columns,
                                 std::size_t bytes) {
  std::vector<std::uint8_t> planes(columns * bytes);
  for (std::size_t at = 0; at < 8 * planes.size(); ++at) {
    const std::size_t sample = at / columns;
    planes[at % columns * bytes + sample / 8] |= static_cast<unsigned>(rows[at]) << sample % 8;
  }
  return planes;
}

void expect_scalar_results(const NetworkCase& test, const Evaluator& evaluator, Engine engine) {
  const std::size_t inputs = evaluator.input_columns();
  const std::size_t outputs = evaluator.output_columns();
  for (const std::size_t samples : {1, 8, 127, 129, 264, 511, 513, 1100}) {
    SCOPED_TRACE(fmt::format("engine {}, {} samples", static_cast<int>(engine), samples));
    const auto given = std::span(test.inputs).first(samples * inputs);
    ASSERT_TRUE(std::ranges::equal(evaluator.run(given, samples, {.engine = engine}),
                                   std::span(test.outputs).first(samples * outputs)));
    std::vector<std::uint8_t> planes(samples / 8 * outputs, 0x5a);
    evaluator.run_packed(packed(given, inputs, samples / 8), planes, {.engine = engine});
    ASSERT_EQ(planes, packed(test.outputs, outputs, samples / 8));
  }
}

TEST(Engines, AllEqualTheScalarLoopOnRandomNetworks) {
  const Port word{"w", Type::bits(37)};
  const std::vector<NetworkShape> shapes{
      {.inputs = {word}, .outputs = 35, .limit = 6},
      {.inputs = {word}},
      {.inputs = {{"w", Type::bits(5)}}, .outputs = 3},
      {.inputs = {{"w", Type::bits(9)}}, .limit = 5},
      {.inputs = {{"b", {}}}, .outputs = 1},
      {.inputs = {}, .neurons = 5},
      {.inputs = {word}, .wide_every = 5},
      {.inputs = {{"w", Type::bits(300)}}, .neurons = 100, .limit = 1e5},
  };
  std::vector<Engine> engines{Engine::automatic, Engine::lanes, Engine::native};
  std::ranges::copy(plane_engines(), std::back_inserter(engines));
  for (std::uint64_t seed = 0; seed < shapes.size(); ++seed) {
    SCOPED_TRACE(seed);
    NetworkShape shape = shapes[seed % shapes.size()];
    shape.samples = 1100;
    const NetworkCase test = random_network(seed, shape);
    const Evaluator evaluator(test.network);
    for (const Engine engine : engines) {
      expect_scalar_results(test, evaluator, engine);
    }
  }
}

TEST(Engines, ANamedOneSaysWhyItCannotRun) {
  const auto refusal = [](const Network& network, InputHandling handling) {
    return error_of([&] {
      (void)Evaluator(network).run(std::vector{0.5}, 1, {handling, 1, Engine::interpreter});
    });
  };
  EXPECT_THAT(refusal(echo_network({{"x", Type::num(0, 5, 1)}}), InputHandling::checked),
              HasSubstr("not certified from bits to bits"));
  EXPECT_THAT(refusal(echo_network({{"x", {}}}), InputHandling::real), HasSubstr("are not bits"));
}

TEST(Engines, APackedBatchRunsAnEditedNetworkAsItNowIs) {
  Network network = echo_network({{"x", Type::bits(2)}});
  network.certified = false;
  network.rows.weight[1] = -1;
  network.rows.bias[1] = 1;
  const std::vector<std::uint8_t> inputs{0x0f, 0x01, 0x33, 0x80};
  std::vector<std::uint8_t> outputs(4);
  Evaluator(network).run_packed(inputs, outputs);
  EXPECT_THAT(outputs, ElementsAre(0x0f, 0x01, 0xcc, 0x7f));
  network.rows.bias[1] = 2;
  EXPECT_EQ(error_of([&] { Evaluator(network).run_packed(inputs, outputs); }),
            "row 2, output column 1 is 2, which cannot be packed as a bit");
}

TEST(Engines, APackedBatchMustFitThePorts) {
  std::vector<std::uint8_t> outputs(4);
  const auto refusal = [&](const Port& port, std::size_t bytes) {
    return error_of([&] {
      Evaluator(echo_network({port})).run_packed(std::vector<std::uint8_t>(bytes), outputs);
    });
  };
  EXPECT_THAT(refusal({"x", Type::bits(2)}, 6), HasSubstr("do not make 2 and 2 planes"));
  EXPECT_THAT(refusal({"x", Type::num(0, 1)}, 4), HasSubstr("has a port that is a number"));
}

}  // namespace
}  // namespace relucc::testing
