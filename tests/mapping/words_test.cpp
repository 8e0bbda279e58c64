// Sums that are written as gates must come back as arithmetic, however their adders are arranged.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "mapping/mapped.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/mapping/map.hpp"
#include "relucc/mapping/words/recover.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/network/file.hpp"
#include "relucc/passes/scramble.hpp"
#include "support/arithmetic.hpp"
#include "support/campaigns.hpp"
#include "support/circuits.hpp"
#include "support/proofs.hpp"

namespace relucc::testing {
namespace {

using Bus = Arithmetic::Word;

/// Makes a netlist in several styles, and gives the most neurons that any takes.
std::size_t most_neurons(const std::function<Bus(Arithmetic&)>& make) {
  std::size_t most = 0;
  for (std::uint64_t style = 0; style < 8; style += full_or_brief(3, 7)) {
    SCOPED_TRACE(fmt::format("style {}", style));

    Arithmetic gates(style);
    const Bus outputs = make(gates);
    most = std::max(most, checked_counts(std::move(gates).finish(outputs)).neurons);
  }
  return most;
}

Bus product_of_inputs(Arithmetic& gates, std::size_t bits, std::size_t width) {
  const Bus a = gates.input(bits);
  return gates.product(a, gates.input(bits), width);
}

Circuit gate_multiplier(std::size_t bits) {
  Arithmetic gates;
  const Bus product = product_of_inputs(gates, bits, 2 * bits);
  return std::move(gates).finish(product);
}

/// The netlist with one gate in `rarity` written as a choice by a signal two gates behind it. Like
/// synthesis, that merges neighbouring adders, and leaves no gate for some of their sums and
/// carries.
Circuit rewritten(const Circuit& netlist, std::uint64_t seed, std::uint64_t rarity) {
  std::mt19937_64 random(seed);
  Arithmetic gates;
  BitLogic& logic = gates.logic;
  const auto copy = [&](Wire gate, const auto& image_of) {
    const Bus operands = list_of(netlist.operands(gate), image_of);
    switch (netlist.kind(gate)) {
      case GateKind::input:
        return gates.input(1)[0];
      case GateKind::constant:
        return logic.constant(netlist.parameters(gate)[0] != 0);
      case GateKind::bit_not:
        return logic.negate(operands[0]);
      case GateKind::bit_xor:
        return logic.differ(operands[0], operands[1]);
      default:
        return netlist.kind(gate) == GateKind::bit_and ? logic.all(operands) : logic.any(operands);
    }
  };
  Bus images;
  const auto image_of = [&](Wire wire) { return images[index(wire)]; };
  for (std::size_t at = 0; at < netlist.size(); ++at) {
    const std::span<const Wire> operands = netlist.operands(wire_at(at));
    const Wire inner = operands.size() == 2 ? operands[random() % 2] : wire_at(at);
    if (netlist.operands(inner).size() != 2 || random() % rarity != 0) {
      images.push_back(copy(wire_at(at), image_of));
      continue;
    }
    const Wire select = netlist.operands(inner)[random() % 2];
    const Bus cases = list_of(std::array{false, true}, [&](bool value) {
      const auto fixed = [&](Wire bit) {
        return bit == select ? logic.constant(value) : image_of(bit);
      };
      return copy(wire_at(at),
                  [&](Wire bit) { return bit == inner ? copy(inner, fixed) : fixed(bit); });
    });
    images.push_back(logic.choose(image_of(select), cases[0], cases[1]));
  }
  return std::move(gates).finish(list_of(netlist.output_wires(), image_of));
}

bool has_words(const Network& network) { return !network.record.words.circuit.empty(); }

TEST(RecoveredWords, AProductTakesANeuronARowAndTwoADigit) {
  EXPECT_LE(most_neurons([](Arithmetic& gates) { return product_of_inputs(gates, 12, 24); }), 62);
  EXPECT_LE(most_neurons([](Arithmetic& gates) { return product_of_inputs(gates, 12, 12); }), 45);
}

TEST(RecoveredWords, SoDoesASignedOne) {
  const auto make = [](Arithmetic& gates) {
    const Bus a = gates.input(12);
    return gates.product(a, gates.input(12), 24, true);
  };
  EXPECT_LE(most_neurons(make), 60);
}

TEST(RecoveredWords, SoDoesOneThatIsRecoded) {
  const auto make = [](Arithmetic& gates) {
    const Bus a = gates.input(12);
    return gates.booth_product(a, gates.input(12), 24);
  };
  EXPECT_LE(most_neurons(make), 60);
}

TEST(RecoveredWords, TheLowDigitsOfAProductNeedNotExist) {
  const auto make = [](Arithmetic& gates) {
    const Bus product = product_of_inputs(gates, 12, 24);
    return Bus(product.begin() + 12, product.end());
  };
  EXPECT_LE(most_neurons(make), 221);
}

TEST(RecoveredWords, TheAddersOfAProductMayHaveBeenRewritten) {
  constexpr std::array most{99U, 165U, 58U, 58U};
  for (std::uint64_t seed = 0; seed < most.size(); seed += full_or_brief(1, 3)) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Arithmetic gates(4 + seed % 2);
    const Bus product = product_of_inputs(gates, 12, 24);
    EXPECT_LE(checked_counts(rewritten(std::move(gates).finish(product), seed, 30)).neurons,
              most[seed]);
  }
}

TEST(RecoveredWords, AThresholdOfManyBitsTakesAFewNeurons) {
  const auto make = [](Arithmetic& gates) {
    return Bus{gates.at_least(gates.count(gates.input(200)), 77)};
  };
  EXPECT_LE(most_neurons(make), 17);
}

TEST(RecoveredWords, TwoSumsShareAThird) {
  const auto make = [](Arithmetic& gates) {
    const std::vector<Bus> words =
        list_of(6, [&](std::size_t /*word*/) { return gates.input(16); });
    const Bus shared = gates.sum({words[0], words[1], words[2], words[3]}, 16);
    Bus outputs = gates.sum({shared, words[4]}, 16);
    std::ranges::copy(gates.sum({shared, words[5]}, 16), std::back_inserter(outputs));
    return outputs;
  };
  EXPECT_LE(most_neurons(make), 74);
}

TEST(RecoveredWords, AChoiceBetweenWordsThatAreAddedTakesANeuron) {
  const auto make = [](Arithmetic& gates) {
    const std::vector<Bus> choices = list_of(3, [&](std::size_t /*choice*/) {
      const Wire select = gates.input(1)[0];
      return list_of(12, [&](std::size_t /*bit*/) {
        const Bus pair = gates.input(2);
        return gates.logic.choose(select, pair[0], pair[1]);
      });
    });
    return gates.sum(choices, 14);
  };
  EXPECT_LE(most_neurons(make), 34);
}

TEST(RecoveredWords, OneProductMayFeedAnother) {
  const auto make = [](Arithmetic& gates) {
    const Bus first = product_of_inputs(gates, 12, 12);
    return gates.product(first, gates.input(12), 12);
  };
  EXPECT_LE(most_neurons(make), 83);
}

TEST(RecoveredWords, AnAdderOfTwoWordsStaysLogic) {
  Arithmetic gates;
  const Bus a = gates.input(32);
  const Bus sum = gates.sum({a, gates.input(32)}, 33);
  EXPECT_FALSE(mapping::recover_words(std::move(gates).finish(sum), NumberFormat::float32));
}

TEST(RecoveredWords, ADigitThatItsOwnSumReadsStaysLogic) {
  Arithmetic gates;
  std::vector<Bus> words = list_of(5, [&](std::size_t /*word*/) { return gates.input(12); });
  const Bus low = gates.sum(words, 3);
  words[0][8] = gates.both(low[2], words[0][8]);  // the two sums share their lowest columns
  const Bus sum = gates.sum(words, 12);
  const Circuit circuit = std::move(gates).finish(sum);
  const Network network = compile(circuit);
  EXPECT_TRUE(has_words(network));
  EXPECT_TRUE(is_faithful(network, circuit));
}

TEST(RecoveredWords, OfTwoSumsThatWaitForEachOtherOneStaysLogic) {
  Arithmetic gates;
  const auto inputs = [&](std::size_t /*word*/) { return gates.input(12); };
  std::vector<Bus> first = list_of(5, inputs);
  std::vector<Bus> second = list_of(5, inputs);
  first[0][10] = gates.sum(second, 3)[2];
  second[0][10] = gates.sum(first, 3)[2];
  first[1][11] = gates.both(first[1][11], first[0][10]);
  second[1][11] = gates.both(second[1][11], second[0][10]);
  Bus outputs = gates.sum(first, 12);
  std::ranges::copy(gates.sum(second, 12), std::back_inserter(outputs));
  const Circuit circuit = std::move(gates).finish(outputs);
  const std::optional words = mapping::recover_words(circuit, NumberFormat::float32);
  ASSERT_TRUE(words);
  EXPECT_EQ(words->witness.sums.size(), 1);
  EXPECT_TRUE(is_faithful(compile(circuit), circuit));
}

TEST(RecoveredWords, GatesOnWordsAndRegistersStayAroundThem) {
  Arithmetic gates;
  CircuitBuilder& builder = gates.builder;
  const Wire x = builder.input("x", Type::bits(8));
  const Wire held = builder.state("held", Type::bits(8), 3);
  const auto bits_of = [&](Wire word) {
    return list_of(8, [&](std::size_t bit) {
      return builder.gate(GateKind::slice, {word}, {static_cast<double>(bit), 1});
    });
  };
  const Bus first = bits_of(builder.gate(GateKind::sub, {x, held}));
  const Wire product = builder.gate(GateKind::concat, gates.product(first, bits_of(x), 8));
  builder.output("less", builder.gate(GateKind::lt, {product, x}));
  builder.next(held, builder.gate(GateKind::mul, {product, held}));
  const Circuit machine = std::move(builder).finish();
  const Network network = compile(machine);
  EXPECT_TRUE(has_words(network));
  EXPECT_TRUE(is_faithful(network, machine));
}

/// The sums of more than one circuit in `rarity` must be recovered.
void expect_faithful_sums(std::uint64_t seeds, std::uint64_t rarity,
                          const std::function<Circuit(std::uint64_t)>& make) {
  std::size_t recovered = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Circuit circuit = make(seed);
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const std::optional words = mapping::recover_words(circuit, NumberFormat::float32);
    if (!words) {
      continue;
    }
    ++recovered;
    Network network = map_circuit(words->circuit, {.merge = true});
    words->relabel(network.record);
    network.record.source = pack_circuit(circuit);
    ASSERT_TRUE(computes(network, circuit));
    ASSERT_TRUE(proves(network, circuit));
  }
  EXPECT_GT(recovered, seeds / rarity);
}

