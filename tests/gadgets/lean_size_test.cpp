
#include "gadgets/gate_cases.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/network/certificate.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

// The greater count of the two modes that aim at few neurons.
std::size_t lean_neurons(const Circuit& circuit) {
  return std::max(compile(circuit).neuron_count(),
                  compile(circuit, {.optimize = Optimize::none}).neuron_count());
}

std::size_t least_depth(const Circuit& circuit) {
  return count(compile(circuit, {.optimize = Optimize::depth})).depth;
}

TEST(LeanSize, FixedPointArithmeticIsLinearInThePrecision) {
  for (std::size_t q = 1; q <= 25; ++q) {
    const Type type = Type::fixed(static_cast<int>(q));
    EXPECT_EQ(lean_neurons(lone_gate("add", {type, type})), 4U) << q;
    EXPECT_LE(lean_neurons(lone_gate("encode", {type})), 4 * q + 4) << q;
    if (q <= 12) {
      EXPECT_LE(lean_neurons(lone_gate("mul", {type, type})), 12 * q + 14) << q;
    }
  }
}

TEST(LeanSize, MajorityIsOneThreshold) {
  for (const std::size_t count : {1, 2, 3, 4, 5, 64, 1001, 100000}) {
    EXPECT_LE(lean_neurons(lone_gate("majority", {Type::bits(count)})), 2U) << count;
  }
}

TEST(LeanSize, ParityFoldsItsSum) {
  EXPECT_EQ(lean_neurons(lone_gate("parity", {Type::bits(64)})), 6U);
  EXPECT_EQ(least_depth(lone_gate("parity", {Type::bits(64)})), 1U);
}

TEST(LeanSize, WordsAddInTwoNeuronsABit) {
  const Circuit adder = lone_gate("add", {Type::bits(32), Type::bits(32)});
  EXPECT_EQ(lean_neurons(adder), 63U);
  const Network shallow = compile(adder, {.optimize = Optimize::depth});
  EXPECT_EQ(count(shallow).depth, 2U);
  EXPECT_LE(shallow.neuron_count(), 64U);
  EXPECT_TRUE(is_exact_in(shallow, NumberFormat::float32));
  EXPECT_LE(least_depth(lone_gate("add", {Type::bits(256), Type::bits(256)})), 5U);
}

TEST(LeanSize, WordsMultiplyAndDivideByLimbs) {
  const std::vector words(2, Type::bits(32));
  EXPECT_LE(lean_neurons(lone_gate("mul", words)), 140U);
  EXPECT_LE(lean_neurons(lone_gate("div", words)), 300U);
  EXPECT_LE(lean_neurons(lone_gate("lt", words)), 4U);
  EXPECT_LE(lean_neurons(lone_gate("eq", words)), 3U);
}

TEST(LeanSize, ATableTakesAboutTheSquareRootOfItsEntries) {
  const Counts counts = count(compile(lone_gate("table", {Type::bits(16)}, {}, Type::bit())));
  EXPECT_LE(counts.neurons, 512U);
  EXPECT_LE(counts.nonzeros, std::size_t{1} << 16U);
  EXPECT_LE(lean_neurons(lone_gate("table", {Type::bits(8)}, {}, Type::bits(8))), 48U);
  const Type number = Type::fixed(2);
  EXPECT_LE(lean_neurons(lone_gate("table", {number, number}, {}, number)), 160U);
}

TEST(LeanSize, ATableThatIsNearlyLinearTakesItsCorners) {
  const std::vector<double> valley{3, 2, 1, 0, 2, 4, 6};
  EXPECT_EQ(lean_neurons(lone_gate("table", {Type::num(-3, 3)}, valley, Type::num(0, 6))), 1U);
}

TEST(LeanSize, AWrapThatCannotHappenCostsNothing) {
  const std::string start = "input x : num<0,3,2>\na = convert x : fixed<2>\nb = add a a\n";
  EXPECT_EQ(lean_neurons(parse_circuit(start + "output b\n")), 0U);
  EXPECT_EQ(lean_neurons(parse_circuit(start + "c = add b a\noutput c\n")), 2U);
}

TEST(LeanSize, OrderStatisticsTakeANeuronAComparison) {
  const std::vector numbers(8, Type::fixed(4));
  EXPECT_EQ(lean_neurons(lone_gate("min", numbers)), 7U);
  EXPECT_EQ(count(compile(lone_gate("max", numbers))).depth, 3U);
  EXPECT_EQ(lean_neurons(lone_gate("median", std::vector(3, Type::fixed(4)))), 3U);
}

TEST(LeanSize, AGadgetPastTheLimitsIsRefusedBeforeItIsBuilt) {
  const std::vector words(2, Type::bits(100000));
  EXPECT_THAT(compile_error(lone_gate("mul", words)), HasSubstr("limit"));
  EXPECT_THAT(compile_error(lone_gate("div", words)), HasSubstr("limit"));
  EXPECT_THAT(compile_error(lone_gate("exp", {Type::fixed(25)})), HasSubstr("smaller q"));
  EXPECT_THAT(compile_error(lone_gate("log", {Type::fixed(25)})), HasSubstr("smaller q"));
}

}  // namespace
}  // namespace relucc::testing
