
#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

std::string outcome(std::string_view text, Gates gates, NumberFormat format) {
  return compile_error(parse_circuit(text), {.gates = gates, .format = format});
}

TEST(FormatRefusal, NamesTheGateBesideAPortThatDoesNotFit) {
  EXPECT_THAT(
      outcome("input a : fixed<12>\ny = add a a\noutput y", Gates::lean, NumberFormat::float32),
      StartsWith("the input 'a' : fixed<12>, read by the gate 'y' (add on fixed<12>), cannot"));
  EXPECT_THAT(outcome("input a : fixed<12>\noutput a", Gates::lean, NumberFormat::float32),
              StartsWith("the input 'a' : fixed<12> cannot"));
  EXPECT_THAT(
      outcome("input a : bit\ny = table a : num<0,1000> 0 1000\noutput z = y", Gates::lean,
              NumberFormat::int8),
      StartsWith("the output 'z' : num<0,1000>, from the gate 'y' (table on bits<1>), cannot"));
}

TEST(FormatRefusal, OffersLeanBesideAWiderFormat) {
  constexpr std::string_view text = "input a : bits<5>\ny = majority a\noutput y";
  EXPECT_THAT(outcome(text, Gates::paper, NumberFormat::int8),
              EndsWith("(--dtype bfloat16), and --gates lean is exact in int8"));
  EXPECT_EQ(outcome(text, Gates::paper, NumberFormat::bfloat16), "no error");
  EXPECT_EQ(outcome(text, Gates::lean, NumberFormat::int8), "no error");
}

TEST(FormatRefusal, OffersLeanWhereNoFormatHoldsThePapersNetwork) {
  constexpr std::string_view text = "input a : num<-100,100,45>\ny = floor a\noutput y";
  EXPECT_THAT(
      outcome(text, Gates::paper, NumberFormat::float64),
      EndsWith("no format will do under --gates paper, but --gates lean is exact in float64"));
  EXPECT_THAT(outcome(text, Gates::paper, NumberFormat::float32),
              EndsWith("but --gates lean is exact in float64 (--dtype float64)"));
  EXPECT_EQ(outcome(text, Gates::lean, NumberFormat::float64), "no error");
}

TEST(FormatRefusal, DoesNotOfferLeanWhereItFailsToo) {
  constexpr std::string_view text =
      "input a : num<0,9007199254740991>\ninput b : num<0,9007199254740991>\ny = lt a b\noutput y";
  EXPECT_THAT(outcome(text, Gates::paper, NumberFormat::float64),
              EndsWith("even under --gates lean, so use narrower numbers, or words of bits"));
  EXPECT_THAT(outcome(text, Gates::lean, NumberFormat::float64),
              EndsWith("no format will do, so use narrower numbers, or words of bits"));
}

}  // namespace
}  // namespace relucc::testing