TEST(RecoveredWords, RandomSumsAreFaithful) {
  expect_faithful_sums(rounds(40), 2, random_arithmetic);
}

TEST(RecoveredWords, SoAreRewrittenOnes) {
  expect_faithful_sums(rounds(20), 4, [](std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Arithmetic gates(4 + seed % 4);
    const Bus a = gates.input(8);
    const Bus b = seed % 5 == 0 ? a : gates.input(8);
    Bus digits = gates.sum({gates.product(a, b, 16, seed % 3 == 0), gates.input(random() % 9)}, 16);
    digits.erase(digits.begin(), digits.begin() + (seed % 7 == 3 ? 6 : 0));
    return rewritten(std::move(gates).finish(digits), seed, 10 + random() % 40);
  });
}

TEST(RecoveredWords, EveryFormatGetsLimbsThatItCanHold) {
  const Circuit circuit = gate_multiplier(12);
  for (const NumberFormat format :
       {NumberFormat::int8, NumberFormat::bfloat16, NumberFormat::float16, NumberFormat::int16}) {
    SCOPED_TRACE(to_string(format));
    const Network network = compile(circuit, {.format = format});
    EXPECT_TRUE(has_words(network));
    EXPECT_TRUE(is_exact_in(network, format));
    EXPECT_TRUE(is_faithful(network, circuit));
  }
}

