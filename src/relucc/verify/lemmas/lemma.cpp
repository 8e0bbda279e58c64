#include "relucc/verify/lemmas/lemma.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/io/files.hpp"
#include "relucc/verify/blast/blast.hpp"
#include "relucc/verify/bounds/polynomial.hpp"
#include "relucc/verify/lemmas/lemma_writer.hpp"
#include "relucc/verify/test/evaluator.hpp"
#include "relucc/verify/test/inputs.hpp"

namespace relucc::verification {
namespace {

/// Everything that the lemma says, as bytes.
std::string shape_of(const Lemma& lemma) {
  std::vector<double> numbers;
  const auto put = [&](auto... values) { (numbers.push_back(static_cast<double>(values)), ...); };
  const auto put_range = [&](const Range& range) { put(range.low, range.high, range.exponent); };
  const auto put_type = [&](const Type& type) {
    put(type.kind(), type.columns());
    put_range(type.range());
  };
  const Steps& steps = lemma.program.steps;
  put(lemma.gate.kind, lemma.gate.parameters.size(), lemma.operand_types.size(),
      lemma.result_columns.size(), lemma.program.inputs, steps.size());
  numbers.insert(numbers.end(), lemma.gate.parameters.begin(), lemma.gate.parameters.end());
  put(lemma.parts.size());
  for (const SumPart& part : lemma.parts) {
    put(part.negative, part.shift, part.is_product);
  }
  put_type(lemma.gate.type);
  std::ranges::for_each(lemma.operand_types, put_type);
  for (const Reading& operand : lemma.operands) {
    put(operand.step, operand.scale, operand.offset);
  }
  for (std::size_t result = 0; result < lemma.result_columns.size(); ++result) {
    put(lemma.result_columns[result], lemma.program.outputs[result]);
  }
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    put(steps.kind[step], steps.form.bias[step], steps.form.sources(step).size());
    put_range(steps.range[step]);
    for (std::size_t at = steps.form.start[step]; at < steps.form.start[step + 1]; ++at) {
      put(steps.form.source[at], steps.form.weight[at]);
    }
  }
  return std::string(bytes_of(std::span<const double>(numbers)));
}

std::vector<Range> input_ranges(const Program& program) {
  const auto ranges = std::span(program.steps.range).first(program.inputs);
  return {ranges.begin(), ranges.end()};
}

/// Roughly the nanoseconds that trying every input would take.
double enumeration_cost(const Lemma& lemma) {
  const std::optional<std::uint64_t> points = count_points(input_ranges(lemma.program));
  const Steps& steps = lemma.program.steps;
  const double each = 100 + static_cast<double>(steps.size() + steps.form.source.size()) / 4;
  return points ? static_cast<double>(*points) * each : infinity;
}

Circuit lone_gate(const Lemma& lemma) {
  CircuitBuilder builder;
  std::vector<Wire> operands;
  operands.reserve(lemma.operand_types.size());
  for (const Type& type : lemma.operand_types) {
    operands.push_back(builder.input("x" + std::to_string(operands.size()), type));
  }
  const GateKind kind = lemma.gate.kind;
  const bool is_typed = kind == GateKind::table || kind == GateKind::convert;
  builder.output("y", builder.gate(kind, operands, lemma.gate.parameters,
                                   is_typed ? std::optional(lemma.gate.type) : std::nullopt));
  return std::move(builder).finish();
}

bool holds_on_every_input(const Lemma& lemma, Deadline& deadline) {
  const Program& program = lemma.program;
  const Circuit circuit = lone_gate(lemma);
  Enumeration enumeration(input_ranges(program), 0);
  Evaluator evaluator(program);
  std::vector<double> inputs(tile_lanes * program.inputs);
  std::vector<double> found(tile_lanes * program.outputs.size());
  std::vector<double> operands;
  for (std::uint64_t left = *count_points(input_ranges(program)); left > 0;) {
    deadline.check();
    const std::size_t samples = std::min<std::uint64_t>(left, tile_lanes);
    left -= samples;
    operands.clear();
    for (std::size_t lane = 0; lane < samples; ++lane) {
      const auto point = std::span(inputs).subspan(lane * program.inputs, program.inputs);
      enumeration.next(point);
      for (const Reading& operand : lemma.operands) {
        const double value = operand.step == no_step ? 0 : point[operand.step];
        operands.push_back(exact_sum(exact_product(operand.scale, value), operand.offset));
      }
    }
    const Evaluator::Doubts doubts = evaluator.run(inputs, samples, found);
    if (doubts.rounded != 0 || doubts.outside_claim != 0) {
      return false;
    }
    const std::vector<double> expected = interpret(circuit, operands, samples);
    for (std::size_t lane = 0, at = 0; lane < samples; ++lane) {
      for (const std::uint32_t column : lemma.result_columns) {
        if (found[at++] != expected[lane * lemma.gate.type.columns() + column]) {
          return false;
        }
      }
    }
  }
  return true;
}

/// A lemma on exp with fewer inputs to try, from which this one follows.
Lemma steep_part(Lemma lemma, Deadline& deadline) {
  const Circuit circuit = lone_gate(lemma);
  const auto meaning = [&](double input) {
    const Reading& operand = lemma.operands[0];
    const double value = exact_sum(exact_product(operand.scale, input), operand.offset);
    return interpret(circuit, {&value, 1}, 1)[0];
  };
  lemma.program.steps.range[0] = without_flat_ends(lemma.program, meaning, deadline);
  return lemma;
}

bool prove_claims(Analysis& analysis, const Effort& effort) {
  while (analysis.next() < analysis.facts.program.steps.size()) {
    if (!analysis.examine(effort)) {
      return false;
    }
  }
  return true;
}

// Each step is matched with the gate's own logic as it comes, unless there are so few inputs that
// simulating them all at the end will be quicker.
bool holds_as_logic(const Lemma& lemma, Deadline& deadline) {
  constexpr std::size_t few_inputs = 24;
  Analysis analysis(lemma.program, deadline);
  Graph& graph = analysis.graph;
  std::vector<Blasted> operands;
  std::size_t next = 0;
  for (const Type& type : lemma.operand_types) {
    std::vector<Sum> columns(type.columns());
    std::ranges::generate(columns,
                          [&] { return analysis.valuation.value(lemma.operands[next++]); });
    operands.push_back(from_columns(graph, type, columns));
  }
  const Blasted expected = blast_gate(graph, lemma.gate, operands);
  const Effort& effort = graph.inputs().size() <= few_inputs ? effort::glance : effort::light;
  Bits faults;
  while (analysis.next() < lemma.program.steps.size()) {
    if (!analysis.examine(effort)) {
      faults.push_back(analysis.assume());
    }
    analysis.settle_digits(analysis.next() - 1, effort);
  }
  // The outputs' claims put them within the type, where bits tell values apart.
  for (std::size_t result = 0; result < lemma.result_columns.size(); ++result) {
    const Bits ours = to_bits(graph, analysis.valuation.value(lemma.program.outputs[result]),
                              lemma.gate.type.range());
    for (std::size_t bit = 0; bit < ours.size(); ++bit) {
      faults.push_back(graph.differ(ours[bit], expected.bits[lemma.result_columns[result] + bit]));
    }
  }
  return analysis.sweeper.refute_all(std::move(faults), effort::firm) == Answer::same;
}

/// The lemma that the steps after the two forms give their median, whatever they are.
std::optional<Lemma> median_of_two(const Lemma& lemma, const Facts& facts,
                                   const std::array<Affine, 2>& middle) {
  LemmaWriter writer(facts, lemma.gate);
  for (const Affine& form : middle) {
    if (form.terms().size() != 1) {
      return std::nullopt;
    }
    writer.add_operand(lemma.gate.type);
    writer.add_column(Reading{form.terms()[0].source, form.terms()[0].weight, form.bias()});
  }
  const WireRecord result{no_gate, 0, {lemma.program.outputs[0]}};
  return writer.add_results({&result, 1}) ? std::optional(writer.lemma()) : std::nullopt;
}

bool prove_median(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  const auto middle = middle_operands(lemma, facts, deadline);
  if (!middle) {
    return false;
  }
  const Affine mean = 0.5 * ((*middle)[0] + (*middle)[1]);
  Polynomial polynomial(facts, deadline);
  polynomial.add(Dyadic(1), {}, mean - Affine::of(lemma.program.outputs[0]));
  if (std::move(polynomial).is_multiple({})) {
    return true;
  }
  const bool rounds = lemma.gate.type.kind() == TypeKind::fixed && lemma.operands.size() > 2;
  const std::optional<Lemma> rest = rounds ? median_of_two(lemma, facts, *middle) : std::nullopt;
  return rest && holds_as_logic(*rest, deadline);
}

bool holds_by_reasoning(const Lemma& lemma, Deadline& deadline) {
  Analysis analysis(lemma.program, deadline);
  if (!prove_claims(analysis, effort::light)) {
    return false;
  }
  return lemma.gate.kind == GateKind::median
             ? prove_median(lemma, analysis.facts, deadline)
             : prove_extremum(lemma, analysis.facts, deadline) ||
                   prove_long_division(lemma, analysis.facts, deadline) ||
                   prove_number_division(lemma, analysis.facts, deadline) ||
                   prove_by_algebra(lemma, analysis.facts, deadline);
}

}  // namespace

