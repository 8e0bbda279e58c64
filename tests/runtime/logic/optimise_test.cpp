#include "relucc/runtime/logic/optimise.hpp"

#include <gtest/gtest.h>

#include "relucc/core/lists.hpp"
#include "relucc/runtime/logic/decompose.hpp"
#include "runtime/logic/random_gates.hpp"
#include "support/campaigns.hpp"

namespace relucc::testing {
namespace {

std::vector<std::vector<std::uint64_t>> on_every_input(const planes::Logic& logic) {
  std::vector<std::vector<std::uint64_t>> results;
  std::vector<std::uint64_t> inputs(logic.graph.inputs());
  for (std::size_t word = 0; 64 * word < std::size_t{1} << inputs.size(); ++word) {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      inputs[input] = input_word(input, word);
    }
    results.push_back(simulated(logic, inputs));
  }
  return results;
}

TEST(Optimise, EveryPassKeepsTheFunction) {
  for (std::uint64_t seed = 0; seed < rounds(100); ++seed) {
    const planes::Logic logic = random_gates(seed, 3 + seed % 8, 120, 12);
    const auto expected = on_every_input(logic);
    for (const auto pass : {planes::share_pairs, planes::cover, planes::resubstitute,
                            planes::optimise, planes::in_pairs}) {
      ASSERT_EQ(on_every_input(pass(logic)), expected) << seed;
    }
  }
}

TEST(Optimise, SplitsEveryFunctionIntoFourPairsAtMost) {
  for (unsigned table = 0; table < 256; ++table) {
    planes::Logic logic{planes::Graph(3), {}};
    logic.outputs = {logic.graph.make(table, Literal::of(1), Literal::of(2), Literal::of(3))};
    const planes::Logic split = in_pairs(logic);
    EXPECT_EQ(on_every_input(split)[0][0] % 256, table);
    EXPECT_LE(gate_count(split), 4);
    for (const planes::Gate& gate : split.graph.gates()) {
      EXPECT_LE(gate.used().size(), 2);
    }
  }
}

TEST(Optimise, FindsAFullAdderInItsAnds) {
  planes::Logic logic{planes::Graph(3), {}};
  const auto both = [&](Literal a, Literal b) { return logic.graph.make_and(a, b); };
  const auto differ = [&](Literal a, Literal b) { return both(!both(a, b), !both(!a, !b)); };
  const Literal a = Literal::of(1), b = Literal::of(2), c = Literal::of(3);
  logic.outputs = {differ(differ(a, b), c), !both(!both(a, b), !both(differ(a, b), c))};
  EXPECT_EQ(gate_count(optimise(logic)), 2);
}

TEST(Optimise, SharesWhatWideAndsHaveInCommon) {
  constexpr std::size_t common = 21;
  constexpr std::size_t ands = 10;
  planes::Logic logic{planes::Graph(common + ands), {}};
  for (std::size_t own = 1; own <= ands; ++own) {
    Literal all = Literal::of(own);
    for (std::size_t input = ands + 1; input <= ands + common; ++input) {
      all = logic.graph.make_and(all, Literal::of(input));
    }
    logic.outputs.push_back(all);
  }
  EXPECT_LE(gate_count(optimise(logic)), common / 2 + ands);
}

TEST(Decompose, AgreesWhereverTheFunctionIsGiven) {
  SeededChoices choices(1);
  const auto inputs = list_of(6, [](std::size_t input) { return Literal::of(input + 1); });
  for (std::size_t round = 0; round < rounds(3000); ++round) {
    const Truth values =
        round % 2 == 0 ? choices.bits() : on_every_input(random_gates(2 * round, 6, 4, 1))[0][0];
    Truth care = always;
    for (std::size_t thinning = 0; thinning < round % 5; ++thinning) {
      care &= choices.bits();
    }
    planes::Logic logic{planes::Graph(6), {}};
    logic.outputs = {planes::decompose(logic.graph, {values & care, ~values & care}, inputs)};
    ASSERT_EQ(on_every_input(logic)[0][0] & care, values & care) << round;
  }
}

}  // namespace
}  // namespace relucc::testing
