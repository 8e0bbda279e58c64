// Every verdict on a changed network, hint or source must be the one that trying inputs gives.
// RELUCC_MUTATIONS multiplies the length of the campaigns.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/passes/scramble.hpp"
#include "relucc/verify/verify.hpp"
#include "support/arithmetic.hpp"
#include "support/campaigns.hpp"
#include "support/circuits.hpp"
#include "support/random_words.hpp"
#include "verify/false_witnesses.hpp"
#include "verify/mutants.hpp"

namespace relucc::testing {
namespace {

using Oracle = std::function<bool(const Pair&)>;

constexpr double ample = ProveOptions().budget;

bool is_right_on(const Pair& pair, std::span<const double> inputs, std::span<const double> wanted) {
  const std::vector<double> sums = row_sums(pair.network, inputs);
  for (std::size_t row = 0; pair.network.certified && row < sums.size(); ++row) {
    const Range& claim = pair.network.claims[row];
    if (!(sums[row] == 0 ? claim.low <= 0 && claim.high >= 0 : claim.contains(sums[row]))) {
      return false;
    }
  }
  return std::ranges::equal(std::span(sums).last(wanted.size()), wanted);
}

/// Shares no code with the prover. It tries all inputs, or `Most` of them.
template <std::size_t Most = 1 << 16>
bool is_right_by_plain_loop(const Pair& pair) {
  const Samples all = test_inputs(pair.source.inputs(), Most);
  const std::vector<double> wanted = interpret(pair.source, all.values, all.count);
  const std::size_t in = pair.network.input_columns();
  const std::size_t out = pair.network.output_columns();
  for (std::size_t row = 0; row < all.count; ++row) {
    if (!is_right_on(pair, std::span(all.values).subspan(row * in, in),
                     std::span(wanted).subspan(row * out, out))) {
      return false;
    }
  }
  return true;
}

bool is_right_by_exhaustive_test(const Pair& pair) {
  return !verify(pair.network, pair.source, {.exhaustive = true}).counterexample;
}

Pair compiled(const Circuit& circuit, std::uint64_t variant) {
  constexpr std::array modes{Optimize::none, Optimize::size, Optimize::depth};
  return {compile(circuit, {.optimize = modes[variant % 3]}), circuit};
}

/// A refutation must bring an input that shows the fault, and a proof must satisfy the oracle.
/// Only a short budget excuses having neither.
Verdict checked_verdict(const Pair& pair, const Oracle& oracle, double budget = ample) {
  const auto result = prove(pair.network, pair.source, {.budget = budget, .test_first = false});
  if (result.verdict == Verdict::undecided && budget < ample) {
    return result.verdict;
  }
  const auto& example = result.counterexample;
  EXPECT_EQ(result.verdict, example ? Verdict::refuted : Verdict::proved) << result.explanation;
  if (example) {
    EXPECT_FALSE(is_right_on(pair, example->inputs, interpret(pair.source, example->inputs)));
  } else {
    EXPECT_TRUE(oracle(pair)) << result.explanation;
  }
  return result.verdict;
}

std::uint64_t lengthened(std::uint64_t count) {
  const char* factor = std::getenv("RELUCC_MUTATIONS");  // NOLINT(concurrency-mt-unsafe)
  return count * (factor == nullptr ? 1 : std::stoull(factor));
}

/// Each network gets each kind of mutation, alone or after a false hint, and may lose its
/// certificate or all its hints.
void run_campaign(std::uint64_t networks, const std::function<Pair(std::uint64_t)>& make,
                  const Oracle& oracle, bool strips, double budget = ample) {
  networks = lengthened(networks);
  std::map<Verdict, std::uint64_t> counts;
  for (std::uint64_t number = 0; number < networks; ++number) {
    const Pair original = make(number);
    for (std::size_t kind = 0; kind < mutation_names.size(); ++kind) {
      const std::uint64_t seed = number * 11 + kind;
      Pair pair = original;
      if (!mutate(pair, static_cast<Mutation>(kind), seed) ||
          (seed % 5 == 0 && !mutate(pair, Mutation::hint, ~seed))) {
        continue;
      }
      pair.network.certified = seed % 4 != 0;
      pair.network = strips && seed % 7 == 0 ? stripped(pair.network) : pair.network;
      SCOPED_TRACE(fmt::format("network {}, {}\n{}", number, mutation_names[kind],
                               print_circuit(pair.source)));
      ++counts[checked_verdict(pair, oracle, budget)];
      ASSERT_FALSE(::testing::Test::HasFailure());
    }
  }
  fmt::print("{} mutants refuted, {} proved, {} undecided\n", counts[Verdict::refuted],
             counts[Verdict::proved], counts[Verdict::undecided]);
  EXPECT_GT(counts[Verdict::refuted] + counts[Verdict::undecided], networks);
  EXPECT_GT(counts[Verdict::proved] + counts[Verdict::undecided], networks);
}

TEST(Mutations, OfLogicGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) { return compiled(random_logic(seed), seed); };
  run_campaign(rounds(90), make, is_right_by_plain_loop<>, true);
}

TEST(Mutations, OfTypedCircuitsGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    Pair pair = compiled(random_typed(seed, {2, 8, 3}), seed);
    pair.network = seed % 4 == 1 ? to_layers(pair.network) : pair.network;
    return pair;
  };
  run_campaign(rounds(60), make, is_right_by_plain_loop<>, true);
}

