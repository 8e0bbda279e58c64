// Every verdict on a changed network, hint or source must be the one that trying all inputs gives.
// RELUCC_MUTATIONS multiplies the length of the campaigns.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/passes/scramble.hpp"
#include "relucc/verify/verify.hpp"
#include "support/circuits.hpp"
#include "verify/mutants.hpp"

namespace relucc::testing {
namespace {

using Oracle = std::function<bool(const Pair&)>;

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

/// Shares no code with the prover.
bool is_right_by_plain_loop(const Pair& pair) {
  const Samples all = test_inputs(pair.source.inputs(), 1 << 16);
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

void check_verdict(const Pair& pair, bool is_right) {
  const ProveResult result = prove(pair.network, pair.source, {.test_first = false});
  ASSERT_EQ(result.verdict, is_right ? Verdict::proved : Verdict::refuted) << result.explanation;
  ASSERT_EQ(result.counterexample.has_value(), !is_right);
  if (result.counterexample) {
    const std::vector<double>& inputs = result.counterexample->inputs;
    EXPECT_FALSE(is_right_on(pair, inputs, interpret(pair.source, inputs)));
  }
}

/// Each network gets each kind of mutation, alone or after a false hint, and may lose its
/// certificate or all its hints.
void run_campaign(std::uint64_t networks, const std::function<Pair(std::uint64_t)>& make,
                  const Oracle& oracle, bool strips) {
  const char* factor = std::getenv("RELUCC_MUTATIONS");  // NOLINT(concurrency-mt-unsafe)
  networks *= factor == nullptr ? 1 : std::stoull(factor);
  std::array<std::uint64_t, 2> counts{};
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
      const bool is_right = oracle(pair);
      ASSERT_NO_FATAL_FAILURE(check_verdict(pair, is_right));
      ++counts[is_right ? 1 : 0];
    }
  }
  fmt::print("{} mutants refuted, {} proved\n", counts[0], counts[1]);
  EXPECT_GT(counts[0], networks);
  EXPECT_GT(counts[1], networks);
}

TEST(Mutations, OfLogicGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) { return compiled(random_logic(seed), seed); };
  run_campaign(90, make, is_right_by_plain_loop, true);
}

TEST(Mutations, OfTypedCircuitsGetTheVerdictOfExhaustiveEvaluation) {
  const auto make = [](std::uint64_t seed) {
    Pair pair = compiled(random_typed(seed, {2, 8, 3}), seed);
    pair.network = seed % 4 == 1 ? to_layers(pair.network) : pair.network;
    return pair;
  };
  run_campaign(60, make, is_right_by_plain_loop, true);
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
  run_campaign(20, make, is_right_by_exhaustive_test, false);
}

TEST(Mutations, AreFoundByTheExhaustiveTestToo) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Pair pair = compiled(random_logic(seed, {7, 30, 3}), 0);
    if (mutate(pair, static_cast<Mutation>(seed % 4), seed)) {
      EXPECT_EQ(is_right_by_exhaustive_test(pair), is_right_by_plain_loop(pair)) << seed;
    }
  }
}

}  // namespace
}  // namespace relucc::testing
