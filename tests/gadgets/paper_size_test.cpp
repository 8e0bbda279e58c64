#include <fmt/format.h>

#include "gadgets/gate_cases.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/driver/table_one.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

// "depth/width/non-zeros" of the paper's network, which must not depend on the layout.
std::string paper_shape(const Circuit& circuit) {
  const auto shape = [&](Layout layout) {
    const Counts counts = count(compile(circuit, {.gates = Gates::paper, .layout = layout}));
    return fmt::format("{}/{}/{}", counts.depth, counts.width, counts.nonzeros);
  };
  const std::string skipping = shape(Layout::dag);
  EXPECT_EQ(skipping, shape(Layout::mlp));
  return skipping;
}

// The paper's bounds where they hold, and where they fail what its own lemmas come to.
std::pair<double, double> allowed_shape(const table_one::Row& row, const table_one::Sizes& sizes) {
  const double q = sizes.q;
  const auto bits = static_cast<double>(sizes.bits);
  if (row.source == "Lemma 32") {
    return {(4 * q + 3) + (10 * q + 18) + 1, 12 * q + 14};
  }
  if (row.source == "Lemma 33") {
    return {(4 * q + 3) + (4 * q + 2) * (4 * q + 2) + 2 + 1, (4 * q + 2) * (4 * q + 2) + 2};
  }
  double width = *row.width.value;
  if (row.source == "Lemma 15") {
    width = 2 * (std::exp2(q + 2) + 1);
  } else if (row.source == "Lemma 26" && sizes.count == 2) {
    width = 2 * bits;
  } else if (row.source == "Lemma 9") {
    const double formula = width - bits - 3 * std::exp2(bits);
    width = std::exp2(bits) * formula;
  }
  return {*row.depth.value, width};
}

TEST(PaperSizes, AreWithinTableOneOrItsCorrections) {
  for (const table_one::Sizes& sizes :
       {table_one::Sizes{1, 1, 2}, {2, 2, 3}, {3, 3, 4}, {4, 2, 5}, {7, 4, 8}, {6, 1, 17}}) {
    for (const table_one::Row& row : table_one::rows(sizes)) {
      for (const Layout layout : {Layout::dag, Layout::mlp}) {
        SCOPED_TRACE(
            fmt::format("{} on {}, layout {}", row.gate, row.operands, static_cast<int>(layout)));
        const std::optional<Counts> counts = table_one::measure(row, Gates::paper, layout);
        ASSERT_TRUE(counts);
        const auto [depth, width] = allowed_shape(row, sizes);
        EXPECT_LE(counts->depth, depth);
        EXPECT_LE(counts->width, width);
      }
    }
  }
}

TEST(PaperSizes, OfLogicAreTheLemmas) {
  const Type word = Type::bits(4);
  EXPECT_EQ(paper_shape(lone_gate("equal", {word, word})), "3/8/36");
  EXPECT_EQ(paper_shape(lone_gate("nand", {word, word})), "2/4/24");
  EXPECT_EQ(paper_shape(lone_gate("not", {word})), "1/4/12");
  EXPECT_EQ(paper_shape(lone_gate("and", {word, word})), "1/4/16");
  EXPECT_EQ(paper_shape(lone_gate("or", {word, word})), "1/4/20");
  EXPECT_EQ(paper_shape(lone_gate("xor", {word, word})), "2/8/32");
  EXPECT_EQ(paper_shape(lone_gate("imply", {word, word})), "1/4/16");
  EXPECT_EQ(paper_shape(lone_gate("identity", {word})), "1/8/16");
}

TEST(PaperSizes, OfNumberGatesAreTheRepairedLemmas) {
  const Type number = Type::fixed(2);
  EXPECT_EQ(paper_shape(lone_gate("const", {}, {-1.25}, number)), "1/2/4");
  EXPECT_EQ(paper_shape(lone_gate("at_least", {number}, {1})), "2/1/5");
  EXPECT_EQ(paper_shape(lone_gate("below", {number}, {1})), "2/1/5");
  EXPECT_EQ(paper_shape(lone_gate("in_closed", {number}, {1, 2})), "2/2/10");
  EXPECT_EQ(paper_shape(lone_gate("in_half_open", {number}, {1, 2})), "2/2/10");
  EXPECT_EQ(paper_shape(lone_gate("outside", {number}, {1, 2})), "2/2/11");
  EXPECT_EQ(paper_shape(lone_gate("is_point", {number, number, number}, {1, 1, 1})), "4/6/28");
  EXPECT_EQ(paper_shape(lone_gate("mod2", {Type::num(-2, 2)})), "2/6/24");
  EXPECT_EQ(paper_shape(lone_gate("max", std::vector(8, number))), "3/12/55");
  EXPECT_EQ(paper_shape(lone_gate("median", std::vector(5, number))), "5/10/173");
  EXPECT_EQ(paper_shape(lone_gate("majority", {Type::bits(5)})), "6/10/179");
  EXPECT_EQ(paper_shape(lone_gate("decode", {Type::bits(6)})), "1/2/15");
  EXPECT_EQ(paper_shape(lone_gate("encode", {number})), "15/171/2452");
  EXPECT_THAT(paper_shape(lone_gate("floor", {number})), StartsWith("7/34/"));
}

