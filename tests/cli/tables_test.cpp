// The tables of tests/cases/faults, from the command line.

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace relucc::testing {
namespace {

using ::testing::HasSubstr;

std::string table_case(std::string_view name) {
  return project_root() / "tests/cases/faults" / name;
}

/// Compiles the circuit and runs it.
Outcome run_circuit(const std::string& circuit, std::vector<std::string> words) {
  const Scratch scratch;
  EXPECT_EQ(run_relucc({"compile", circuit, "-o", scratch.path("net")}).status, 0);
  words.insert(words.begin(), {"run", scratch.path("net")});
  return run_relucc(words);
}

TEST(Tables, ThousandsInAnEdgeListAreNeverReadAsDecimals) {
  const Scratch scratch;
  const std::string paths = scratch.path("paths.circ");
  for (const auto& [file, fraction] :
       {std::pair("thousands_edges_whole.csv", "0"), std::pair("thousands_edges.csv", "2")}) {
    ASSERT_EQ(
        run_relucc({"generate", "apsp", "--vertices", "3", "--fraction", fraction, "-o", paths})
            .status,
        0);
    const Outcome outcome = run_circuit(paths, {table_case(file)});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.error, ::testing::ContainsRegex(":3: .* in column 'weight' is ambiguous"));
  }
}

TEST(Tables, ANameLikeAFormulaStaysTextAndReadsBack) {
  const Scratch scratch;
  const std::string table =
      run_circuit(table_case("formula_name.circ"), {"-i", scratch.write("in.csv", "a\n1\n")}).out;
  EXPECT_EQ(table, "'=1+2\n1\n");
  const std::string next =
      scratch.write("next.circ", "input \"=1+2\" : bit\noutput y = \"=1+2\"\n");
  EXPECT_EQ(run_circuit(next, {"-i", scratch.write("out.csv", table)}).out, "y\n1\n");
}

TEST(Tables, InterpolationPassesOverAColumnOfRemarks) {
  const Scratch scratch;
  const auto interpolate = [&](std::string_view table) {
    return run_relucc({"generate", "interpolate", scratch.write("t.csv", table), "-q", "2"});
  };
  const Outcome clean = interpolate("x,y\n0,1\n1,0.5\n");
  ASSERT_EQ(clean.status, 0);
  EXPECT_EQ(interpolate("x,y,remark\n0,1,checked\n1,0.5,\n").out, clean.out);
  EXPECT_THAT(interpolate("x,y,z\n0,1,l\n1,0.5,2\n").error, HasSubstr("both words and numbers"));
}

TEST(Tables, ANameMayHoldANewline) {
  EXPECT_EQ(
      run_circuit(table_case("newline_name.circ"), {"-i", table_case("newline_name.csv")}).out,
      "y\n1\n");
}

}  // namespace
}  // namespace relucc::testing
