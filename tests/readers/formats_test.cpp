#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "readers/helpers.hpp"
#include "relucc/readers/ports.hpp"

namespace relucc::testing {
namespace {

std::string table_of(std::string_view text, const ReadOptions& options = {}) {
  return truth_table(read_circuit_bytes(text, "file", options));
}

TEST(Ports, OnlyARunFromZeroMerges) {
  const std::vector<std::string_view> names{"a[0]", "a[1]", "a[3]", "b[1]", "b[0]", "",
                                            "a[0]", "a[1]", "c[0]", "d[1]", "a~2",  "a"};
  EXPECT_EQ(port_list(merge_columns(names, 'i')),
            "a:2 a[3]:1 b[1]:1 b[0]:1 i5:1 a~2:2 c[0]:1 d[1]:1 a~2~2:1 a~3:1");
}

TEST(Steps, ColumnsGoStepByStepAndNamesEndInTheStep) {
  const Circuit circuit = read_circuit_bytes(
      "INPUT(a[0])\nINPUT(a[1])\nOUTPUT(q)\nOUTPUT(q)\nq = DFF(n)\nn = XOR(q, a[1])\n", "f.bench",
      {.steps = 3});
  EXPECT_EQ(port_list(circuit.inputs()), "a@0:2 a@1:2 a@2:2");
  EXPECT_EQ(port_list(circuit.outputs()), "q@0:1 q~2@0:1 q@1:1 q~2@1:1 q@2:1 q~2@2:1");
  EXPECT_EQ(answer(circuit, "010100"), "001100");
  EXPECT_THAT(distinct_names(circuit), ::testing::IsSupersetOf({"n@0", "q@2", "a[1]@1"}));
}

TEST(Steps, ACircuitWithNoStateIsRepeated) {
  for (const char* text : {"01\n", "input a : bit\nb = not a\noutput b\n", "p cnf 1 1\n-1 0\n"}) {
    EXPECT_EQ(table_of(text, {.steps = 2}), "11 10 01 00");
    EXPECT_TRUE(read_circuit_bytes(text, "f", {.steps = 2}).outputs()[1].name.ends_with("@1"));
  }
}

TEST(Netlists, ADeepChainInReverseOrderNeedsNoStack) {
  constexpr int depth = 100'001;
  std::string text = fmt::format("INPUT(n0)\nOUTPUT(n{})\n", depth);
  for (int k = depth; k > 0; --k) {
    text += fmt::format("n{} = NOT(n{})\n", k, k - 1);
  }
  EXPECT_EQ(table_of(text), "1 0");
}

TEST(Netlists, ANegationIsMadeOnceAndOnlyIfUsed) {
  EXPECT_EQ(gate_list(read_circuit_bytes("aag 4 2 0 1 2\n2\n4\n8\n6 3 4\n8 3 6\n", "f")),
            "not and and");
  EXPECT_EQ(gate_list(read_circuit_bytes("2 3\n1 1\n1 1\n1 1 0 1 INV\n1 1 1 2 INV\n", "f")), "");
}

TEST(Netlists, ALooseEndThatNothingReadsIsHarmless) {
  EXPECT_EQ(table_of("INPUT(a)\nOUTPUT(y)\ny = NOT(a)\nidle = AND(a, loose)\n"), "1 0");
}

TEST(Aiger, EveryPropertyIsAFurtherOutput) {
  const Circuit circuit =
      read_circuit_bytes("aag 1 1 0 1 0 1 1 1 1\n2\n2\n3\n1\n2\n0\n2\n3\nf0 fair\nc\n", "f");
  EXPECT_EQ(port_list(circuit.outputs()), "o0:1 o1:1 c0:1 j0:2 fair:1");
  EXPECT_EQ(truth_table(circuit), "011001 101010");
}

TEST(Aiger, AnUninitializedLatchStartsAtZero) {
  EXPECT_EQ(table_of("aag 1 0 1 1 0\n2 3 2\n2\n", {.steps = 3}), "010");
}

TEST(Aiger, UnusedVariablesCostNothing) {
  EXPECT_EQ(table_of("aag 4000000000000 1 0 1 0\n8000000000000\n8000000000001\n"), "1 0");
}

TEST(Bench, TakesWideGatesAndMultiplexers) {
  EXPECT_EQ(table_of("INPUT(s)\nINPUT(a)\nINPUT(b)\nOUTPUT(x)\nOUTPUT(m)\nOUTPUT(n)\n"
                     "x = XNOR(s, a, b)\nm = MUX(s, a, b)\nn = NAND(a)\n"),
            "101 001 010 110 001 111 100 010");
}

TEST(Bench, TakesFlipFlopsAsAbcWritesThem) {
  const std::string start = "INPUT(d)\nOUTPUT(q)\nq = DFFRSE( d, gnd, gnd, gnd, ";
  EXPECT_EQ(table_of(start + "gnd )\n", {.steps = 2}), "00 00 01 01");
  EXPECT_THAT(refusal(start + "d )\n", "f.bench", {.steps = 2}),
              ::testing::StartsWith("f.bench:3: DFFRSE is read only as"));
}

TEST(Blif, ACellOfYosyssComesWithAdvice) {
  EXPECT_THAT(refusal(".model m\n.inputs c d\n.outputs q\n.subckt $_DFFE_PP_ C=c D=d Q=q\n", "f"),
              ::testing::HasSubstr("dffunmap"));
}

TEST(Blif, EveryCoverOfThreeInputsIsReadRight) {
  for (unsigned function = 0; function < 512; ++function) {
    const unsigned value = function / 256;
    std::string text = ".inputs a b c\n.outputs y\n.names a b c y\n";
    std::vector<unsigned> expected;
    for (unsigned point = 0; point < 8; ++point) {
      const bool listed = ((function >> point) & 1U) != 0;
      text += listed ? fmt::format("{:03b} {}\n", point, value) : "";
      expected.push_back(function % 256 == 0 ? 0 : listed ? value : 1 - value);
    }
    ASSERT_EQ(table_of(text + ".end"), fmt::to_string(fmt::join(expected, " "))) << text;
  }
}

TEST(Blif, ParitiesAndMultiplexersBecomeOneGate) {
  const auto gates = [](const std::string& cover) {
    return gate_list(read_circuit_bytes(".inputs a b c\n.outputs y\n.names " + cover, "f"));
  };
  EXPECT_EQ(gates("a b y\n01 1\n10 1\n"), "xor");
  EXPECT_EQ(gates("a b y\n01 0\n10 0\n"), "equal");
  EXPECT_EQ(gates("a b c y\n001 1\n010 1\n100 1\n111 1\n"), "xor");
  EXPECT_EQ(gates("a b c y\n1-0 1\n-11 1\n"), "mux");
  EXPECT_EQ(gates("a b c y\n1-- 1\n-1- 1\n--1 1\n"), "or");
  EXPECT_EQ(gates("a b c y\n111 0\n"), "nand");
}

constexpr std::string_view two_lanes =
    ".model top\n.inputs a\n.outputs y\n.subckt pair p=a q=m x=m z=y\n.cname both\n"
    ".model pair\n.inputs p q\n.outputs x z\n.subckt inv i=p o=x\n.subckt inv i=q o=z\n"
    ".model inv\n.inputs i\n.outputs o\n.names i o\n0 1\n";

TEST(Blif, ALoopThroughAnInstanceNeedNotBeACycle) { EXPECT_EQ(table_of(two_lanes), "0 1"); }

TEST(Blif, InstancePathsBecomeScopes) {
  EXPECT_THAT(distinct_names(read_circuit_bytes(two_lanes, "f")),
              ::testing::IsSupersetOf({"both/inv/o", "both/inv~2/o", "both/x", "m"}));
}

TEST(Blif, TopChoosesAnotherModel) { EXPECT_EQ(table_of(two_lanes, {.top = "inv"}), "1 0"); }

TEST(Blif, AClockAmongTheInputsIsNoColumn) {
  const Circuit circuit = read_circuit_bytes(
      ".model top\n.inputs clk d\n.outputs y\n.conn clk c\n.subckt ff c=c d=d q=m\n"
      ".latch m y re clk 1\n.model ff\n.inputs c d\n.outputs q\n.latch d q re c 2\n",
      "f", {.steps = 3});
  EXPECT_EQ(port_list(circuit.inputs()), "d@0:1 d@1:1 d@2:1");
  EXPECT_EQ(answer(circuit, "100"), "101");
}

TEST(Bristol, AOnePartyCircuitHasOneInput) {
  const Circuit circuit = read_circuit_bytes("1 3\n2 0 1\n\n2 1 0 1 2 AND\n", "f.txt");
  EXPECT_EQ(port_list(circuit.inputs()), "i0:2");
  EXPECT_EQ(truth_table(circuit), "0 0 0 1");
}

TEST(Cnf, EmptyClausesAndFormulas) {
  EXPECT_EQ(table_of("p cnf 1 0\n"), "1 1");
  EXPECT_EQ(table_of("p cnf 1 2\n1 0\n0\n"), "0 0");
}

TEST(Pla, WithNoOnSetItIsWhatTheRowsLeaveOut) {
  EXPECT_EQ(table_of(".i 2\n.o 1\n.type r\n00 0\n01 -\n"), "0 1 1 1");
  EXPECT_EQ(table_of(".i 2\n.o 1\n.type dr\n00 0\n01 -\n"), "0 0 1 1");
}

TEST(Pla, AContradictionIsFoundAmongManyRows) {
  std::string text = ".i 12\n.o 1\n.type fr\n";
  for (int point = 0; point < 4096; ++point) {
    text += fmt::format("{:012b} {}\n", point, point == 2730 ? 1 : 0);
  }
  EXPECT_EQ(refusal(text, "f"), "no error");
  EXPECT_EQ(refusal(text + "1-1-1-1-1-1- 0\n", "f"),
            "f:4100: this row makes output 0 be 0, at a point where line 2734 makes it 1");
}

TEST(Truth, IsOneTable) {
  const Circuit circuit = read_circuit_bytes("0010\n1110\n", "f.truth");
  EXPECT_EQ(gate_list(circuit), "table slice slice");
  EXPECT_EQ(truth_table(circuit), "00 01 11 01");
  EXPECT_EQ(truth_table(read_circuit_bytes("1\n0\n", "f.truth")), "10");
}

}  // namespace
}  // namespace relucc::testing
