#include "relucc/algorithms/machine_text.hpp"

#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

using Rule = TuringMachine::Rule;

TEST(MachineText, ReadsTheBusyBeaverNotation) {
  const TuringMachine machine = parse_turing_machine("1RB2LA---_0LA1RH2RZ\n");
  EXPECT_THAT(machine.states, ElementsAre("A", "B", "halt"));
  EXPECT_EQ(machine.symbols, 3U);
  EXPECT_THAT(machine.rules, ElementsAre(Rule{1, 1, 1}, Rule{2, -1, 0}, Rule{2, 0, 2},
                                         Rule{0, -1, 0}, Rule{1, 1, 2}, Rule{2, 1, 2}));
}

TEST(MachineText, TheFileFormSaysTheSame) {
  EXPECT_EQ(parse_turing_machine("\xef\xbb\xbfstates A B # two\r\n\r\nA 0 -> 1 R B\r\n"
                                 "A * -> * L B\r\nB 0 -> 1 L A\r\nB 1 -> 1 R halt"),
            parse_turing_machine("1RB1LB_1LA1RZ"));
}

TEST(MachineText, ReadsATransducer) {
  const TuringMachine machine = parse_turing_machine(
      "states go\nhalt accept reject\nsymbols a b _\nblank _\ninput x y\noutput no yes\n"
      "go y b -> _ S accept yes\ngo * a -> * R go no\n");
  EXPECT_EQ(machine.blank, 2U);
  EXPECT_EQ(machine.halting, 2U);
  EXPECT_EQ(machine.rule(0, 1, 1), (Rule{2, 0, 1, 1}));
  EXPECT_EQ(machine.rule(0, 1, 0), (Rule{0, 1, 0, 0}));
  EXPECT_EQ(machine.rule(0, 0, 1), (Rule{1, 0, 2, 0}));
}

TEST(MachineText, SaysWhatIsWrongAndWhere) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "m: the file holds no machine"},
      {"1RB1LB_1LA", "is not a machine"},
      {"1RB1LB_1LA1RZ_", "is not a machine"},
      {"1RB2LB_1LA1RZ", "'2LB' is not a rule"},
      {"1RB1XB_1LA1RZ", "'1XB' is not a rule"},
      {"states A\nsymbols 0 1\n", "has no rules"},
      {"A 0 -> 1 R A\n", "m:1: a line 'states"},
      {"states A A\n", "m:1: 'A' is declared twice"},
      {"states A\nhalt A\nA 0 -> 1 R A\n", "'A' is declared twice"},
      {"states A\ntape 0 1\n", "m:2: expected a rule"},
      {"states A\nA 0 -> 1 R B\n", "m:2: 'B' is not declared"},
      {"states A\nA 2 -> 1 R A\n", "m:2: '2' is not declared"},
      {"states A\nA 0 -> 1 up A\n", "m:2: a move is L, R or S"},
      {"states A\nA 0 -> 1 R\n", "m:2: expected a rule"},
      {"states A\nhalt 0 -> 1 R A\n", "m:2: 'halt' halts"},
      {"states A\nA * -> 1 R A\nA 0 -> 0 L A\n", "m:3: earlier rules"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(error_of([&] { (void)parse_turing_machine(entry.first, "m"); }),
                HasSubstr(entry.second));
  }
}

}  // namespace
}  // namespace relucc::testing
