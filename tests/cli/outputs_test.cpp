// No command writes over a file that is still needed, or spoils one that it sends down a pipe.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdio>

#include "relucc/io/files.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

using ::testing::HasSubstr;
using CommandWords = std::vector<std::string>;

class Outputs : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(run_relucc({"compile", source, "--patchable", "-o", net}).status, 0);
  }

  /// Each lacks only its last word, the output.
  [[nodiscard]] std::vector<std::pair<std::string, CommandWords>> writers() const {
    return {{"network", {"compile", source, "-o"}},
            {"network", {"patch", net, "y=1", "-o"}},
            {"network", {"scramble", net, "-o"}},
            {"circuit", {"patch", net, "y=1", "-o", scratch.path("patched"), "--circuit"}},
            {"circuit", {"surgery", source, "--at", "y=" + source, "-o"}},
            {"circuit", {"generate", "turing", "1RB1LB_1LA1RZ", "--steps", "2", "-o"}},
            {"aiger", {"lift", net, "-o"}},
            {"onnx", {"export", net, "-o"}},
            {"page", {"view", net, "-o"}},
            {"key", {"key", net, "-o"}},
            {"samples", {"run", net, "a=1", "b=0", "-o"}},
            {"samples", {"run", net, "a=1", "b=0", "--json", "-o"}}};
  }

  static Outcome write_to(CommandWords words, const std::string& path) {
    words.push_back(path);
    return run_relucc(words);
  }

  void expect_kept(const CommandWords& words, const std::string& path) const {
    const std::string before = read_file(path);
    const Outcome outcome = write_to(words, path);
    EXPECT_EQ(outcome.status, 2) << words[0] << " onto " << path;
    EXPECT_THAT(outcome.error, HasSubstr("would overwrite"));
    EXPECT_EQ(read_file(path), before);
  }

  Scratch scratch;
  std::string source =
      scratch.write("a.circ", "input a : bit\ninput b : bit\ny = xor a b\noutput y\n");
  std::string net = scratch.path("a.safetensors");
};

TEST_F(Outputs, ReplaceTheirOwnKindAndNoOther) {
  for (const auto& [kind, words] : writers()) {
    const std::string path = scratch.write(kind, "");
    ASSERT_EQ(write_to(words, path).status, 0) << words[0];
    for (const auto& [other_kind, other_words] : writers()) {
      if (other_kind == kind) {
        EXPECT_EQ(write_to(other_words, path).status, 0) << other_words[0];
      } else {
        expect_kept(other_words, path);
      }
    }
    expect_kept(words, scratch.write("notes", "Buy milk.\n"));
  }
}

TEST_F(Outputs, NeverReplaceASourceOrOtherTensors) {
  using namespace std::string_view_literals;
  expect_kept({"compile", source, "-o"}, scratch.write("b.circ", read_file(source)));
  expect_kept({"compile", source, "-o"}, scratch.write("b.v", "wire w;\n"));
  expect_kept({"compile", source, "-o"}, scratch.write("b.safetensors", "\2\0\0\0\0\0\0\0{}"sv));
  expect_kept({"run", net, "a=1", "b=1", "-o"}, scratch.write("b.aag", "aag 1 1 0 1 0\n2\n2\n"));
}

TEST_F(Outputs, NeverReplaceAnInputOfTheirOwnKind) {
  const std::string other = scratch.write("b.circ", read_file(source));
  const std::string link = scratch.path("link.circ");
  std::filesystem::create_symlink(other, link);
  expect_kept({"surgery", source, "--every", "xor=" + other, "-o"}, link);
  expect_kept({"generate", "derandomize", other, "--random", "b", "-o"}, link);
  expect_kept({"generate", "derandomize", source, "--random", "b", "--reference", other, "-o"},
              link);
  const std::string table = scratch.write("table.csv", "0,1,5\n");
  expect_kept({"run", net, table, "-o"}, table);
}

TEST_F(Outputs, OfOneCommandNeverShareAFile) {
  const Outcome outcome =
      run_relucc({"patch", net, "y=1", "-o", scratch.path("q"), "--circuit", scratch.path("./q")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.error, HasSubstr("name the same file"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("q")));
  EXPECT_EQ(run_relucc({"patch", net, "y=1", "-o", "/dev/null", "--circuit", "/dev/null"}).status,
            0);
}

TEST_F(Outputs, WarnOfAMisleadingExtension) {
  const Outcome misnamed = run_relucc({"compile", source, "-o", scratch.path("new.circ")});
  EXPECT_EQ(misnamed.status, 0);
  EXPECT_THAT(misnamed.error, HasSubstr("suggests circuit text, but the file will hold a network"));
  EXPECT_THAT(run_relucc({"export", net, "-o", scratch.path("new.BLIF")}).error,
              HasSubstr("suggests BLIF"));
  for (const char* name : {"new.SAFETENSORS", "new.v2", "new"}) {
    EXPECT_EQ(run_relucc({"compile", source, "-o", scratch.path(name)}).error, "");
  }
}

TEST_F(Outputs, AreAllThatGoesToStandardOutput) {
  for (const auto& [kind, words] : writers()) {
    ASSERT_EQ(write_to(words, scratch.path(kind)).status, 0);
    EXPECT_EQ(write_to(words, "/dev/stdout").out, read_file(scratch.path(kind))) << words[0];
  }
  const std::string command = fmt::format("'{}' compile '{}' --patchable -o /dev/stdout 2>'{}'",
                                          RELUCC_PROGRAM, source, scratch.path("log"));
  std::FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): a real pipe
  ASSERT_NE(pipe, nullptr);
  EXPECT_EQ(read_file(fmt::format("/dev/fd/{}", fileno(pipe))), read_file(net));
  EXPECT_EQ(pclose(pipe), 0);
  EXPECT_THAT(read_file(scratch.path("log")), HasSubstr("neuron"));
}

}  // namespace
}  // namespace relucc::testing