// These have too many inputs for a lemma to try them all, so its algebra is what is tested.
TEST(Mutations, OfWordGatesGetTheVerdictOfExhaustiveEvaluation) {
  constexpr std::array gates{"add bits<7> 2",     "mul bits<7> 2",   "add bits<5> 3",
                             "add fixed<3> 2",    "mul fixed<3> 2",  "mul num<-70,90> 2",
                             "median fixed<2> 3", "min num<-5,6> 4", "median fixed<1> 4",
                             "div num<0,120> 2"};
  const auto make = [&](std::uint64_t seed) {
    const Circuit circuit = gate_on_inputs(gates[seed % gates.size()]);
    Pair pair = compiled(circuit, seed);
    if (seed % 7 == 3) {
      pair.network = scramble(pair.network, {.seed = seed, .off_kink = true});
    }
    return pair;
  };
  run_campaign(rounds(20), make, is_right_by_exhaustive_test, false);
}

TEST(Mutations, OfRecoveredSumsGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) { return compiled(random_arithmetic(seed), 1); };
  run_campaign(rounds(5), make, is_right_by_plain_loop<>, false);
}

// The network follows its recovered circuit, so all that stands between a wrong one and a proof is
// the check of the witness.
void run_witness_campaign(std::uint64_t length, Circuit (*make)(std::uint64_t),
                          mapping::Recovery recovery,
                          const Oracle& oracle = is_right_by_plain_loop<>) {
  std::map<Verdict, std::uint64_t> counts;
  const std::uint64_t circuits = lengthened(length);
  for (std::uint64_t number = 0; number < circuits; ++number) {
    const Circuit source = make(number);
    for (std::uint64_t kind = 0; kind < kinds_of_falsehood; ++kind) {
      SCOPED_TRACE(fmt::format("circuit {}, falsehood {}", number, kind));
      if (const std::optional<Pair> pair = with_false_witness(source, kind, number, recovery)) {
        ++counts[checked_verdict(*pair, oracle)];
        ASSERT_FALSE(::testing::Test::HasFailure());
      }
    }
  }
  fmt::print("{} mutants refuted, {} proved\n", counts[Verdict::refuted], counts[Verdict::proved]);
  EXPECT_GT(counts[Verdict::refuted], circuits);
  EXPECT_GT(counts[Verdict::proved], circuits);
}

TEST(Mutations, OfWitnessesGetTheVerdictOfExhaustiveEvaluation) {
  run_witness_campaign(rounds(4), random_arithmetic, mapping::Recovery::sums);
}

TEST(Mutations, OfWitnessesOfShallowSumsGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    Arithmetic gates(seed);
    const Arithmetic::Word a = gates.input(6);
    const Arithmetic::Word product = gates.product(a, gates.input(5), 10 + seed % 2);
    return std::move(gates).finish(product);
  };
  run_witness_campaign(rounds(2), make, mapping::Recovery::shallow_sums);
}

TEST(Mutations, OfWitnessesOfChoicesGetTheVerdictOfExhaustiveEvaluation) {
  run_witness_campaign(full_or_brief(3, 1), random_choices, mapping::Recovery::sums_and_choices,
                       is_right_by_exhaustive_test);
}

// Most of the type is not tried, and a network must not hide a fault there.
TEST(Mutations, OfExponentialsGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    return compiled(gate_on_inputs("exp fixed<5> 1"), seed);
  };
  run_campaign(rounds(2), make, is_right_by_exhaustive_test, false);
}

TEST(Mutations, OfLongMediansGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    return compiled(gate_on_inputs("median num<0,1> 17"), seed);
  };
  run_campaign(rounds(2), make, is_right_by_exhaustive_test, false);
}

TEST(Mutations, OfFusedSumsGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    return compiled(random_words(seed, 4), seed % 4 == 0 ? 2 : 1);
  };
  run_campaign(rounds(15), make, is_right_by_exhaustive_test, false);
}

// A narrow format makes several limbs of so short a word.
TEST(Mutations, OfLongDivisionGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    constexpr std::array gates{"div bits<7> 2", "rem bits<7> 2", "div num<-60,70> 2",
                               "div fixed<3> 2"};
    const Circuit circuit = gate_on_inputs(gates[seed % gates.size()]);
    const NumberFormat format = seed % 4 > 1 ? NumberFormat::float32 : NumberFormat::bfloat16;
    const Optimize goal = seed % 5 == 4 ? Optimize::depth : Optimize::size;
    const Layout layout = seed / 2 == 2 ? Layout::mlp : Layout::dag;
    return Pair{compile(circuit, {.optimize = goal, .layout = layout, .format = format}), circuit};
  };
  run_campaign(full_or_brief(8, 4), make, is_right_by_exhaustive_test, false);
}

