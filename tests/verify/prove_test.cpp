#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "relucc/algorithms/graphs.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/passes/scramble.hpp"
#include "relucc/readers/read.hpp"
#include "relucc/verify/verify.hpp"
#include "support/campaigns.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"
#include "support/proofs.hpp"
#include "verify/mutants.hpp"

namespace relucc::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::array all_modes{Optimize::none, Optimize::size, Optimize::depth};

Circuit cubic(std::string_view type) {
  return parse_circuit(fmt::format(R"(
    input x : {0}
    input a : {0}
    input b : {0}
    k = const {0} -1.25
    p = mul a x
    q = add p b
    r = mul q x
    s = sub r k
    y = mul s x
    output y)",
                                   type));
}

void expect_proved_in_every_mode(const Circuit& circuit) {
  for (const Optimize mode : all_modes) {
    EXPECT_TRUE(proves(compile(circuit, {.optimize = mode}), circuit))
        << "mode " << static_cast<int>(mode);
  }
}

TEST(Prove, WideGatesInEveryMode) {
  for (const std::string_view gate :
       {"add bits<64> 2", "mul bits<32> 2", "add bits<32> 5", "lt bits<100> 2",
        "majority bits<64> 1", "rem bits<12> 2", "add fixed<20> 2", "mul fixed<12> 2",
        "mul num<-99999,999999> 2", "median fixed<9> 5", "max fixed<12> 4", "encode fixed<12> 1",
        "div fixed<4> 2"}) {
    SCOPED_TRACE(gate);
    expect_proved_in_every_mode(gate_on_inputs(gate));
  }
}

TEST(Prove, WideDivisionInEveryMode) {
  for (const std::string_view gate :
       {"div bits<64> 2", "rem bits<64> 2", "rem bits<23> 2", "div fixed<12> 2",
        "reciprocal fixed<14> 1", "div num<-999999,9999999> 2"}) {
    SCOPED_TRACE(gate);
    expect_proved_in_every_mode(gate_on_inputs(gate));
  }
}

// The divisor travels as a few numbers, and the quotient's bits packed.
TEST(Prove, WideDivisionInStrictLayers) {
  for (const auto& [gate, most] :
       {std::pair("div bits<32> 2", 3168), std::pair("rem bits<45> 2", 9000)}) {
    const Circuit circuit = gate_on_inputs(gate);
    const Network network = compile(circuit, {.layout = Layout::mlp});
    EXPECT_LE(network.neuron_count(), most) << gate;
    EXPECT_TRUE(proves(network, circuit)) << gate;
  }
}

TEST(Prove, AnExponentialWithTooManyValuesToTry) {
  const Circuit circuit =
      gate_on_inputs(full_or_brief<std::string_view>("exp fixed<12> 1", "exp fixed<8> 1"));
  EXPECT_TRUE(proves(compile(circuit), circuit));
}

TEST(Prove, TheMedianOfManyBytes) {
  expect_proved_in_every_mode(gate_on_inputs("median num<0,255> 49"));
}

TEST(Prove, WideDivisionOfOperandsThatArePartlyConstant) {
  const std::string inputs = "input x : bits<64>\ninput n : bits<29>\nw = convert n : bits<64>\n";
  for (const std::string_view operands : {"x k", "x w", "w x", "k x"}) {
    for (const std::string_view constant : {"1000000007", "6000000000000"}) {
      const std::string text = fmt::format("{}k = const bits<64> {}\ny = rem {}\noutput y\n",
                                           inputs, constant, operands);
      const Circuit circuit = parse_circuit(text);
      EXPECT_TRUE(proves(compile(circuit), circuit)) << text;
    }
  }
}

TEST(Prove, APolynomialInEveryMode) { expect_proved_in_every_mode(cubic("fixed<5>")); }

TEST(Prove, ShortestPathsOnSixteenVerticesInEveryMode) {
  expect_proved_in_every_mode(shortest_paths({.vertices = 16, .max_weight = 10000}));
}

TEST(Prove, WideGatesAfterEveryPass) {
  for (const Circuit& circuit : {gate_on_inputs("add bits<64> 2"), cubic("fixed<7>"),
                                 gate_on_inputs("min num<-300,300> 6")}) {
    EXPECT_TRUE(proves(compile(circuit, {.layout = Layout::mlp}), circuit));
    EXPECT_TRUE(proves(compile(circuit, {.patchable = true}), circuit));
    EXPECT_TRUE(proves(scramble(compile(circuit), {.off_kink = true}), circuit));
  }
  const Circuit polynomial = cubic("fixed<5>");
  EXPECT_TRUE(proves(compile(polynomial, {.restore = true}), polynomial));
}