TEST(PaperSizes, OfWordArithmeticAreTheLemmas) {
  const Type word = Type::bits(4);
  EXPECT_EQ(paper_shape(lone_gate("add", {word, word})), "4/8/106");
  EXPECT_EQ(paper_shape(lone_gate("mul", {word, word})), "13/16/404");
  // These lemmas count B bits and a sign.
  for (std::size_t b = 1; b <= 6; ++b) {
    const Type wide = Type::bits(b + 1);
    const auto starts = [](std::size_t depth, std::size_t width) {
      return StartsWith(fmt::format("{}/{}/", depth, width));
    };
    EXPECT_THAT(paper_shape(lone_gate("neg", {wide})), starts(b + 2, 2 * b + 2));
    EXPECT_THAT(paper_shape(lone_gate("to_twos", {wide})), starts(2 * b + 4, 3 * b + 4));
    EXPECT_THAT(paper_shape(lone_gate("signed_add", {wide, wide})), starts(b + 2, 2 * b + 4));
  }
}

TEST(PaperSizes, OfAQuantifierAreItsCopiesAReluAndAMinimum) {
  const Circuit circuit = parse_circuit(R"(
    circuit formula
      input x : bits<2>
      input y : bits<2>
      same = equal x y
      low = slice same 0 1
      high = slice same 1 1
      ok = nand low high
      output ok
    end
    input y : bits<2>
    all = forall formula y
    output all)");
  // The formula has depth 5 and width 4.
  EXPECT_THAT(paper_shape(circuit), StartsWith("8/16/"));
  // A minimum of bits that is written out is Lemma 22 alone.
  EXPECT_THAT(paper_shape(lone_gate("min", std::vector(4, Type::bit()))), StartsWith("2/6/"));
}

TEST(PaperSizes, OfTablesOnTheSameOperandsAreOneEncoder) {
  const std::string values = " 0 1 1 0 1 0 0 1 1 0 1 1 0 0 1";
  const std::string start = "input x : fixed<1>\noutput x\n";
  const Circuit one = parse_circuit(start + "a = table x : bit" + values + "\noutput a");
  const Circuit two = parse_circuit(start + "a b = table x : bit" + values + " : fixed<1>" +
                                    values + "\noutput a\noutput b");
  const Counts counts = count(compile(two, {.gates = Gates::paper}));
  EXPECT_EQ(counts.neurons, compile(one, {.gates = Gates::paper}).neuron_count());
  EXPECT_EQ(counts.depth, 4U);
  EXPECT_EQ(counts.width, 30U);
  const Circuit plane = lone_gate("table", {Type::fixed(1), Type::fixed(1)}, {}, Type::fixed(1));
  EXPECT_THAT(paper_shape(plane), StartsWith("4/900/"));
}

std::string paper_refusal(const Circuit& circuit) {
  return compile_error(circuit, {.gates = Gates::paper});
}

TEST(PaperRefusals, NameTheGateTheLimitAndTheLeanWay) {
  for (const std::string_view name : {"floor", "ceil", "whole", "fraction", "encode"}) {
    const Circuit circuit = lone_gate(name, {Type::fixed(25)});
    EXPECT_THAT(
        paper_refusal(circuit),
        AllOf(HasSubstr(fmt::format("the gate 'y' ({} on fixed<25>) would take about", name)),
              HasSubstr("limit for one gate is 4000000"),
              HasSubstr("--gates lean takes a few neurons for each bit")));
    EXPECT_LT(compile(circuit).neuron_count(), 300U);
  }
  EXPECT_THAT(paper_refusal(lone_gate("table", {Type::bits(17)}, {}, Type::bit())),
              AllOf(HasSubstr("about 6946816 neurons"), HasSubstr("square root")));
  EXPECT_THAT(paper_refusal(lone_gate("mul", {Type::bits(256), Type::bits(256)})),
              HasSubstr("--gates lean builds it far smaller"));
}

TEST(PaperRefusals, CountEveryCopyUnderAQuantifier) {
  const auto quantified = [](int bits) {
    return parse_circuit(
        fmt::format("circuit p\ninput x : bits<{}>\ninput y : fixed<2>\nz = mul y y\nok = below z "
                    "1\noutput ok\n"
                    "end\ninput y : fixed<2>\nall = forall p y\noutput all",
                    bits));
  };
  EXPECT_THAT(paper_refusal(quantified(12)),
              AllOf(HasSubstr("the gate 'all' (forall over bits<12>)"),
                    HasSubstr("--gates lean simplifies")));
  EXPECT_NO_THROW(static_cast<void>(compile(quantified(12))));
  for (const int bits : {24, 64, 2000}) {
    const std::string gate = fmt::format("the gate 'all' (forall over bits<{}>)", bits);
    EXPECT_THAT(paper_refusal(quantified(bits)),
                AllOf(HasSubstr(gate), HasSubstr("--gates lean cannot expand")));
    EXPECT_THAT(compile_error(quantified(bits)),
                AllOf(HasSubstr(gate), HasSubstr("the limit is 20000000")));
  }
}

TEST(PaperRefusals, CountTheWholeCircuit) {
  std::string text = "input x0 : bits<48>\n";
  for (int gate = 0; gate < 50; ++gate) {
    text += fmt::format("x{} = mul x{} x0\n", gate + 1, gate);
  }
  EXPECT_THAT(paper_refusal(parse_circuit(text + "output x50")),
              HasSubstr("neurons under --gates paper, and the limit is 100000000"));
}

TEST(PaperRefusals, NameTheFormatThatWouldDo) {
  const Circuit circuit = lone_gate("ceil", {Type::fixed(3)});
  EXPECT_THAT(compile_error(circuit, {.gates = Gates::paper, .format = NumberFormat::bfloat16}),
              AllOf(HasSubstr("(ceil on fixed<3>)"), HasSubstr("--dtype float16")));
}

}  // namespace
}  // namespace relucc::testing
