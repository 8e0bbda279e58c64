// Seeded questions for verifiers. In each family both verdicts come from circuits of one shape.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/core/choices.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/export/benchmark.hpp"
#include "relucc/logic/solver.hpp"

namespace relucc {
namespace {

constexpr std::array<std::string_view, 3> family_names{"equivalence", "needle", "cnf"};

std::vector<Wire> bit_inputs(CircuitBuilder& builder, std::size_t count) {
  return list_of(
      count, [&](std::size_t bit) { return builder.input(fmt::format("x{}", bit), Type::bit()); });
}

std::vector<double> chosen_bits(SeededChoices& choose, std::size_t count) {
  return list_of(count, [&](std::size_t /*bit*/) { return static_cast<double>(choose.below(2)); });
}

/// `count` different numbers below `bound`.
std::vector<std::size_t> chosen_apart(SeededChoices& choose, std::size_t count, std::size_t bound) {
  std::vector<std::size_t> chosen;
  while (chosen.size() < count) {
    const std::size_t number = choose.below(bound);
    if (std::ranges::count(chosen, number) == 0) {
      chosen.push_back(number);
    }
  }
  return chosen;
}

Wire literal_of(CircuitBuilder& builder, Wire wire, bool positive) {
  return positive ? wire : builder.gate(GateKind::bit_not, {wire});
}

Circuit conjunction(CircuitBuilder builder, std::span<const Wire> wires) {
  builder.output("found", builder.gate(GateKind::bit_and, wires));
  return std::move(builder).finish();
}

/// Toffoli gates permute the states of the inputs and one more bit, which starts at 0. The target
/// is the image of a secret with that bit at 0, which one input reaches, or at 1, which none does.
Question needle_question(SeededChoices& choose, std::size_t size, bool satisfiable) {
  CircuitBuilder builder;
  std::vector<Wire> state = bit_inputs(builder, size);
  state.push_back(builder.constant(Type::bit(), 0));
  const std::vector<double> secret = chosen_bits(choose, size);
  std::vector<bool> target(secret.begin(), secret.end());
  target.push_back(!satisfiable);
  for (std::size_t turn = 0; turn < 2 * size - 1; ++turn) {
    const std::size_t changed = (size + turn) % (size + 1);
    std::vector<Wire> controls;
    bool flips = true;
    for (const std::size_t offset : chosen_apart(choose, 2, size)) {
      const std::size_t control = (changed + 1 + offset) % (size + 1);
      const bool positive = choose.chance(0.5);
      controls.push_back(literal_of(builder, state[control], positive));
      flips = flips && target[control] == positive;
    }
    state[changed] = builder.gate(GateKind::bit_xor,
                                  {state[changed], builder.gate(GateKind::bit_and, controls)});
    target[changed] = target[changed] != flips;
  }
  for (std::size_t bit = 0; bit <= size; ++bit) {
    state[bit] = literal_of(builder, state[bit], target[bit]);
  }
  return {"", conjunction(std::move(builder), state),
          satisfiable ? std::optional(secret) : std::nullopt};
}

constexpr std::array two_bit_kinds{GateKind::bit_and, GateKind::bit_or, GateKind::bit_xor};

struct PlannedGate {
  std::size_t kind;  // in two_bit_kinds
  std::vector<std::size_t> operands;
  bool negated;
};

/// The same gate from the two other kinds.
Wire roundabout(CircuitBuilder& builder, GateKind kind, Wire a, Wire b) {
  if (kind == GateKind::bit_xor) {
    return builder.gate(GateKind::bit_and, {builder.gate(GateKind::bit_or, {a, b}),
                                            builder.gate(GateKind::nand, {a, b})});
  }
  const GateKind other = kind == GateKind::bit_and ? GateKind::bit_or : GateKind::bit_and;
  return builder.gate(GateKind::bit_xor,
                      {builder.gate(GateKind::bit_xor, {a, b}), builder.gate(other, {a, b})});
}

/// Its outputs are the gates that no other reads.
Circuit planned_circuit(std::size_t size, std::span<const PlannedGate> plan, bool rewritten) {
  CircuitBuilder builder;
  std::vector<Wire> wires = bit_inputs(builder, size);
  std::vector<bool> is_read(size + plan.size());
  for (const PlannedGate& gate : plan) {
    const Wire a = literal_of(builder, wires[gate.operands[0]], !gate.negated);
    const Wire b = wires[gate.operands[1]];
    const GateKind kind = two_bit_kinds.at(gate.kind);
    wires.push_back(rewritten ? roundabout(builder, kind, a, b) : builder.gate(kind, {a, b}));
    is_read[gate.operands[0]] = is_read[gate.operands[1]] = true;
  }
  for (std::size_t wire = size; wire < wires.size(); ++wire) {
    if (!is_read[wire]) {
      builder.output(fmt::format("y{}", wire), wires[wire]);
    }
  }
  return std::move(builder).finish();
}

/// A random circuit against a rewriting of it, in which one gate may be of the wrong kind.
Question equivalence_question(SeededChoices& choose, std::size_t size, bool satisfiable) {
  while (true) {
    std::vector<PlannedGate> plan;
    plan.reserve(2 * size);
    for (std::size_t gate = 0; gate < 2 * size - 3; ++gate) {
      plan.push_back({choose.below(3), chosen_apart(choose, 2, size + gate), choose.chance(0.5)});
    }
    const Circuit original = planned_circuit(size, plan, false);
    if (satisfiable) {
      PlannedGate& wrong = plan[choose.below(plan.size())];
      wrong.kind = (wrong.kind + 1 + choose.below(2)) % 3;
    }
    Question question{"", differ(original, planned_circuit(size, plan, true))};
    for (int attempt = 0; satisfiable && !question.witness && attempt < 64; ++attempt) {
      std::vector<double> inputs = chosen_bits(choose, size);
      if (interpret(question.circuit, inputs)[0] == 1) {
        question.witness = std::move(inputs);
      }
    }
    if (satisfiable == question.witness.has_value()) {
      return question;
    }
  }
}

std::optional<std::vector<double>> model_of(logic::Solver& solver,
                                            std::span<const Literal> leaves) {
  std::optional<bool> has_model;
  while (!has_model) {
    report_progress("solving a formula", 0, 0);
    has_model = solver.solve({}, 20'000);
  }
  if (!*has_model) {
    return std::nullopt;
  }
  return list_of(leaves, [&](Literal leaf) { return solver.value(leaf) ? 1.0 : 0.0; });
}

/// Uniform random 3-CNF, near where half the formulas are satisfiable, drawn until one has the
/// verdict that is wanted.
Question cnf_question(SeededChoices& choose, std::size_t size, bool satisfiable) {
  logic::Graph graph;
  std::vector<Literal> leaves(size);
  std::ranges::generate(leaves, [&] { return graph.make_leaf(); });
  while (true) {
    CircuitBuilder builder;
    logic::Solver solver(graph);
    const std::vector<Wire> inputs = bit_inputs(builder, size);
    std::vector<Wire> clauses(size == 2 ? 4 : 43 * size / 10 + std::min<std::size_t>(size - 2, 6));
    for (Wire& clause : clauses) {
      std::vector<Wire> wires;
      std::vector<Literal> literals;
      for (const std::size_t variable :
           chosen_apart(choose, std::min<std::size_t>(size, 3), size)) {
        const bool positive = choose.chance(0.5);
        wires.push_back(literal_of(builder, inputs[variable], positive));
        literals.push_back(leaves[variable] ^ !positive);
      }
      solver.require_any(literals);
      clause = builder.gate(GateKind::bit_or, wires);
    }
    std::optional<std::vector<double>> model = model_of(solver, leaves);
    if (satisfiable == model.has_value()) {
      return {"", conjunction(std::move(builder), clauses), std::move(model)};
    }
  }
}

void check_family(Family family, const FamilyOptions& options) {
  constexpr std::size_t most_instances = 1000;
  // Showing that a random formula has no model takes time exponential in its size.
  const std::size_t most_bits = family == Family::cnf ? 250 : 1024;
  if (options.size < 2 || options.size > most_bits) {
    throw InputError(fmt::format("the size must be from 2 to {}, not {}", most_bits, options.size));
  }
  if (options.count < 1 || options.count > most_instances) {
    throw InputError(
        fmt::format("the count must be from 1 to {}, not {}", most_instances, options.count));
  }
}

}  // namespace

Family parse_family(std::string_view name) {
  const auto place = std::ranges::find(family_names, name) - family_names.begin();
  if (place == std::ssize(family_names)) {
    throw InputError(
        fmt::format("there is no family {}; choose equivalence, needle or cnf", in_quotes(name)));
  }
  return static_cast<Family>(place);
}

std::vector<Question> make_questions(Family family, const FamilyOptions& options) {
  check_family(family, options);
  constexpr std::array makers{equivalence_question, needle_question, cnf_question};
  const auto which = static_cast<std::size_t>(family);
  // The verdicts of one family and size must not give away those of another.
  SeededChoices choose(SeededChoices(options.seed).bits() + options.size * makers.size() + which);
  // An odd count leaves out one of the shuffled verdicts, so a single instance may have either.
  std::vector<std::size_t> verdicts(options.count + options.count % 2);
  std::iota(verdicts.begin(), verdicts.end(), 0);
  choose.shuffle(verdicts);

  std::vector<Question> questions;
  for (std::size_t number = 0; number < options.count; ++number) {
    report_progress("making questions", number, options.count);
    questions.push_back(makers.at(which)(choose, options.size, verdicts[number] % 2 == 0));
    questions.back().name =
        fmt::format("{}_n{}_s{}_{:02}", family_names.at(which), options.size, options.seed, number);
  }
  return questions;
}

}  // namespace relucc
