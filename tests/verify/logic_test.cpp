// The prover's Boolean forms of numbers and gates, against plain arithmetic and the interpreter.

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/verify/blast/blast.hpp"
#include "relucc/verify/bounds/analysis.hpp"
#include "support/circuits.hpp"

namespace relucc::verification {
namespace {

Assignment assignment_of(std::uint64_t number, std::size_t inputs) {
  Assignment assignment;
  for (std::size_t input = 0; input < inputs; ++input) {
    assignment.push_back((number >> input & 1U) != 0);
  }
  return assignment;
}

double value_of(const Sum& sum, const std::vector<bool>& nodes) {
  double value = 0;
  for (const auto& [literal, weight] : sum) {
    value += nodes[literal.node()] != literal.negated() ? weight : 0;
  }
  return value;
}

TEST(Arithmetic, ThresholdsAndDigitsAgreeWithTheSum) {
  constexpr std::size_t inputs = 6;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    std::mt19937_64 random(seed);
    const auto draw = [&] { return (static_cast<double>(random() % (8 + seed * seed)) - 20) / 4; };
    Deadline deadline;
    Graph graph(deadline);
    Bits literals{always};
    std::generate_n(std::back_inserter(literals), inputs, [&] { return graph.input(); });
    Sum sum;
    while (sum.size() < 1 + seed / 3) {
      sum.push_back({literals[random() % literals.size()] ^ (random() % 2 == 0), draw()});
    }
    const Range range{draw(), draw() + 10, static_cast<int>(seed % 4) - 2};
    const Sum reaches{{at_least(graph, sum, range.low), 1}};
    const Sum leaves{{outside(graph, sum, range), 1}};
    const Sum low_digits = from_unsigned(digits(graph, sum, 0, 3));
    const Sum again = from_bits(to_bits(graph, sum, reach(sum)), reach(sum));
    for (std::uint64_t number = 0; number < 1U << inputs; ++number) {
      const std::vector<bool> nodes = evaluate_graph(graph, assignment_of(number, inputs));
      const double value = value_of(sum, nodes);
      ASSERT_EQ(value_of(reaches, nodes) == 1, value >= range.low) << seed;
      ASSERT_EQ(value_of(leaves, nodes) == 0, range.contains(value)) << seed;
      ASSERT_EQ(value_of(low_digits, nodes), std::floor(value) - 8 * std::floor(value / 8)) << seed;
      ASSERT_EQ(value_of(again, nodes), value) << seed;
    }
  }
}

TEST(Arithmetic, AnInputTakesEveryValueOfItsRangeAndNoOther) {
  for (const Range& range : {Range{0, 1, 0}, Range{-2.5, 3, -1}, Range{8, 48, 3}, Range{7, 7, 0}}) {
    Deadline deadline;
    Graph graph(deadline);
    const Sum input = code_input(graph, range);
    std::set<double> values;
    for (std::uint64_t number = 0; number < 1U << graph.inputs().size(); ++number) {
      values.insert(
          value_of(input, evaluate_graph(graph, assignment_of(number, graph.inputs().size()))));
    }
    EXPECT_TRUE(std::ranges::all_of(values, [&](double value) { return range.contains(value); }));
    EXPECT_EQ(static_cast<double>(values.size()), (range.high - range.low) / range.step() + 1);
  }
}

/// Compares every wire, on some seeded assignments of the graph's inputs.
void expect_blasted_as_interpreted(const Circuit& circuit, std::uint64_t seed) {
  Deadline deadline;
  Graph graph(deadline);
  std::vector<Sum> columns;
  for (const Range& range : column_ranges(circuit.inputs())) {
    columns.push_back(code_input(graph, range));
  }
  std::vector<Blasted> inputs;
  for (std::span<const Sum> rest = columns; const Port& port : circuit.inputs()) {
    inputs.push_back(from_columns(graph, port.type, rest.first(port.type.columns())));
    rest = rest.subspan(port.type.columns());
  }
  Blaster blaster(circuit, graph, inputs);
  std::vector<Blasted> wires;
  wires.reserve(circuit.size());
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    wires.push_back(blaster.value(wire_at(gate)));
  }
  std::mt19937_64 random(seed);
  for (int sample = 0; sample < 24; ++sample) {
    const auto nodes = evaluate_graph(graph, assignment_of(random(), graph.inputs().size()));
    std::vector<double> values;
    values.reserve(columns.size());
    for (const Sum& column : columns) {
      values.push_back(value_of(column, nodes));
    }
    const std::vector<std::vector<double>> expected = interpret_wires(circuit, values);
    for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
      for (std::size_t column = 0; column < expected[gate].size(); ++column) {
        ASSERT_EQ(value_of(wires[gate].column(column), nodes), expected[gate][column])
            << "gate " << gate << " at " << format_assignments(circuit.inputs(), values) << "\n"
            << print_circuit(circuit);
      }
    }
  }
}

TEST(Blaster, GivesEveryKindOfGateTheInterpretersMeaning) {
  std::set<GateKind> seen{GateKind::call, GateKind::result, GateKind::forall, GateKind::exists};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Circuit circuit = testing::random_typed(seed, {3, 16, 1});
    for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
      seen.insert(circuit.kind(wire_at(gate)));
    }
    ASSERT_NO_FATAL_FAILURE(expect_blasted_as_interpreted(circuit, seed));
  }
  EXPECT_EQ(seen.size(), gate_definitions().size());
}

TEST(Blaster, FollowsCallsAndQuantifiers) {
  expect_blasted_as_interpreted(parse_circuit(R"(
    circuit divides
      input d : bits<3>
      input n : bits<3>
      square = mul d d
      hit = eq square n
      output hit
    end
    circuit both
      input a : bits<3>
      input b : bits<3>
      total = add a b
      less = lt a b
      output total
      output less
    end
    input x : bits<3>
    input y : bits<3>
    s l = call both x y
    some = exists divides s
    all = forall divides y
    output l
    output some
    output all)"),
                                0);
}

TEST(Sweeper, TellsEqualFunctionsFromNearlyEqualOnes) {
  Deadline deadline;
  Graph graph(deadline);
  Bits word(48);
  std::ranges::generate(word, [&] { return graph.input(); });
  const Literal forward = graph.any(word);
  std::ranges::reverse(word);
  const Literal backward = graph.any(word);
  const Literal short_of_one = graph.any(std::span(word).first(47));

  Sweeper sweeper(graph, deadline);
  EXPECT_EQ(sweeper.compare(forward, backward, effort::full), Answer::same);
  EXPECT_EQ(graph.resolve(backward), forward);
  ASSERT_EQ(sweeper.compare(forward, short_of_one, effort::full), Answer::different);
  EXPECT_EQ(sweeper.counterexample(), assignment_of(1, 48));
}

}  // namespace
}  // namespace relucc::verification