TEST(RecoveredWords, TheirProofSurvivesThePassesAndTheFile) {
  const Circuit circuit = gate_multiplier(14);
  const Network plain = compile(circuit);
  for (const Network& network :
       {compile(circuit, {.layout = Layout::mlp}), compile(circuit, {.restore = true}),
        scramble(plain, {.seed = 1, .off_kink = true}),
        parse_network(serialize_network(plain), "")}) {
    EXPECT_TRUE(has_words(network));
    EXPECT_TRUE(is_faithful(network, circuit));
  }
  EXPECT_EQ(parse_network(serialize_network(plain), ""), plain);
}

TEST(RecoveredWords, ACounterIsShallowerToo) {
  Arithmetic gates;
  const Bus count = gates.count(gates.input(200));
  EXPECT_LE(checked_counts(std::move(gates).finish(count), {.optimize = Optimize::depth}).depth, 3);
}

TEST(RecoveredWords, ForDepthTheLimbsOfAWideProductDoNotWaitForEachOther) {
  Arithmetic gates(3);
  const Bus product = product_of_inputs(gates, 24, 48);
  const Circuit circuit = std::move(gates).finish(product);
  const std::optional words =
      mapping::recover_words(circuit, NumberFormat::float32, mapping::Recovery::shallow_sums);
  ASSERT_TRUE(words);
  Network network = map_circuit(words->circuit, {.shallow = true, .merge = true});
  words->relabel(network.record);
  network.record.source = pack_circuit(circuit);
  EXPECT_LE(count(network).depth, 8);
  EXPECT_TRUE(is_faithful(network, circuit));
}

TEST(RecoveredWords, EveryOutputKeepsItsLabelAndEveryNeuronHasAGate) {
  const Circuit circuit = gate_multiplier(8);
  const Record record = compile(circuit).record;
  for (const Wire output : circuit.output_wires()) {
    const Wire named =
        circuit.kind(output) == GateKind::bit_not ? circuit.operands(output)[0] : output;
    EXPECT_EQ(std::ranges::count(record.wires, index(named), &WireRecord::gate), 1);
  }
  for (const Reading& neuron : record.neurons) {
    EXPECT_LT(record.steps.gate[neuron.step], circuit.size());
  }
}

}  // namespace
}  // namespace relucc::testing