Pair papers_multiplier() {
  const Circuit circuit = gate_on_inputs("mul fixed<2> 2");
  return {compile(circuit, {.gates = Gates::paper}), circuit};
}

TEST(Mutations, OfThePapersMultiplierGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t) { return papers_multiplier(); };
  run_campaign(full_or_brief(4, 2), make, is_right_by_exhaustive_test, false);
}

// Most changes break a claim, and so never reach the algebra. A partial product or a digit that is
// stuck at 0 or 1 keeps every claim, and a low one changes only how a few products are rounded.
TEST(Mutations, OfOneBitInThePapersMultiplierGetTheVerdictOfExhaustiveEvaluation) {
  const Pair original = papers_multiplier();
  const Steps& steps = original.network.record.steps;
  const auto joins_bits = [&](std::uint32_t step) {
    const auto sources = steps.form.sources(step);
    const auto is_live = [&](std::uint32_t read) { return steps.value_range(read).high > 0; };
    return steps.value_range(step) == bit_range && std::ranges::count_if(sources, is_live) > 1;
  };
  const std::uint64_t stride = std::max<std::uint64_t>(full_or_brief(5, 23) / lengthened(1), 1);
  std::map<Verdict, int> counts;
  for (std::uint32_t step = 0, seen = 0; step < steps.size(); ++step) {
    if (joins_bits(step) && seen++ % stride == 0) {
      for (const double value : {0, 1}) {
        SCOPED_TRACE(fmt::format("step {} stuck at {}", step, value));
        const Pair pair{with_stuck_step(original.network, step, value), original.source};
        ++counts[checked_verdict(pair, is_right_by_exhaustive_test)];
        ASSERT_FALSE(HasFailure());
      }
    }
  }
  fmt::print("{} mutants refuted, {} proved\n", counts[Verdict::refuted], counts[Verdict::proved]);
  EXPECT_EQ(counts.size(), 2);
}

constexpr std::array wide_gates{"add bits<64> 2",   "lt bits<100> 2",  "mul bits<16> 2",
                                "add fixed<20> 2",  "max fixed<12> 3", "mul num<-9999,99999> 2",
                                "median fixed<9> 3"};

// No oracle can try all these inputs, so a proof is held to a sample that is rich in edge values.
TEST(Mutations, OfWideGatesGetAVerdictThatEvaluationBearsOut) {
  const auto among = [](std::size_t gates) {
    return [gates](std::uint64_t seed) {
      return compiled(gate_on_inputs(wide_gates[seed % gates]), seed);
    };
  };
  run_campaign(rounds(6), among(2), is_right_by_plain_loop<256>, false);
  // Past the first two gates, a mutant that defeats the algebra may be too hard for the solver.
  run_campaign(wide_gates.size(), among(wide_gates.size()), is_right_by_plain_loop<256>, false,
               0.2);
}

// A sample would miss these faults. An operand changes on one input alone, which settles the truth.
TEST(Mutations, OfOneWideInputGetTheVerdictOfThatInput) {
  std::map<Verdict, int> counts;
  for (std::uint64_t seed = 0; seed < full_or_brief(3, 1) * wide_gates.size(); ++seed) {
    const Circuit plain = gate_on_inputs(wide_gates[seed % wide_gates.size()]);
    const Samples samples = test_inputs(plain.inputs(), seed + 1);
    const auto inputs = std::span(samples.values).last(samples.values.size() / samples.count);
    const Type& type = plain.inputs()[0].type;
    std::string lines = "hit0 = const bit 1\n";
    for (std::size_t x = 0; x < plain.inputs().size(); ++x) {
      lines += fmt::format(
          "k{0} = const {2} {3}\nsame{0} = eq x{0} k{0}\nhit{1} = and hit{0} same{0}\n", x, x + 1,
          to_string(type), format_value(type, inputs.subspan(x * type.columns(), type.columns())));
    }
    lines += fmt::format("swapped = mux hit{} x0 x1\n", plain.inputs().size());
    std::string text = print_circuit(plain);
    text.replace(text.rfind("x0"), 2, "swapped").insert(text.find("y = "), lines);
    SCOPED_TRACE(text);
    const Circuit rare = parse_circuit(text);
    const Pair pair{compiled(seed % 2 == 0 ? rare : plain, seed).network,
                    seed % 2 == 0 ? plain : rare};
    const auto oracle = [&](const Pair&) {
      return interpret(rare, inputs) == interpret(plain, inputs);
    };
    ++counts[checked_verdict(pair, oracle)];
  }
  EXPECT_EQ(counts.size(), 2);
}

TEST(Mutations, AreFoundByTheExhaustiveTestToo) {
  for (std::uint64_t seed = 0; seed < rounds(200); ++seed) {
    Pair pair = compiled(random_logic(seed, {7, 30, 3}), 0);
    if (mutate(pair, static_cast<Mutation>(seed % 4), seed)) {
      EXPECT_EQ(is_right_by_exhaustive_test(pair), is_right_by_plain_loop(pair)) << seed;
    }
  }
}

}  // namespace
}  // namespace relucc::testing
