#include "relucc/export/vnnlib/vnnlib.hpp"

#include "relucc/circuit/interpreter.hpp"
#include "relucc/core/choices.hpp"
#include "relucc/driver/compile.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

/// On a grid of 1/64, so that every sum is exact. Most coordinates are near a corner.
std::vector<double> point_in_box(SeededChoices& choose, std::size_t columns) {
  std::vector<double> point(columns);
  for (double& x : point) {
    x = static_cast<double>(choose.below(choose.chance(0.2) ? 65 : 3)) / 64;
    x = choose.chance(0.5) ? x : 1 - x;
  }
  return point;
}

TEST(GuardInputs, GivesTheDistanceEverywhereAndTheCircuitWhereThatIsSmall) {
  std::size_t near = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SeededChoices choose(seed);
    const Circuit circuit = random_logic(seed, {.inputs = 1 + seed % 5, .outputs = 1});
    const Network guarded =
        guard_inputs(compile(circuit, {.optimize = static_cast<Optimize>(seed % 3)}));
    ASSERT_TRUE(count(guarded).is_mlp);
    for (int sample = 0; sample < 100; ++sample) {
      std::vector<double> point = point_in_box(choose, guarded.input_columns());
      const std::vector<double> outputs = plain_outputs(guarded, point);
      double distance = 0;
      for (double& x : point) {
        distance += std::min(x, 3 - 3 * x);
        x = std::round(x);
      }
      ASSERT_EQ(outputs[1], distance) << seed;
      if (distance <= 2 * verifier_margin) {
        ASSERT_EQ(outputs[0], interpret(circuit, point)[0]) << seed;
        ++near;
      }
    }
  }
  EXPECT_GT(near, 1000);
}

TEST(PlainName, LeavesNothingThatAPathOrFormatWouldRead) {
  EXPECT_EQ(plain_name("adder-4_x"), "adder-4_x");
  EXPECT_EQ(plain_name("../a,b\n(assert)"), "___a_b__assert_");
  EXPECT_EQ(plain_name("-1+1"), "_1_1");
  EXPECT_EQ(plain_name(""), "_");
  EXPECT_EQ(plain_name(std::string(500, 'a')).size(), 100);
}

}  // namespace
}  // namespace relucc::testing
