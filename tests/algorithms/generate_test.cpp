
#include <filesystem>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

Outcome run_generate(std::vector<std::string> words) {
  words.insert(words.begin(), "generate");
  return run_relucc(words);
}

std::vector<double> generated_outputs(const std::vector<std::string>& words,
                                      const std::vector<double>& inputs) {
  const Outcome outcome = run_generate(words);
  EXPECT_EQ(outcome.status, 0) << outcome.error;
  return interpret(parse_circuit(outcome.out), inputs, 1);
}

TEST(Generate, FormulasBindAsInMathematics) {
  EXPECT_THAT(
      generated_outputs({"approximate", "-q", "2", "--", "-x^2", "2^3^x", "8 / 2 / 2 - x - y",
                         "max(x1, 2*x0) ** 2", "floor(pi) + abs(-e) * 0"},
                        {0.5, 0.25}),
      ElementsAre(-0.25, 3.25, 1.25, 1, 3));
}

TEST(Generate, InterpolationReadsTheColumnsThatItIsGiven) {
  const Scratch scratch;
  const std::string file =
      scratch.write("s.csv", "Heights\r\nh;note;x;y\r\n1,5;first;0;1\r\n-2;second;0,5;1\r\n");
  EXPECT_THAT(generated_outputs(
                  {"interpolate", file, "-q", "1", "--inputs", "y,x", "--outputs", "h"}, {1, 0.5}),
              ElementsAre(-2));
  EXPECT_THAT(run_generate({"interpolate", file, "-q", "1"}).error,
              HasSubstr("s.csv:3: column 'note' holds 'first'"));
  const std::string bare = scratch.write("bare.csv", "0,1,3\n1,0,2\n");
  EXPECT_THAT(generated_outputs({"interpolate", bare, "-q", "1"}, {1, 0}), ElementsAre(2));
}

TEST(Generate, RefusesBadRequestsAndWritesNothing) {
  const Scratch scratch;
  const std::string twins = scratch.write("twins.csv", "x,y,y\n0,1,2\n");
  const std::string single = scratch.write("single.csv", "x\n0\n");
  const std::string pair = scratch.write("pair.csv", "x,y\n0.5,1\n");
  const std::string coin = scratch.write("coin.circ", "input r : bit\ny = not r\noutput y\n");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"tsp", "--cities", "40"}, "about 1.0e+14 neurons"},
      {{"apsp", "--vertices", "1"}, "--vertices"},
      {{"function", "--bits", "40"}, "about 1.1e+12 values"},
      {{"function"}, "either --values"},
      {{"sort", "--count", "3", "--type", "bit", "--max-value", "3"}, "not both"},
      {{"turing", "1RB1LB_1LA", "--steps", "4"}, "is not a machine"},
      {{"approximate", "sin(x", "-q", "3"}, "expected ')' at the end"},
      {{"approximate", "2x", "-q", "3"}, "expected an operator at 'x'"},
      {{"approximate", "1/x", "-q", "3"}, "is inf at (0)"},
      {{"approximate", "exp(100*x)", "-q", "3"}, "at (0.375), too large to hold exactly"},
      {{"apsp", "--vertices", "3", "--max-weight", "-1"}, "must be positive, not -1"},
      {{"derandomize", coin, "--random", "r"},
       "relucc: the circuit gives y=0 with probability 0.5"},
      {{"interpolate", pair, "-q", "25"}, "lower the precision"},
      {{"interpolate", twins, "-q", "1"}, "'y' must name one column"},
      {{"interpolate", single, "-q", "1"}, "at least two columns"}};
  for (auto [words, message] : cases) {
    words.insert(words.end(), {"-o", scratch.path("out.circ")});
    const Outcome outcome = run_generate(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.error, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("out.circ")));
  }
}

}  // namespace
}  // namespace relucc::testing
