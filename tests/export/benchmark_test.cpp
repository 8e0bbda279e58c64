#include "relucc/export/benchmark.hpp"

#include <algorithm>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/io/files.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

std::ptrdiff_t count_solutions(const Circuit& circuit) {
  const Samples samples = test_inputs(circuit.inputs());
  return std::ranges::count(interpret(circuit, samples.values, samples.count), 1.0);
}

TEST(Benchmark, EveryFamilysAnswersAgreeWithExhaustiveSearch) {
  const Scratch scratch;
  for (const Family family : {Family::equivalence, Family::needle, Family::cnf}) {
    for (const std::size_t size : {2U, 3U, 7U}) {
      const std::vector<Question> questions = make_questions(family, {size, 6, size});
      const std::vector<Answer> answers = write_benchmark(questions, scratch.path("out"));
      EXPECT_EQ(std::ranges::count(answers, Satisfiable::yes, &Answer::satisfiable), 3);
      for (std::size_t at = 0; at < answers.size(); ++at) {
        SCOPED_TRACE(answers[at].name);
        const std::ptrdiff_t solutions = count_solutions(questions[at].circuit);
        EXPECT_EQ(answers[at].satisfiable, solutions > 0 ? Satisfiable::yes : Satisfiable::no);
        EXPECT_TRUE(family != Family::needle || solutions <= 1);
      }
    }
  }
}

TEST(Benchmark, FollowsItsSeed) {
  const auto text = [](std::uint64_t seed) {
    return print_circuit(make_questions(Family::cnf, {.seed = seed}).back().circuit);
  };
  EXPECT_EQ(text(1), text(1));
  EXPECT_NE(text(1), text(2));
}

TEST(Benchmark, FindsAWitnessAndGivesNumbersAsBits) {
  const Scratch scratch;
  const auto asking = [](const std::string& value) {
    return Question{"number", parse_circuit("input x : num<-2,0.5,1>\ny = mul x x\n"
                                            "hit = is_point y " +
                                            value + "\noutput hit")};
  };
  const std::vector<Answer> answers =
      write_benchmark({{asking("2.25"), asking("2")}}, scratch.path("out"));
  EXPECT_EQ(answers[0].witness, std::vector<double>({1, 0, 0}));
  EXPECT_EQ(answers[1].satisfiable, Satisfiable::no);
  EXPECT_THAT(read_file(scratch.path("out/answers.json")), HasSubstr(R"("ports": "x=-1.5")"));
  EXPECT_EQ(read_file(scratch.path("out/instances.csv")),
            "number.onnx,number.vnnlib,60\nnumber-2.onnx,number-2.vnnlib,60\n");
}

TEST(Benchmark, OneSeedGivesEachFamilyAndSizeItsOwnVerdicts) {
  const auto verdicts = [](Family family, std::size_t size) {
    std::string text;
    for (const Question& question : make_questions(family, {size, 30})) {
      text += question.witness ? '1' : '0';
    }
    return text;
  };
  EXPECT_NE(verdicts(Family::needle, 3), verdicts(Family::needle, 4));
  EXPECT_NE(verdicts(Family::needle, 3), verdicts(Family::cnf, 3));
}

TEST(Benchmark, AddsToAFolderAndLosesNothing) {
  const Scratch scratch;
  const auto write = [&](const std::string& name, const std::string& gate, std::uint64_t timeout) {
    const Question question{
        name, parse_circuit("input a : bit\nn = not a\ny = " + gate + " a n\noutput y")};
    write_benchmark({&question, 1}, scratch.path(""), {.timeout = timeout});
  };
  write("first", "or", 1);
  write("second", "or", 2);
  write("third", "or", 3);
  std::filesystem::remove(scratch.path("third.onnx"));
  write("first", "and", 4);
  EXPECT_EQ(read_file(scratch.path("instances.csv")),
            "second.onnx,second.vnnlib,2\nfirst.onnx,first.vnnlib,4\n");
  EXPECT_THAT(read_file(scratch.path("answers.json")),
              ::testing::ContainsRegex(R"(second.onnx.*"sat".*first.onnx.*"unsat")"));

  for (const std::string file : {"instances.csv", "answers.json"}) {
    const std::string path = scratch.write(file, "[1]");
    EXPECT_THAT(error_of([&] { write("fourth", "or", 5); }), HasSubstr(file + ": relucc did not"));
    EXPECT_EQ(read_file(path), "[1]");
  }
  EXPECT_FALSE(std::filesystem::exists(scratch.path("fourth.onnx")));
}

TEST(Benchmark, ComparesTwoCircuits) {
  const auto with = [](const std::string& gate) {
    return parse_circuit("input a : bits<2>\ninput b : bits<2>\ny = " + gate + "\noutput y");
  };
  EXPECT_EQ(count_solutions(differ(with("add a b"), with("add b a"))), 0);
  EXPECT_EQ(count_solutions(differ(with("add a b"), with("xor a b"))), 4);
  EXPECT_THAT(error_of([&] { (void)differ(with("add a b"), with("eq a b")); }),
              HasSubstr("(bits<2>, bits<2>) -> (bits<2>) and (bits<2>, bits<2>) -> (bits<1>)"));
}

TEST(Benchmark, RefusesWhatIsNoQuestionBeforeWritingAnything) {
  const Scratch scratch;
  const auto refusal = [&](const Question& question) {
    return error_of([&] { write_benchmark({&question, 1}, scratch.path("out")); });
  };
  EXPECT_THAT(refusal({"q", parse_circuit("input a : bits<2>\noutput a")}), HasSubstr("bits<2>"));
  EXPECT_THAT(refusal({"q", parse_circuit("a = const bit 1\noutput a")}), HasSubstr("an input"));
  EXPECT_THAT(refusal({"q", parse_circuit("input a : bit\noutput a"), {{0}}}),
              HasSubstr("witness"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("out")));
  EXPECT_THAT(error_of([] { (void)make_questions(Family::needle, {.size = 1}); }),
              HasSubstr("from 2"));
}

}  // namespace
}  // namespace relucc::testing
