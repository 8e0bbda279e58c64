#include <gmock/gmock.h>

#include "relucc/io/files.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

using ::testing::HasSubstr;

std::string surgery_example(std::string_view name) {
  return (project_root() / "examples/surgery" / name).string();
}

TEST(SurgeryCommand, WritesACircuitThatIsProvedEqualToTheOld) {
  const Scratch scratch;
  const std::string adder = surgery_example("adder.circ");
  const std::string changed = scratch.path("changed.circ");
  const std::string network = scratch.path("changed.safetensors");
  EXPECT_EQ(run_relucc({"surgery", adder, "--every", "xor=" + surgery_example("my_xor.circ"), "-o",
                        changed})
                .out,
            changed + ": 2 gates replaced\n");
  EXPECT_THAT(read_file(changed), HasSubstr("= call my_xor half c\n"));
  EXPECT_EQ(run_relucc({"compile", changed, "--gates", "paper", "-o", network}).status, 0);
  EXPECT_EQ(run_relucc({"verify", network, adder, "--prove"}).status, 0);
}

TEST(SurgeryCommand, FindsWiresByNameByOutputAndInsideSubcircuits) {
  const Scratch scratch;
  const std::string body = "=" + surgery_example("my_xor.circ");
  const std::string source =
      scratch.write("top.circ",
                    "circuit f\ninput a : bit\nt = or a a\noutput t\nend\n"
                    "input a : bit\nu = call f a\n%1 = and u a\noutput y = %1\n");
  EXPECT_THAT(run_relucc({"surgery", source, "--at", "y" + body}).out,
              HasSubstr("call my_xor u a"));
  EXPECT_THAT(run_relucc({"surgery", source, "--at", "u/t" + body, "--flatten"}).out,
              HasSubstr("call my_xor a a"));
  EXPECT_THAT(run_relucc({"surgery", source, "--at", "u/t" + body}).error,
              HasSubstr("add --flatten"));
}

TEST(SurgeryCommand, RefusesBadRequestsAndWritesNothing) {
  const Scratch scratch;
  const std::string adder = scratch.write("adder.circ", read_file(surgery_example("adder.circ")));
  const std::string body = "=" + surgery_example("my_xor.circ");
  const std::string output = scratch.path("out.circ");
  const std::vector<std::array<std::string, 3>> faults{
      {"--at", "sum", "--at takes WIRE=FILE"},
      {"--at", "nothing" + body, "no wire or output is named 'nothing'"},
      {"--at", "carry" + body, "it has 2 inputs, but is given 3 operands"},
      {"--at", "sum=" + scratch.path("missing.circ"), "missing.circ"},
      {"--every", "and" + body, "there is no and gate"},
      {"--every", "xnor" + body, "'xnor' is not a gate"}};
  for (const auto& [option, value, message] : faults) {
    const Outcome outcome = run_relucc({"surgery", adder, option, value, "-o", output});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.error, HasSubstr(message));
  }
  EXPECT_THAT(run_relucc({"surgery", adder}).error, HasSubstr("say what to replace"));
  EXPECT_THAT(run_relucc({"surgery", adder, "--at", "sum" + body, "-o", adder}).error,
              HasSubstr("would overwrite"));
  EXPECT_FALSE(std::filesystem::exists(output));
}

}  // namespace
}  // namespace relucc::testing
