#include "relucc/runtime/lowering/lower.hpp"

#include <fmt/format.h>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/runtime/logic/optimise.hpp"
#include "runtime/logic/random_gates.hpp"
#include "runtime/random_network.hpp"
#include "support/campaigns.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

std::optional<planes::Logic> logic_of(const Network& network, std::size_t most_gates = 1 << 22) {
  return planes::lower({network.rows, network.input_columns(), network.neuron_count()},
                       network.claims, most_gates);
}

std::vector<double> run_as_logic(const Network& network, const Samples& samples) {
  return Evaluator(network).run(samples.values, samples.count, {.engine = Engine::interpreter});
}

void expect_lowered_exactly(const Circuit& circuit, const std::vector<CompileOptions>& settings) {
  const Samples samples = test_inputs(circuit.inputs(), 512);
  const std::vector<double> expected = interpret(circuit, samples.values, samples.count);
  for (std::size_t setting = 0; setting < settings.size(); ++setting) {
    ASSERT_EQ(run_as_logic(compile(circuit, settings[setting]), samples), expected) << setting;
  }
}

const std::vector<CompileOptions>& every_shape() {
  static const std::vector<CompileOptions> settings{{},
                                                    {.optimize = Optimize::depth},
                                                    {.optimize = Optimize::none},
                                                    {.layout = Layout::mlp},
                                                    {.format = NumberFormat::int8}};
  return settings;
}

Circuit on_words(std::string_view gate, int bits) {
  return parse_circuit(
      fmt::format("input a : bits<{0}>\ninput b : bits<{0}>\ny = {1}\noutput y\n", bits, gate));
}

TEST(Lower, AgreesWithTheInterpreterOnRandomLogic) {
  for (std::uint64_t seed = 0; seed < rounds(5); ++seed) {
    SCOPED_TRACE(seed);
    expect_lowered_exactly(random_logic(seed, {.inputs = 9, .gates = 70, .outputs = 12}),
                           every_shape());
  }
}

TEST(Lower, AgreesWithTheInterpreterOnWords) {
  for (const char* gate : {"add a b", "sub a b", "mul a b", "div a b", "rem a b", "min a b",
                           "max a b", "lt a b", "eq a b", "neg a"}) {
    for (const int bits : full_or_brief(std::vector{4, 23}, {13})) {
      SCOPED_TRACE(fmt::format("{} on {} bits", gate, bits));
      expect_lowered_exactly(on_words(gate, bits), every_shape());
    }
  }
}

TEST(Lower, AgreesWithTheInterpreterOnTables) {
  for (const int bits : {3, 6, 8, 11}) {
    SeededChoices choices(bits);
    std::string text = fmt::format("input a : bits<{}>\ny = table a : bits<7>", bits);
    for (int entry = 0; entry < 1 << bits; ++entry) {
      text += fmt::format(" {}", choices.below(128));
    }
    expect_lowered_exactly(parse_circuit(text + "\noutput y\n"),
                           {{}, {.optimize = Optimize::none}});
  }
}

TEST(Lower, ReadsAMirroredTableAtHalfItsAddresses) {
  const auto table_with = [](const auto& entry_at) {
    SeededChoices choices(1);
    const auto entries = list_of(256, [&](std::size_t /*address*/) { return choices.below(4096); });
    std::string text = "input a : bits<8>\ny = table a : bits<12>";
    for (std::size_t address = 0; address < 256; ++address) {
      text += fmt::format(" {}", entries[entry_at(address)]);
    }
    return parse_circuit(text + "\noutput y\n");
  };
  const Circuit mirrored = table_with([](std::size_t at) { return std::min(at, 255 - at); });
  const Circuit plain = table_with([](std::size_t at) { return at; });
  const CompileOptions as_gadget{.optimize = Optimize::none};
  expect_lowered_exactly(mirrored, {as_gadget});
  EXPECT_LT(3 * gate_count(logic_of(compile(mirrored, as_gadget)).value()),
            2 * gate_count(logic_of(compile(plain, as_gadget)).value()));
}

