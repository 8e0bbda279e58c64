
#include "relucc/circuit/builder.hpp"
#include "relucc/driver/compile.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

// The five bits of a sum of two 4-bit words, as a table on the words or with a constant second one.
Circuit tabulated_adder(bool is_constant) {
  CircuitBuilder builder;
  const Wire a = builder.input("a", Type::bits(4));
  const Wire b =
      is_constant ? builder.constant(Type::bits(4), 11) : builder.input("b", Type::bits(4));
  std::vector<double> values;
  for (unsigned entry = 0; entry < 256; ++entry) {
    for (unsigned bit = 0; bit < 5; ++bit) {
      values.push_back(((entry % 16 + entry / 16) >> bit) & 1U);
    }
  }
  builder.output("sum", builder.gate(GateKind::table, std::vector{a, b}, values, Type::bits(5)));
  return std::move(builder).finish();
}

TEST(DecisionDiagram, SharesItsNodesAmongTheOutputs) {
  const Circuit circuit = tabulated_adder(false);
  const Network network = compile(circuit);
  EXPECT_TRUE(computes(network, circuit));
  EXPECT_LE(network.neuron_count(), 20U);
  EXPECT_GT(compile(circuit, {.optimize = Optimize::none}).neuron_count(), 30U);
}

TEST(DecisionDiagram, TakesConstantAddressBits) {
  const Circuit circuit = tabulated_adder(true);
  EXPECT_TRUE(computes(compile(circuit), circuit));
}

}  // namespace
}  // namespace relucc::testing
