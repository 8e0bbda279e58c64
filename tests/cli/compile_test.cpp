#include <gmock/gmock.h>

#include "relucc/io/files.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view product_text =
    "input a : fixed<3>\ninput b : fixed<3>\np = mul a b\noutput p\n";

class CompileCommand : public ::testing::Test {
 protected:
  [[nodiscard]] Outcome compile_text(std::string_view text,
                                     const std::vector<std::string>& options = {}) const {
    std::vector<std::string> arguments{"compile", scratch.write("source.circ", text), "-o", net};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run_relucc(arguments);
  }

  Scratch scratch;
  std::string net = scratch.path("net.safetensors");
};

TEST_F(CompileCommand, WritesANetworkThatStatsCounts) {
  const Outcome compiled =
      compile_text("input a : bit\ninput b : bit\ny = xor a b\noutput y\n", {"--optimize", "none"});
  EXPECT_EQ(compiled.out, net + ": 1 neuron, depth 1, 6 non-zeros\n");
  EXPECT_THAT(
      run_relucc({"stats", net, "--json"}).out,
      ::testing::StartsWith(
          R"({"inputs":2,"outputs":1,"neurons":1,"depth":1,"width":1,"nonzeros":6,)"
          R"("exact_in":["int8","int16","bfloat16","float16","tf32","float32","float64"],)"));
  EXPECT_THAT(run_relucc({"stats", net}).out, HasSubstr("all in R_(q+1)"));
}

TEST_F(CompileCommand, RefusesAFormatNamingTheGateAndTheNarrowestThatWillDo) {
  const std::string_view text =
      "input a : num<0,100>\ninput b : num<0,100>\np = mul a b\noutput p\n";
  const Outcome refused = compile_text(text, {"--dtype", "int8"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.error, HasSubstr("the gate 'p' (mul on num<0,100>)"));
  EXPECT_THAT(refused.error, HasSubstr("the narrowest format that will do is int16"));
  EXPECT_EQ(compile_text(text, {"--dtype", "int16"}).status, 0);
}

TEST_F(CompileCommand, LeavesTheOldNetworkWhenItFails) {
  ASSERT_EQ(compile_text(product_text).status, 0);
  const std::string before = read_file(net);
  const Outcome failed = compile_text("input a : fixed<2>\ninput b : bit\ns = add a b\noutput s\n");
  EXPECT_EQ(failed.status, 2);
  EXPECT_THAT(failed.error, ::testing::ContainsRegex("source.circ:3: .*fixed<2> and bits<1>"));
  EXPECT_EQ(read_file(net), before);
}

TEST_F(CompileCommand, NeverOverwritesItsSource) {
  const std::string source = scratch.write("source.circ", product_text);
  EXPECT_EQ(run_relucc({"compile", source, "-o", source}).status, 2);
  EXPECT_EQ(read_file(source), product_text);
}

TEST_F(CompileCommand, FixesAnInput) {
  ASSERT_EQ(compile_text(product_text, {"--fix", "b=-0.5"}).status, 0);
  EXPECT_EQ(run_relucc({"run", net, "a=0.625", "--json"}).out, "{\"p\": -0.375}\n");
}

TEST_F(CompileCommand, TakesBadUsageAsStatusTwo) {
  for (const std::vector<std::string>& options :
       std::vector<std::vector<std::string>>{{"--dtype", "int4"},
                                             {"--optimize", "speed"},
                                             {"--steps", "-1"},
                                             {"--steps", "x"},
                                             {"--fix", "c=1"},
                                             {"--nothing"}}) {
    const Outcome outcome = compile_text(product_text, options);
    EXPECT_EQ(outcome.status, 2) << options[0];
    EXPECT_THAT(outcome.error, ::testing::StartsWith("relucc: "));
  }
  EXPECT_EQ(run_relucc({}).status, 2);
  EXPECT_EQ(run_relucc({"stats", scratch.path("missing")}).status, 2);
}

TEST(CommandLine, DescribesEveryCommand) {
  for (const std::string command :
       {"compile", "run", "stats", "verify", "lift", "export", "trace", "view", "generate"}) {
    EXPECT_THAT(run_relucc({"--help"}).out, HasSubstr("\n  " + command + " "));
    const Outcome help = run_relucc({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Usage: relucc " + command));
  }
  EXPECT_THAT(run_relucc({"compile", "--help"}).out, HasSubstr("--gates lean|paper"));
}

}  // namespace
}  // namespace relucc::testing
