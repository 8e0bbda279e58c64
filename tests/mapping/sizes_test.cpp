// The sizes of small circuits. A change that makes one smaller should pin the new figure.

#include <gtest/gtest.h>

#include <array>
#include <string>

#include "mapping/mapped.hpp"
#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/core/lists.hpp"
#include "support/campaigns.hpp"

namespace relucc::testing {
namespace {

const CompileOptions for_depth{.optimize = Optimize::depth};

template <typename Join>
Circuit chain_of(std::size_t inputs, Join join) {
  Aig aig;
  const std::vector<Wire> x = aig.inputs(inputs);
  Wire chain = x[0];
  for (const Wire next : std::span(x).subspan(1)) {
    chain = std::invoke(join, aig, chain, next);
  }
  return std::move(aig).finish({chain});
}

Circuit adder(std::size_t bits, bool only_carry = false) {
  Aig aig;
  const std::vector<Wire> a = aig.inputs(bits);
  const std::vector<Wire> sum = aig.add(a, aig.inputs(bits));
  return std::move(aig).finish(only_carry ? std::vector{sum.back()} : sum);
}

TEST(MappedSize, ALongCarryChainTakesFewLayers) {
  EXPECT_LE(checked_counts(adder(300), for_depth).depth, 6);
  EXPECT_LE(checked_counts(adder(300, true), for_depth).depth, 5);
}

TEST(MappedSize, ARunningParityIsCutEvenIfItIsASmallPartOfTheLogic) {
  Aig aig;
  const std::vector<Wire> x = aig.inputs(300);
  std::vector<Wire> outputs{x[0]};
  for (std::size_t k = 1; k < x.size(); ++k) {
    outputs.push_back(aig.differ(outputs.back(), x[k]));
  }
  for (std::size_t k = 0; k < 9 * x.size(); ++k) {
    outputs.push_back(aig.both(x[k % x.size()], x[(k + 1 + k / x.size()) % x.size()]));
  }
  EXPECT_LE(checked_counts(std::move(aig).finish(outputs), for_depth).depth, 3);
}

TEST(MappedSize, AWideAndIsOneNeuron) {
  EXPECT_EQ(checked_counts(chain_of(500, &Aig::both)).neurons, 1);
  EXPECT_EQ(checked_counts(chain_of(500, &Aig::either), for_depth).neurons, 1);
}

TEST(MappedSize, AParityIsFolded) {
  EXPECT_EQ(checked_counts(chain_of(2, &Aig::differ)).neurons, 1);
  EXPECT_EQ(checked_counts(chain_of(64, &Aig::differ)).neurons, 6);
  EXPECT_EQ(checked_counts(chain_of(64, &Aig::differ), for_depth).depth, 2);
}

TEST(MappedSize, ALongChainBecomesATree) {
  EXPECT_EQ(checked_counts(chain_of(rounds(12'000), &Aig::differ), for_depth).depth,
            full_or_brief(5, 4));
  EXPECT_EQ(checked_counts(chain_of(rounds(50'000), &Aig::both), for_depth).depth, 2);
}

TEST(MappedSize, AnAdderTakesTwoNeuronsABit) {
  EXPECT_EQ(checked_counts(adder(32)).neurons, 63);
  const Counts shallow = checked_counts(adder(32), for_depth);
  EXPECT_EQ(shallow.neurons, 66);
  EXPECT_EQ(shallow.depth, 3);
  EXPECT_EQ(
      checked_counts(adder(32), {.optimize = Optimize::depth, .format = NumberFormat::int8}).depth,
      6);
}

TEST(MappedSize, ACarryIsOneThreshold) { EXPECT_EQ(checked_counts(adder(10, true)).neurons, 2); }

TEST(MappedSize, AThresholdThatOnlyFeedsAnAndTakesOneNeuron) {
  Aig aig;
  std::vector<Wire> carries;
  for (int part = 0; part < 3; ++part) {
    const std::vector<Wire> a = aig.inputs(6);
    carries.push_back(aig.add(a, aig.inputs(6)).back());
  }
  const Wire all = aig.both(aig.both(carries[0], carries[1]), carries[2]);
  EXPECT_EQ(checked_counts(std::move(aig).finish({all})).neurons, 4);
}

TEST(MappedSize, EqualityIsTwoComparisons) {
  Aig aig;
  const std::vector<Wire> x = aig.inputs(20);
  Wire same = aig.negated(aig.differ(x[0], x[10]));
  for (std::size_t bit = 1; bit < 10; ++bit) {
    same = aig.both(same, aig.negated(aig.differ(x[bit], x[bit + 10])));
  }
  EXPECT_EQ(checked_counts(std::move(aig).finish({same})).neurons, 3);
}

TEST(MappedSize, AShifterTakesANeuronAMultiplexer) {
  Aig aig;
  std::vector<Wire> word = aig.inputs(16);
  for (std::size_t distance = 1; const Wire select : aig.inputs(4)) {
    const std::vector<Wire> before = word;
    for (std::size_t bit = 0; bit < word.size(); ++bit) {
      word[bit] = aig.choose(select, before[bit], before[(bit + distance) % word.size()]);
    }
    distance *= 2;
  }
  EXPECT_LE(checked_counts(std::move(aig).finish(word)).neurons, 64);
}

TEST(MappedSize, AnOrOfDisjointSignalsIsFree) {
  Aig aig;
  const std::vector<Wire> x = aig.inputs(20);
  const Wire high = aig.both(x[0], x[1]);
  const Wire low = aig.both(aig.negated(x[0]), x[2]);
  const Wire either = aig.either(high, low);
  EXPECT_EQ(checked_counts(std::move(aig).finish({high, low, either})).neurons, 2);
}

TEST(MappedSize, EqualSignalsOfDifferentStructureAreMerged) {
  Aig aig;
  const std::vector<Wire> a = aig.inputs(10);
  const std::vector<Wire> b = aig.inputs(10);
  Wire carry = aig.both(a[0], b[0]);
  for (std::size_t bit = 1; bit < a.size(); ++bit) {
    carry = aig.choose(aig.differ(a[bit], b[bit]), a[bit], carry);
  }
  const Wire mismatch = aig.differ(carry, aig.add(b, a).back());
  EXPECT_EQ(checked_counts(std::move(aig).finish({mismatch})).neurons, 0);
}

TEST(MappedSize, FixedInputsAndDeadGatesTakeNothing) {
  const Circuit circuit = parse_circuit(R"(
    input key : bits<20>
    input text : bits<20>
    unread = add key text
    cipher = xor key text
    output cipher)");
  EXPECT_EQ(checked_counts(circuit).neurons, 20);
  EXPECT_EQ(checked_counts(fix_inputs(circuit, std::array{std::string("key=0x5a5a5")})).neurons, 0);
}

// A threshold in one layer repeats the long sums that an earlier adder left.
TEST(MappedSize, ForDepthDenseLogicGetsMoreCopies) {
  Aig aig;
  std::vector<Wire> a = aig.inputs(24);
  std::vector<Wire> b = aig.inputs(24);
  for (int round = 0; round < 5; ++round) {
    a = aig.add(a, b);
    a.pop_back();
    std::ranges::rotate(b, b.begin() + 7);
    b = list_of(b.size(), [&](std::size_t k) { return aig.differ(a[k], b[k]); });
  }
  const Circuit circuit = std::move(aig).finish(b);
  const auto ands = std::ranges::count(list_of(circuit.size(), wire_at), GateKind::bit_and,
                                       [&](Wire wire) { return circuit.kind(wire); });
  const Counts counts = checked_counts(circuit, for_depth);
  EXPECT_LE(static_cast<double>(counts.nonzeros), 4.9 * static_cast<double>(ands));
  EXPECT_LE(counts.depth, 10);
}

// No copy helps here: each neuron of a wide parity in one layer reads all of its pins.
TEST(MappedSize, ForDepthACrcGetsNarrowCells) {
  Aig aig;
  std::vector<Wire> state = aig.inputs(32);
  for (const Wire bit : aig.inputs(48)) {
    std::ranges::rotate(state, state.begin() + 1);
    state[31] = aig.differ(state[31], bit);
    for (const std::size_t tap : {5, 8, 9, 15, 19, 20, 21, 23, 24, 26, 27, 29, 30}) {
      state[tap] = aig.differ(state[tap], state[31]);
    }
  }
  const Counts counts = checked_counts(std::move(aig).finish(state), for_depth);
  EXPECT_LE(counts.nonzeros, 8323);  // 31,680 in 5 layers
  EXPECT_LE(counts.depth, 9);
}

TEST(MappedSize, ForDepthACarryInCostsNoLayer) {
  const auto depth = [](const std::string& sum) {
    const Circuit circuit = parse_circuit(
        "input a : bits<32>\ninput b : bits<32>\ninput c : bits<1>\nzeros = const bits<31> 0\n"
        "carry = concat c zeros\ns = add a b\nt = add s carry\noutput " +
        sum);
    return checked_counts(circuit, for_depth).depth;
  };
  EXPECT_EQ(depth("t"), depth("s"));
}

TEST(MappedSize, WordGatesKeepTheirGadgets) {
  const auto lone = [](const std::string& gate) {
    return parse_circuit("input a : bits<32>\ninput b : bits<32>\nw = concat a b\ny = " + gate +
                         "\noutput y");
  };
  EXPECT_LE(checked_counts(lone("parity w")).neurons, 6);
  EXPECT_EQ(checked_counts(lone("parity a")).neurons, 5);
  EXPECT_LE(compile(lone("majority w")).neuron_count(), 2);
  EXPECT_LE(checked_counts(lone("add a b")).neurons, 64);
  EXPECT_LE(checked_counts(lone("add a b"), for_depth).depth, 2);
}

}  // namespace
}  // namespace relucc::testing