bool LemmaProver::prove(const Lemma& lemma) {
  std::string shape = shape_of(lemma);
  auto found = by_shape_.find(shape);
  if (found == by_shape_.end()) {
    found = by_shape_.emplace(std::move(shape), prove_afresh(lemma)).first;
  }
  return found->second;
}

// The methods come in order of their likely cost.
bool LemmaProver::prove_afresh(const Lemma& lemma) {
  const auto attempt = [](const auto& method) {
    try {
      return method();
    } catch (const InexactError&) {
      return false;
    } catch (const OutOfReach&) {
      return false;
    }
  };
  // The other methods know only single gates.
  if (!lemma.parts.empty()) {
    return attempt([&] { return holds_by_reasoning(lemma, deadline_); });
  }
  const auto enumerate = [&] { return holds_on_every_input(lemma, deadline_); };
  const double seconds = enumeration_cost(lemma) / 1e9;
  if (seconds < 0.001) {
    return attempt(enumerate);
  }
  const GateKind kind = lemma.gate.kind;
  if (kind == GateKind::exp && lemma.program.inputs == 1 && lemma.operands[0].step == 0 &&
      attempt([&] { return holds_on_every_input(steep_part(lemma, deadline_), deadline_); })) {
    return true;
  }
  const bool is_table = kind == GateKind::table || kind == GateKind::exp || kind == GateKind::log;
  if (!is_table && attempt([&] { return holds_by_reasoning(lemma, deadline_); })) {
    return true;
  }
  if (seconds < (is_table ? 30 : 0.1)) {
    return attempt(enumerate);
  }
  return attempt([&] { return holds_as_logic(lemma, deadline_); }) ||
         (seconds < 300 && attempt(enumerate));
}

}  // namespace relucc::verification
