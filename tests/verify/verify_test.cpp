#include "relucc/verify/verify.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/network/file.hpp"
#include "relucc/readers/read.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"
#include "support/proofs.hpp"
#include "verify/mutants.hpp"

namespace relucc::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string refusal(const Network& network, const Circuit& source) {
  return error_of([&] { static_cast<void>(verify(network, source)); });
}

TEST(Verify, TriesAllInputsWhereThereAreFew) {
  const Circuit circuit = gate_on_inputs("mul fixed<2> 2");
  const VerifyResult result = verify(compile(circuit), circuit);
  EXPECT_TRUE(result.exhaustive);
  EXPECT_EQ(result.inputs_tried, 63 * 63);
  EXPECT_FALSE(result.counterexample);
}

TEST(Verify, BiasedSamplesFindWhatUniformOnesWouldNot) {
  const Network network = compile(gate_on_inputs("lt bits<64> 2"));
  const Circuit source = gate_on_inputs("le bits<64> 2");
  const VerifyResult result = verify(network, source, {.seed = 5, .samples = 1000});
  EXPECT_FALSE(result.exhaustive);
  ASSERT_TRUE(result.counterexample);
  EXPECT_THAT(result.counterexample->description, HasSubstr("the network gives 0, the source 1"));
}

TEST(Verify, RangesMakeUpAnExhaustiveTest) {
  const Network network = compile(gate_on_inputs("lt bits<3> 2"));
  const Circuit source = gate_on_inputs("le bits<3> 2");
  ASSERT_EQ(count_inputs(network.inputs), 64);
  for (std::uint64_t first = 0; first < 64; ++first) {
    EXPECT_EQ(verify_range(network, source, first, 1).counterexample.has_value(), first % 9 == 0);
  }
  EXPECT_THAT(error_of([&] { static_cast<void>(verify_range(network, source, 60, 5)); }),
              HasSubstr("pass the end"));
}

TEST(Verify, FindsAFaultOnAnyOneInputOfAnEnumeration) {
  const std::string ports = "input w : bits<2>\ninput x : num<-3,3,1>\ninput v : bits<2>\n";
  for (const std::string_view output : {"output x\n", "output v\n"}) {
    const Circuit source = parse_circuit(ports + std::string(output));
    for (int fault = 0; fault < 4 * 13 * 4; ++fault) {
      // The inputs' number in the enumeration, less the fault's, and a peak where that is zero.
      const Affine away = Affine::of(0) + 2 * Affine::of(1) + 8 * Affine::of(2) +
                          52 * Affine::of(3) + 104 * Affine::of(4) + (24.0 - fault);
      const Affine peak = Affine::of(5) - 2 * Affine::of(6) + Affine::of(7);
      Network network{.inputs = source.inputs(), .outputs = source.outputs()};
      for (const double shift : {-1, 0, 1}) {
        network.rows.append(away + shift);
      }
      if (network.output_columns() == 2) {
        network.rows.append(Affine::of(3));
      }
      network.rows.append(Affine::of(network.output_columns() == 2 ? 4 : 2) + peak);
      const VerifyResult result = verify(network, source);
      ASSERT_TRUE(result.counterexample) << fault;
      EXPECT_EQ(result.inputs_tried, fault + 1);
      EXPECT_EQ(verify_range(network, source, 7, 128).counterexample.has_value(),
                fault >= 7 && fault < 135);
    }
  }
}

TEST(Verify, SaysWhenFloat64IsNotEnough) {
  const Circuit circuit = gate_on_inputs("identity num<0,9> 1");
  Network network = stripped(compile(circuit));
  network.rows = {};
  network.rows.append(Affine::of(0) + 0x1p60);
  network.rows.append(Affine::of(1) - 0x1p60);
  const VerifyResult result = verify(network, circuit);
  EXPECT_TRUE(result.beyond_float64);
  EXPECT_FALSE(result.counterexample);
}

TEST(Verify, RefusesOtherPortsAndMalformedRows) {
  const Circuit circuit = gate_on_inputs("and bits<4> 2");
  Network network = compile(circuit);
  EXPECT_THAT(refusal(network, gate_on_inputs("and bits<4> 3")),
              AllOf(HasSubstr("8 input columns"), HasSubstr("12")));
  EXPECT_THAT(refusal(compile(gate_on_inputs("abs fixed<2> 1")), gate_on_inputs("abs fixed<3> 1")),
              HasSubstr("is fixed<2>, where the source has"));
  network.rows.weight[0] = std::numeric_limits<double>::infinity();
  EXPECT_THAT(refusal(network, circuit), HasSubstr("not finite"));
  network.rows.source[0] = 8;
  EXPECT_THAT(refusal(network, circuit), HasSubstr("not earlier"));
}

Circuit lifted(const Network& network, bool ascii = false) {
  return read_circuit_bytes(lift(network, {.ascii = ascii}).value(), ascii ? "x.aag" : "x.aig");
}