TEST(Prove, RandomCircuitsAfterEveryPass) {
  for (std::uint64_t seed = 0; seed < rounds(40); ++seed) {
    const Circuit circuit = seed % 2 == 0 ? random_typed(seed) : random_logic(seed, {24, 120, 6});
    SCOPED_TRACE(print_circuit(circuit));
    const Network network = compile(circuit, {.optimize = all_modes[seed % 3],
                                              .layout = seed % 8 < 4 ? Layout::mlp : Layout::dag,
                                              .format = NumberFormat::float64,
                                              .restore = seed % 5 < 2});
    EXPECT_TRUE(proves(network, circuit));
    EXPECT_TRUE(proves(scramble(network, {.seed = seed, .off_kink = seed % 4 < 2}), circuit));
  }
}

TEST(Prove, ThePapersGates) {
  for (const std::string_view gate : {"add bits<32> 2", "mul bits<8> 2", "add fixed<3> 2",
                                      "min num<-999,999> 7", "median num<-999,999> 5"}) {
    const Circuit circuit = gate_on_inputs(gate);
    EXPECT_TRUE(proves(compile(circuit, {.gates = Gates::paper}), circuit)) << gate;
  }
}

TEST(Prove, ThePapersMultiplierOfWideNumbers) {
  for (const Circuit& circuit :
       {gate_on_inputs(full_or_brief<std::string_view>("mul fixed<8> 2", "mul fixed<6> 2")),
        parse_circuit("input x : fixed<5>\ninput a : fixed<5>\ninput b : fixed<5>\n"
                      "k = const fixed<5> -1.25\np = mul x x\nq = mul k a\nr = mul p q\n"
                      "y = mul r b\noutput y\n")}) {
    EXPECT_TRUE(proves(compile(circuit, {.gates = Gates::paper}), circuit));
  }
}

TEST(Prove, NeedsOnlyTheWeights) {
  const auto gate = [](std::string_view full, std::string_view brief) {
    return gate_on_inputs(full_or_brief(full, brief));
  };
  for (const Circuit& circuit :
       {gate("add bits<32> 2", "add bits<10> 2"), gate("max fixed<3> 3", "max fixed<1> 3"),
        gate("mul bits<6> 2", "mul bits<3> 2"), random_logic(1, {40, rounds(200), 8})}) {
    for (const Optimize mode : all_modes) {
      EXPECT_TRUE(proves(stripped(compile(circuit, {.optimize = mode})), circuit));
    }
  }
}

TEST(Prove, ASourceThatIsWrittenDifferently) {
  const Circuit other = parse_circuit(R"(
    input x0 : bits<40>
    input x1 : bits<40>
    odd = xor x0 x1
    both = and x1 x0
    carries = lshift both
    y = add odd carries
    output y)");
  EXPECT_TRUE(proves(compile(gate_on_inputs("add bits<40> 2")), other));
}

TEST(Prove, OperandsInAnotherOrderWhereOrderDoesNotMatter) {
  const auto verdict = [](std::string_view type, std::string_view ours, std::string_view theirs) {
    const auto circuit = [&](std::string_view gate) {
      return parse_circuit(fmt::format(
          "input a : {0}\ninput b : {0}\ninput c : {0}\ny = {1}\noutput y", type, gate));
    };
    return prove(compile(circuit(ours)), circuit(theirs), {.test_first = false}).verdict;
  };
  EXPECT_EQ(verdict("bits<32>", "mul a b", "mul b a"), Verdict::proved);
  EXPECT_EQ(verdict("fixed<12>", "mul a b", "mul b a"), Verdict::proved);
  EXPECT_EQ(verdict("fixed<12>", "median a b c", "median c a b"), Verdict::proved);
  EXPECT_EQ(verdict("bits<32>", "mul a b", "mul a c"), Verdict::refuted);
  EXPECT_EQ(verdict("bits<32>", "sub a b", "sub b a"), Verdict::refuted);
  EXPECT_EQ(verdict("fixed<3>", "add a b c", "add c b a"), Verdict::refuted);
}

