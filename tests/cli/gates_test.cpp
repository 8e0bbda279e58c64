#include <gmock/gmock.h>

#include "relucc/io/files.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(GatesCommand, ListsWhatTheReferencePageHolds) {
  const Outcome list = run_relucc({"gates", "--list"});
  ASSERT_EQ(list.status, 0);
  EXPECT_THAT(list.out, HasSubstr("`slice x low count`"));
  const std::string page = read_file(project_root() / "docs/reference/gates.md");
  EXPECT_TRUE(page.find("\n\n" + list.out + "\n") != std::string::npos)
      << "paste the output of `relucc gates --list` into docs/reference/gates.md";
  EXPECT_THAT(run_relucc({"gates", "--list", "--json"}).out,
              HasSubstr(R"({"gate":"not","arguments":"x","accepts":"bits<N>",)"));
}

TEST(GatesCommand, MeasuresBothDictionariesAtTheChosenSizes) {
  const Outcome json = run_relucc({"gates", "-B", "3", "-q", "1", "-n", "2", "--json"});
  EXPECT_EQ(json.status, 0);
  EXPECT_THAT(json.out,
              AllOf(::testing::StartsWith(R"({"B":3,"q":1,"n":2,"layout":"dag","gates":[)"),
                    HasSubstr(R"({"gate":"not","operands":"bits<3>","source":"Lemma 4",)"
                              R"("bound":{"depth":1,"width":3,"nonzeros":9},)"
                              R"("paper":{"depth":1,"width":3,"nonzeros":9,"neurons":3},)"
                              R"("lean":{"depth":0,"width":0,"nonzeros":6,"neurons":0}})")));
}

TEST(GatesCommand, MarksWhatPassesTheBound) {
  EXPECT_THAT(run_relucc({"gates"}).out,
              AllOf(HasSubstr("| 7/34!/329! (124) "), HasSubstr("| 13/16/404 (160) ")));
}

TEST(GatesCommand, RefusesSizesOutOfRange) {
  for (const auto& [option, value] : {std::pair("-B", "0"),
                                      {"-B", "257"},
                                      {"-q", "26"},
                                      {"-q", "1.5"},
                                      {"-n", "1"},
                                      {"-n", "x"}}) {
    const Outcome outcome = run_relucc({"gates", option, value});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.error, HasSubstr("takes a whole number from"));
  }
}

}  // namespace
}  // namespace relucc::testing