TEST(Lift, GivesTheFunctionOfTheWeights) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Circuit circuit = random_logic(seed);
    const Network network = compile(circuit, {.optimize = static_cast<Optimize>(seed % 3)});
    const Samples all = test_inputs(circuit.inputs());
    const Circuit result = lifted(seed % 4 == 0 ? stripped(network) : network, seed % 2 == 0);
    EXPECT_EQ(interpret(result, all.values, all.count), interpret(circuit, all.values, all.count));
  }
}

TEST(Lift, FollowsEditedWeightsAndNotTheHints) {
  Network network = compile(gate_on_inputs("and bit 2"));
  network.rows.weight[0] = -1;
  network.rows.bias[0] = 0;
  const std::array<double, 8> inputs{0, 0, 1, 0, 0, 1, 1, 1};
  EXPECT_THAT(interpret(lifted(network), inputs, 4), ::testing::ElementsAre(0, 0, 1, 0));
}

TEST(Lift, CodesFixedAsMagnitudeAndSign) {
  const Circuit coded = parse_circuit(R"(
    input a : bits<6>
    input b : bits<6>
    x = decode a
    y = decode b
    product = mul x y
    word = encode product
    output word)");
  EXPECT_TRUE(proves(compile(lifted(compile(gate_on_inputs("mul fixed<2> 2")))), coded));
}

TEST(Lift, CodesNumAsStepsAboveItsLowestValue) {
  // -1, -0.5, 0, 0.5 and 1 are 0 to 4, and a greater code means 1. Their sizes are 0 to 2.
  const Circuit result = lifted(compile(gate_on_inputs("abs num<-1,1,1> 1")));
  const std::array<std::uint64_t, 8> sizes{2, 1, 0, 1, 2, 2, 2, 2};
  for (std::uint64_t code = 0; code < sizes.size(); ++code) {
    EXPECT_EQ(interpret(result, value_at_rank(Type::bits(3), code)),
              value_at_rank(Type::bits(2), sizes[code]));
  }
}

TEST(Lift, RefusesAnOutputThatLeavesItsType) {
  Network network = compile(gate_on_inputs("and bit 2"));
  network.rows.weight.back() = 2;
  EXPECT_THAT(error_of([&] { static_cast<void>(lift(network)); }), HasSubstr("x0=1 x1=1"));
}

class VerifyCommand : public ::testing::Test {
 protected:
  void SetUp() override { save_network(compile(read_circuit(source)), network); }

  Scratch scratch;
  std::string source = scratch.write("lt.circ", print_circuit(gate_on_inputs("lt bits<40> 2")));
  std::string other = scratch.write("le.circ", print_circuit(gate_on_inputs("le bits<40> 2")));
  std::string network = scratch.path("lt.safetensors");
};

TEST_F(VerifyCommand, NeverCallsATestAProof) {
  const Outcome test = run_relucc({"verify", network, source, "--samples", "500", "--seed", "3"});
  EXPECT_EQ(test.status, 0);
  EXPECT_THAT(test.out, StartsWith("equal on 500 random inputs (seed 3)"));
  const Outcome proof = run_relucc({"verify", network, source, "--prove"});
  EXPECT_EQ(proof.status, 0);
  EXPECT_THAT(proof.out, AllOf(StartsWith("proved"), HasSubstr("its certificate holds")));
}

TEST_F(VerifyCommand, HasAnExitStatusForEachOutcome) {
  const Outcome refuted = run_relucc({"verify", network, other, "--prove"});
  EXPECT_EQ(refuted.status, 1);
  EXPECT_THAT(refuted.out, AllOf(StartsWith("refuted"), HasSubstr("input: x0=")));
  EXPECT_EQ(run_relucc({"verify", network, other}).status, 1);
  EXPECT_EQ(run_relucc({"verify", network, source, "--prove", "--budget", "0"}).status, 3);
  EXPECT_EQ(run_relucc({"verify", network, source, "--prove", "--samples", "9"}).status, 2);
  EXPECT_EQ(run_relucc({"verify", network, source, "--exhaustive"}).status, 2);
}

TEST_F(VerifyCommand, ProvesAFileOfFourTensorsAndClaimsNoCertificate) {
  save_network(stripped(load_network(network)), network);
  const Outcome proof = run_relucc({"verify", network, source, "--prove"});
  EXPECT_EQ(proof.status, 0);
  EXPECT_THAT(proof.out, ::testing::Not(HasSubstr("certificate holds")));
}

TEST_F(VerifyCommand, LiftWritesASourceThatTheNetworkEquals) {
  const std::string circuit = scratch.path("lifted.aig");
  ASSERT_EQ(run_relucc({"lift", network, "-o", circuit}).status, 0);
  EXPECT_EQ(run_relucc({"verify", network, circuit, "--prove"}).status, 0);
  EXPECT_EQ(run_relucc({"lift", network, "-o", scratch.path("lifted.blif")}).status, 2);
}

}  // namespace
}  // namespace relucc::testing