TEST(Prove, FindsARareFaultFarFromTheOutputs) {
  const Circuit circuit = shortest_paths({.vertices = full_or_brief(12U, 5U), .max_weight = 10000});
  std::string text = print_circuit(circuit);
  const std::size_t first = text.find("d_1_2 = min");
  text.insert(text.find('\n', first),
              "\nrare = is_point w_0_1 w_0_2 w_0_3 w_0_4 3 7 11 13\nd_1_2 = mux rare least w_1_2");
  const Circuit nearly = parse_circuit(text.replace(first, 5, "least"));
  for (const ProveResult& result :
       {prove(compile(circuit), nearly), prove(compile(nearly), circuit)}) {
    ASSERT_EQ(result.verdict, Verdict::refuted);
    EXPECT_THAT(std::span(result.counterexample->inputs).first(4),
                ::testing::ElementsAre(3, 7, 11, 13));
  }
}

TEST(Prove, FindsTheOneInputInTwoToTheSixtyFour) {
  const Circuit nearly = parse_circuit(R"(
    input a : bits<32>
    input b : bits<32>
    both = concat a b
    secret = const bits<64> 0x9e3779b97f4a7c15
    hit = eq both secret
    product = mul a b
    y = mux hit product a
    output y)");
  const Circuit exact = gate_on_inputs("mul bits<32> 2");
  for (const Optimize mode : all_modes) {
    for (const bool is_network_wrong : {false, true}) {
      const Network network = compile(is_network_wrong ? nearly : exact, {.optimize = mode});
      const Circuit& source = is_network_wrong ? exact : nearly;
      EXPECT_FALSE(verify(network, source, {.samples = 1000}).counterexample);
      const ProveResult result = prove(network, source);
      ASSERT_EQ(result.verdict, Verdict::refuted);
      for (std::size_t bit = 0; bit < 64; ++bit) {
        EXPECT_EQ(result.counterexample->inputs[bit], 0x9e3779b97f4a7c15U >> bit & 1U);
      }
    }
  }
}

TEST(Prove, RefutesAClaimThatFailsOnOneInput) {
  const Circuit circuit = gate_on_inputs("majority bits<41> 1");
  Network network = compile(circuit, {.optimize = Optimize::none});
  network.claims[0].high -= 1;
  const ProveResult result = prove(network, circuit, {.test_first = false});
  ASSERT_EQ(result.verdict, Verdict::refuted);
  EXPECT_EQ(result.counterexample->broken_claim, 0);
  EXPECT_THAT(result.counterexample->description, HasSubstr("the outputs agree, but row 0"));
}

TEST(Prove, SeesAnErrorThatFloat64WouldRoundAway) {
  const Circuit circuit = gate_on_inputs("add num<1,1000> 2");
  Network network = stripped(compile(circuit));
  network.rows.bias.back() = std::ldexp(1.0, -80);
  ASSERT_EQ(plain_outputs(network, std::array{1.0, 2.0})[0], 3);
  for (const bool test_first : {false, true}) {
    const ProveResult result = prove(network, circuit, {.test_first = test_first});
    ASSERT_EQ(result.verdict, Verdict::refuted);
    EXPECT_THAT(result.counterexample->description, HasSubstr("2^-80 (not a num<2,2000>)"));
  }
}

TEST(Prove, IsUndecidedOnceTheBudgetIsSpent) {
  const Circuit circuit = gate_on_inputs("mul bits<32> 2");
  const Network network = stripped(compile(circuit));
  for (const double budget : {0.0, 0.2}) {
    const ProveResult result = prove(network, circuit, {.budget = budget});
    EXPECT_EQ(result.verdict, Verdict::undecided);
    EXPECT_THAT(result.explanation, HasSubstr("budget"));
  }
  EXPECT_THAT(prove(network, circuit, {.budget = 1, .test_first = false}).explanation,
              HasSubstr("no hints"));
  EXPECT_THAT(error_of([&] { static_cast<void>(prove(network, circuit, {.budget = -1})); }),
              HasSubstr("0 or more"));
}

class ProveCorpus : public CorpusTest {};

// bench/proof.py has the whole corpus.
TEST_F(ProveCorpus, InEveryMode) {
  for (const char* name : full_or_brief<std::vector<const char*>>(
           {"epfl/sin.aig", "epfl/i2c.aig", "iscas85/c6288.bench", "bristol/adder64.txt",
            "cnf/uuf50-01.cnf", "pla/opa.pla"},
           {"iscas85/c432.bench", "bristol/adder64.txt", "pla/rd53.pla"})) {
    SCOPED_TRACE(name);
    expect_proved_in_every_mode(read_circuit(corpus() / name));
  }
  expect_proved_in_every_mode(
      read_circuit(corpus() / "iscas89/s298.bench", {.steps = full_or_brief(8U, 2U)}));
}

}  // namespace
}  // namespace relucc::testing
