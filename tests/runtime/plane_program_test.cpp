#include "relucc/runtime/planes/plane_program.hpp"

#include "relucc/circuit/interpreter.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/runtime/evaluator.hpp"
#include "runtime/random_network.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

std::optional<PlaneProgram> planes_of(const Network& network, std::size_t most_adders = 1 << 20) {
  return make_plane_program({network.rows, network.input_columns(), network.neuron_count()},
                            network.claims, most_adders);
}

/// Five input bits spell low + x. The outputs tell whether its ReLU is at least 1, 2, ... 12.
Network thresholds_of_relu(int low, int high) {
  constexpr std::uint32_t bits = 5;
  constexpr std::uint32_t levels = 12;
  Network network{.inputs = {{"x", Type::bits(bits)}},
                  .outputs = {{"y", Type::bits(levels)}},
                  .certified = true};
  const auto append = [&](const Affine& form, double least, double most) {
    network.rows.append(form);
    network.claims.push_back({least, most, 0});
  };
  append(Affine({{0, 1}, {1, 2}, {2, 4}, {3, 8}, {4, 16}}, low), low, high);
  for (std::uint32_t level = 0; level <= levels; ++level) {
    append(Affine::of(bits) - level, -1.0 * level, 1.0 * levels - level);
  }
  for (std::uint32_t level = 1; level <= levels; ++level) {
    append(Affine::of(bits + level) - Affine::of(bits + level + 1), 0, 1);
  }
  return network;
}

TEST(PlaneProgram, RectifiesEverySumOfEverySmallRange) {
  for (int low = -17; low <= 3; ++low) {
    for (int high = low; high <= 12; ++high) {
      std::vector<double> inputs;
      std::vector<double> expected;
      for (int sum = low; sum <= high; ++sum) {
        for (int bit = 0; bit < 5; ++bit) {
          inputs.push_back(((sum - low) >> bit) % 2);
        }
        for (int level = 1; level <= 12; ++level) {
          expected.push_back(sum >= level ? 1 : 0);
        }
      }
      ASSERT_EQ(run_in_planes(thresholds_of_relu(low, high), inputs, inputs.size() / 5), expected)
          << low << " to " << high;
    }
  }
}

TEST(PlaneProgram, AgreesWithTheInterpreterOnRandomCircuits) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Circuit circuit = random_logic(seed);
    const Samples samples = test_inputs(circuit.inputs(), 300);
    const std::vector<double> expected = interpret(circuit, samples.values, samples.count);
    for (const Optimize mode : {Optimize::none, Optimize::size, Optimize::depth}) {
      ASSERT_EQ(run_in_planes(compile(circuit, {.optimize = mode}), samples.values, samples.count),
                expected)
          << seed;
    }
  }
}

TEST(PlaneProgram, TakesOneAdderForAnAndAndReusesSlots) {
  constexpr std::uint32_t depth = 1000;
  Network chain{.inputs = {{"x", Type::bits(2)}}, .outputs = {{"y", {}}}};
  for (std::uint32_t neuron = 0; neuron < depth; ++neuron) {
    chain.rows.append(Affine({{neuron, 1}, {neuron + 1, -1}}, 0));
  }
  chain.rows.append(Affine::of(depth + 1));
  chain.claims.assign(depth + 1, {-1, 1, 0});
  const PlaneProgram program = planes_of(chain).value_or(PlaneProgram{});
  EXPECT_EQ(program.adders.size(), depth + 1);
  EXPECT_LE(program.slot_count, 6);
  EXPECT_FALSE(planes_of(chain, depth / 2));
}

TEST(PlaneProgram, LeavesFractionsToTheLanes) {
  Network halved{.inputs = {{"x", {}}},
                 .outputs = {{"y", {}}},
                 .claims = {{0, 0.5, -1}, {0, 1, 0}},
                 .certified = true};
  halved.rows.append(Affine({{0, 0.5}}, 0));
  halved.rows.append(Affine({{1, 2}}, 0));
  EXPECT_FALSE(planes_of(halved));
  const std::vector<double> ones(1000, 1);
  EXPECT_EQ(Evaluator(halved).run(ones, ones.size()), ones);
}

}  // namespace
}  // namespace relucc::testing
