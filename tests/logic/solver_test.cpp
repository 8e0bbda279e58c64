#include "relucc/logic/solver.hpp"

#include <gtest/gtest.h>

#include "relucc/core/choices.hpp"

namespace relucc::logic {
namespace {

TEST(LogicSolver, AgreesWithTruthTablesAsTheGraphGrows) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SeededChoices choose(seed);
    Graph graph(seed % 2 == 0);
    Solver solver(graph);
    std::vector<std::pair<Literal, Truth>> known{{zero, 0}};
    for (const Truth truth : input_truth) {
      known.emplace_back(graph.make_leaf(), truth);
    }
    const auto pick = [&] {
      const auto [literal, truth] = known[choose.below(known.size())];
      return choose.chance(0.5) ? std::pair(!literal, ~truth) : std::pair(literal, truth);
    };
    for (int turn = 0; turn < 40; ++turn) {
      const auto [a, x] = pick();
      const auto [b, y] = pick();
      const auto [c, z] = pick();
      const std::array<std::pair<Literal, Truth>, 4> made{
          {{graph.make_and(a, b), x & y},
           {graph.make_xor(a, b), x ^ y},
           {graph.make_majority(a, b, c), (x & y) | (x & z) | (y & z)},
           {graph.make_mux(a, b, c), (~x & y) | (x & z)}}};
      const auto [gate, truth] = known.emplace_back(made.at(choose.below(made.size())));
      ASSERT_EQ(solver.solve(std::array{gate, c}, 1000), (truth & z) != 0) << seed;
      if ((truth & z) != 0) {
        Truth point = always;
        for (unsigned input = 0; input < truth_inputs; ++input) {
          point &= input_truth[input] ^ flip(solver.value(!known[input + 1].first));
        }
        ASSERT_EQ(point & truth & z, point) << seed;
      }
    }
  }
}

TEST(LogicSolver, SeesOnlyTheConesThatItIsAskedAbout) {
  Graph graph(false);
  const Literal a = graph.make_leaf();
  const Literal b = graph.make_leaf();
  const std::array twins{graph.make_and(a, b), !graph.make_and(a, b)};
  graph.make_xor(a, b);
  Solver solver(graph);
  EXPECT_EQ(solver.solve(twins, 100, 1), true);
  EXPECT_EQ(solver.solve(twins, 100), false);
  EXPECT_EQ(solver.size(), 4);
  solver.require_any(std::array{!a, zero});
  EXPECT_EQ(solver.solve(std::array{twins[0]}, 100), false);
}

}  // namespace
}  // namespace relucc::logic