/// Claims that are true on every input, for whatever the weights now are. False if an output has
/// stopped being a bit.
bool certify_by_trying(Network& network, const Samples& all, std::vector<double>& outputs) {
  const std::size_t columns = network.input_columns();
  network.claims.assign(network.rows.size(), {1e18, -1e18, 0});
  outputs.clear();
  for (std::size_t sample = 0; sample < all.count; ++sample) {
    const auto sums = row_sums(network, std::span(all.values).subspan(sample * columns, columns));
    for (std::size_t row = 0; row < sums.size(); ++row) {
      Range& claim = network.claims[row];
      claim = {std::min(claim.low, sums[row]), std::max(claim.high, sums[row]), 0};
    }
    outputs.insert(outputs.end(), sums.begin() + std::ptrdiff_t(network.neuron_count()),
                   sums.end());
  }
  return std::ranges::all_of(outputs, [](double value) { return value == 0 || value == 1; });
}

/// Each output becomes whether it is positive, so that it stays a bit whatever else is changed.
Network with_thresholds(const Network& network) {
  Network result{.inputs = network.inputs, .outputs = network.outputs, .certified = true};
  for (std::size_t row = 0; row < network.rows.size(); ++row) {
    result.rows.append(network.rows.form(row));
    if (row >= network.neuron_count()) {
      result.rows.append(network.rows.form(row) - 1);
    }
  }
  const auto first = static_cast<std::uint32_t>(network.input_columns() + network.neuron_count());
  for (std::uint32_t output = 0; output < network.output_columns(); ++output) {
    result.rows.append(Affine::of(first + 2 * output) - Affine::of(first + 2 * output + 1));
  }
  return result;
}

TEST(Lower, FollowsAChangedWeightInEveryEngine) {
  std::size_t changes = 0;
  for (const Circuit& circuit : {random_logic(1, {.inputs = 8, .gates = 120, .outputs = 10}),
                                 on_words("mul a b", 4), on_words("div a b", 4)}) {
    const Samples all = test_inputs(circuit.inputs());
    const std::vector<double> original = interpret(circuit, all.values, all.count);
    const Network network = compile(circuit);
    SeededChoices choices(1);
    for (std::size_t round = 0; round < rounds(60); ++round) {
      Network mutant = network;
      const double change = choices.sign() * static_cast<double>(1 + choices.below(2));
      (round % 3 == 0 ? mutant.rows.bias[choices.below(network.neuron_count())]
                      : mutant.rows.weight[choices.below(network.rows.weight.size())]) += change;
      mutant = with_thresholds(mutant);
      std::vector<double> expected;
      ASSERT_TRUE(certify_by_trying(mutant, all, expected));
      changes += expected != original ? 1 : 0;
      const Evaluator evaluator(mutant);
      for (const Engine engine : plane_engines()) {
        ASSERT_EQ(evaluator.run(all.values, all.count, {.engine = engine}), expected) << round;
      }
    }
  }
  EXPECT_GT(changes, rounds(60));
}

TEST(Lower, TakesFewGatesForWhatTheWeightsSpellOut) {
  const auto gates_of = [](const Circuit& circuit) {
    return gate_count(optimise(logic_of(compile(circuit)).value()));
  };
  // A sum and a carry for each bit; a borrow; a borrow and a choice; an AND and an adder for each
  // of the 528 products.
  EXPECT_LE(gates_of(on_words("add a b", 32)), 2 * 32);
  EXPECT_LE(gates_of(on_words("lt a b", 32)), 32 + 4);
  EXPECT_LE(gates_of(on_words("min a b", 16)), 2 * 16 + 4);
  EXPECT_LE(gates_of(on_words("mul a b", 32)), 3 * 528);
}

TEST(Lower, GivesUpOnFractionsAndPastItsLimit) {
  Network network = compile(on_words("mul a b", 16));
  EXPECT_FALSE(logic_of(network, 100));
  network.rows.weight[0] = 0.5;
  EXPECT_FALSE(logic_of(network));
}

}  // namespace
}  // namespace relucc::testing
