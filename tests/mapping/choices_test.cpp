// Subtractions, comparisons and choices that are written as gates must come back as numbers.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "mapping/mapped.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/mapping/gates.hpp"
#include "relucc/mapping/map.hpp"
#include "relucc/mapping/words/recover.hpp"
#include "relucc/network/certificate.hpp"
#include "support/arithmetic.hpp"
#include "support/campaigns.hpp"
#include "support/circuits.hpp"
#include "support/proofs.hpp"

namespace relucc::testing {
namespace {

Circuit gate_divider(std::size_t bits, std::uint64_t style) {
  Arithmetic gates(style);
  const Arithmetic::Word a = gates.input(bits);
  const Arithmetic::Word results = gates.divide(a, gates.input(bits));
  return std::move(gates).finish(results);
}

/// The second least of four words.
Circuit gate_sorter(std::uint64_t style) {
  Arithmetic gates(style);
  std::vector words = list_of(4, [&](std::size_t /*word*/) { return gates.input(24); });
  for (const auto& [i, j] : {std::pair(0, 1), {2, 3}, {0, 2}, {1, 3}, {1, 2}}) {
    const auto [low, high] = gates.order(words[i], words[j]);
    words[i] = low;
    words[j] = high;
  }
  return std::move(gates).finish(words[1]);
}

/// Whether or not it would be the best.
Network recovered_network(const Circuit& circuit, const mapping::RecoveredWords& words,
                          NumberFormat format = NumberFormat::float32) {
  Network network =
      mapping::map_gates(words.circuit, {.format = format, .merge = true}, {.trusts_plan = true});
  words.relabel(network.record);
  network.record.source = pack_circuit(circuit);
  return network;
}

TEST(RecoveredChoices, ADividerTakesAFewNeuronsARow) {
  constexpr std::array most{128, 119, 178, 157};
  for (std::uint64_t style = 0; style < 4; style += full_or_brief(1, 3)) {
    EXPECT_LE(checked_counts(gate_divider(12, style)).neurons, most[style]) << "style " << style;
  }
}

TEST(RecoveredChoices, ASorterTakesBitsOnlyAtTheEnd) {
  for (std::uint64_t style = 0; style < 4; style += full_or_brief(1, 3)) {
    EXPECT_LE(checked_counts(gate_sorter(style)).neurons, 113) << "style " << style;
  }
}

TEST(RecoveredChoices, ServeDepthToo) {
  const Counts counts = checked_counts(gate_sorter(2), {.optimize = Optimize::depth});
  EXPECT_LE(counts.depth, 10);     // 12 as logic
  EXPECT_LE(counts.neurons, 182);  // 467
}

TEST(RecoveredChoices, OneComparisonWhoseChoiceIsReadAsBitsStaysLogic) {
  Arithmetic gates;
  const Arithmetic::Word a = gates.input(24);
  const Arithmetic::Word least = gates.order(a, gates.input(24))[0];
  EXPECT_TRUE(compile(std::move(gates).finish(least)).record.words.circuit.empty());
}

// Simulation cannot tell this select from the comparison.
TEST(RecoveredChoices, ASelectThatIsNearlyAComparisonKeepsItsMeaning) {
  Arithmetic gates(2);
  const Arithmetic::Word a = gates.input(24);
  const Arithmetic::Word b = gates.input(24);
  Arithmetic::Word rare = a;
  rare.insert(rare.end(), b.begin() + 1, b.end());
  const Wire is_less = gates.difference(a, b).back();
  const Wire select = gates.differ(is_less, gates.logic.all(rare));
  const Arithmetic::Word chosen = gates.choose(select, a, b);
  const Arithmetic::Word least = gates.order(chosen, gates.input(24))[0];
  const Circuit circuit = std::move(gates).finish(least);
  const std::optional words = mapping::recover_words(circuit, NumberFormat::float32);
  ASSERT_TRUE(words);
  EXPECT_TRUE(is_faithful(recovered_network(circuit, *words), circuit));
}

TEST(RecoveredChoices, ALimbThatWouldWaitForItsOwnBitStaysLogic) {
  Arithmetic gates;
  const Wire select = gates.input(1)[0];
  const Arithmetic::Word a = gates.input(12);
  Arithmetic::Word b = gates.input(12);
  b[9] = gates.choose(select, a, gates.difference(a, b))[3];
  Arithmetic::Word chosen = gates.choose(select, a, gates.difference(a, b));
  const Arithmetic::Word less = gates.difference(chosen, gates.input(12));
  chosen = gates.choose(less.back(), less, chosen);
  const Circuit circuit = std::move(gates).finish(chosen);
  const std::optional words = mapping::recover_words(circuit, NumberFormat::float32);
  ASSERT_TRUE(words);
  EXPECT_TRUE(is_faithful(recovered_network(circuit, *words), circuit));
}

TEST(RecoveredChoices, RandomStepsAreFaithfulInEachFormat) {
  std::size_t recovered = 0;
  const std::uint64_t seeds = rounds(30);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Circuit circuit = random_choices(seed);
    const NumberFormat format =
        std::array{NumberFormat::float32, NumberFormat::float16, NumberFormat::int16}[seed % 3];
    if (const std::optional words = mapping::recover_words(circuit, format)) {
      ++recovered;
      const Network network = recovered_network(circuit, *words, format);
      ASSERT_TRUE(is_exact_in(network, format));
      ASSERT_TRUE(is_faithful(network, circuit));
    }
  }
  EXPECT_GT(recovered, seeds / 2);
}

TEST(RecoveredChoices, TheirProofSurvivesThePasses) {
  const Circuit circuit = gate_divider(10, 0);
  const Network restored = compile(circuit, {.restore = true});
  EXPECT_FALSE(restored.record.words.circuit.empty());
  EXPECT_TRUE(is_faithful(restored, circuit));
  EXPECT_TRUE(is_faithful(compile(circuit, {.layout = Layout::mlp}), circuit));
}

}  // namespace
}  // namespace relucc::testing
