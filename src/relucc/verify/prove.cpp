#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "relucc/circuit/packed.hpp"
#include "relucc/core/observer.hpp"
#include "relucc/verify/guide.hpp"
#include "relucc/verify/resets.hpp"
#include "relucc/verify/rows.hpp"
#include "relucc/verify/test/replay.hpp"
#include "relucc/verify/test/tester.hpp"
#include "relucc/verify/verify.hpp"
#include "relucc/verify/words.hpp"

namespace relucc {
namespace verification {
namespace {

/// A circuit that the record's labels speak of, if it has the network's ports. It only suggests
/// where to cut the proof: it is itself compared with the source.
std::optional<Circuit> recorded_circuit(const Network& network, std::string_view bytes) {
  try {
    Circuit circuit = unpack_circuit(bytes);
    check_ports(network, circuit.inputs(), circuit.outputs());
    return circuit.subcircuits().empty() ? std::optional(std::move(circuit)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool has_same_gates(const Circuit& a, const Circuit& b) {
  if (a.size() != b.size() || a.output_wires() != b.output_wires()) {
    return false;
  }
  for (std::size_t gate = 0; gate < a.size(); ++gate) {
    const Gate x = a.gate(wire_at(gate));
    const Gate y = b.gate(wire_at(gate));
    if (x.kind != y.kind || x.type != y.type || !std::ranges::equal(x.operands, y.operands) ||
        !std::ranges::equal(x.parameters, y.parameters)) {
      return false;
    }
  }
  return true;
}

Blaster blaster_for(const Circuit& circuit, Analysis& analysis, CommutingGates& shared) {
  std::vector<Blasted> inputs;
  std::uint32_t next = 0;
  for (const Port& port : circuit.inputs()) {
    std::vector<Sum> columns(port.type.columns());
    std::ranges::generate(columns, [&] { return analysis.valuation.value(next++); });
    inputs.push_back(from_columns(analysis.graph, port.type, columns));
  }
  return {circuit, analysis.graph, inputs, &shared};
}

/// Each output column of a circuit.
std::vector<std::pair<Wire, std::size_t>> output_columns(const Circuit& circuit) {
  std::vector<std::pair<Wire, std::size_t>> columns;
  for (const Wire wire : circuit.output_wires()) {
    for (std::size_t column = 0; column < circuit.type(wire).columns(); ++column) {
      columns.emplace_back(wire, column);
    }
  }
  return columns;
}

/// The same value, past the sums that add only zeros to it, as those of packed bits do.
Reading without_zeros(const Facts& facts, Reading reading) {
  while (reading.step != no_step && reading.scale == 1 && reading.offset == 0 &&
         facts.program.steps.kind[reading.step] == StepKind::sum) {
    std::vector<Term> terms = facts.program.terms(reading.step);
    std::erase_if(terms, [&](const Term& term) {
      return facts.value(term.source).low == 0 && facts.value(term.source).high == 0;
    });
    if (terms.size() != 1) {
      break;
    }
    reading = {terms[0].source, terms[0].weight, facts.program.steps.form.bias[reading.step]};
  }
  return reading;
}

/// One attempt at a proof, with the hints or without.
class Proof {
 public:
  Proof(const Network& network, const Circuit& source, std::optional<Program> hints,
        Deadline& deadline)
      : network_(network),
        source_(source),
        hinted_(hints.has_value()),
        recorded_(hinted_ ? recorded_circuit(network, network.record.source) : std::nullopt),
        analysis_(hinted_ ? std::move(*hints) : bare_program(network), deadline),
        source_logic_(blaster_for(source, analysis_, commuting_gates_)) {
    const bool is_labelled = recorded_.has_value();
    if (recorded_ && has_same_gates(*recorded_, source)) {
      recorded_.reset();
    }
    if (recorded_) {
      recorded_logic_.emplace(blaster_for(*recorded_, analysis_, commuting_gates_));
    }
    if (is_labelled && take_recovered_words()) {
      guide_.emplace(guiding(), guiding_logic(), analysis_);
      guide_->run(network.record.words.wires);
      return;
    }
    // A step with no label can be matched only with a node that is there before it.
    if (!is_labelled || is_on_bits(guiding())) {
      for (const Wire output : guiding().output_wires()) {
        deadline.set_progress("reading the source", 0, 0);
        static_cast<void>(guiding_logic().bits(output));
      }
    }
    guide_.emplace(guiding(), guiding_logic(), analysis_);
    guide_->run(is_labelled ? network.record.wires : std::span<const WireRecord>());
  }

  ProveResult finish() {
    RowReadings rows = read_rows(network_, analysis_, hinted_);
    if (recorded_) {
      analysis_.deadline.blame("the source's gates are not those that the file records");
    }
    Bits faults = std::move(rows.broken_claims);
    const auto guided = output_columns(guiding());
    const auto wanted = output_columns(source_);
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const auto [wire, column] = guided[at];
      const std::optional<Reading> tied = guide_->tied(wire, column);
      const bool is_tied = tied && without_zeros(analysis_.facts, *tied) ==
                                       without_zeros(analysis_.facts, rows.outputs[at]);
      if (!is_tied || &guiding() != &source_) {
        const Sum value = is_tied ? guiding_logic().column(wire, column)
                                  : analysis_.valuation.value(rows.outputs[at]);
        add_differences(value, is_tied, wanted[at], faults);
      }
    }
    if (const std::optional<Assignment> fault = analysis_.sweeper.satisfy_any(std::move(faults))) {
      auto counterexample = replay(network_, source_, analysis_.input_values(*fault));
      if (!counterexample) {
        throw InternalError("the prover's counterexample did not recur in exact arithmetic");
      }
      return {Verdict::refuted, std::move(counterexample), "found by the solver, and replayed"};
    }
    return {
        Verdict::proved, std::nullopt,
        fmt::format("rows that followed their hints: {} of {}; word gates: {}; {}solver calls: {}",
                    network_.rows.size() - rows.unexplained, network_.rows.size(), guide_->lemmas(),
                    words_ ? fmt::format("recovered sums: {}; ", sums_) : "",
                    analysis_.sweeper.solver_calls())};
  }

 private:
  [[nodiscard]] const Circuit& compiled() const { return recorded_ ? *recorded_ : source_; }
  [[nodiscard]] Blaster& compiled_logic() { return recorded_ ? *recorded_logic_ : source_logic_; }
  [[nodiscard]] const Circuit& guiding() const { return words_ ? *words_ : compiled(); }
  [[nodiscard]] Blaster& guiding_logic() { return words_ ? *words_logic_ : compiled_logic(); }

  /// If the network was built from recovered words, makes their circuit the guide.
  bool take_recovered_words() {
    const WordRecord& record = network_.record.words;
    std::optional<Circuit> circuit = recorded_circuit(network_, record.circuit);
    if (!circuit) {
      return false;
    }
    Witness witness;
    try {
      witness = unpack_witness(record.witness, *circuit, compiled());
    } catch (const InputError&) {
      analysis_.deadline.blame("the file's witness is damaged");
    }
    words_ = std::move(circuit);
    words_logic_.emplace(blaster_for(*words_, analysis_, commuting_gates_));
    sums_ = follow_witness(witness, *words_, *words_logic_, compiled_logic(), analysis_);
    return true;
  }

  void add_differences(const Sum& value, bool is_in_type, std::pair<Wire, std::size_t> wanted,
                       Bits& faults) {
    Graph& graph = analysis_.graph;
    const Range& range = source_.type(wanted.first).range();
    const Bits& theirs = source_logic_.bits(wanted.first);
    const Bits ours = to_bits(graph, value, range);
    for (std::size_t bit = 0; bit < ours.size(); ++bit) {
      faults.push_back(graph.differ(ours[bit], theirs[wanted.second + bit]));
    }
    // Within the type, bits tell values apart. Bits with no room for another value need no check.
    if (!is_in_type && !lies_within(reach(value), reach(from_bits(ours, range)))) {
      faults.push_back(outside(graph, value, range));
    }
  }

  const Network& network_;
  const Circuit& source_;
  bool hinted_;
  std::optional<Circuit> recorded_;  // empty if the source itself is the guide
  Analysis analysis_;
  CommutingGates commuting_gates_;
  Blaster source_logic_;
  std::optional<Blaster> recorded_logic_;
  std::optional<Circuit> words_;
  std::optional<Blaster> words_logic_;
  std::size_t sums_ = 0;
  std::optional<Guide> guide_;
};

ProveResult from_test(VerifyResult test) {
  if (test.counterexample) {
    return {Verdict::refuted, std::move(test.counterexample), "found by testing, and replayed"};
  }
  return {Verdict::proved, std::nullopt, fmt::format("by trying all {} inputs", test.inputs_tried)};
}

/// Undecided only for what no more time would cure.
ProveResult prove_by_reasoning(const Network& network, const Circuit& source, Deadline& deadline) {
  std::string obstacle;
  for (const bool use_hints : {true, false}) {
    std::optional<Program> hints = use_hints ? hinted_program(network) : std::nullopt;
    if (use_hints && !hints) {
      continue;
    }
    try {
      return Proof(network, source, std::move(hints), deadline).finish();
    } catch (const InexactError&) {
      obstacle = "a value inside the network is too large or too fine for the prover";
    } catch (const OutOfReach& error) {
      obstacle = error.what();
    }
  }
  return {Verdict::undecided, std::nullopt, obstacle};
}

// With few inputs, trying them all is a sure way, so reasoning gets only a share of that time.
ProveResult test_and_prove(const Network& network, const Circuit& source, Deadline& deadline) {
  Tester tester(network, source, deadline);
  const std::optional<std::uint64_t> total = count_inputs(network.inputs);
  const double seconds = total ? tester.seconds_for(*total) : infinity;
  if (seconds < 0.2) {
    return from_test(tester.enumerate(0, *total));
  }
  VerifyResult test = tester.sample(0, std::min<std::uint64_t>(tester.affordable(0.1), 4096));
  if (test.counterexample) {
    return from_test(std::move(test));
  }
  if (2 * seconds > deadline.seconds_left() || !total) {
    return prove_by_reasoning(network, source, deadline);
  }
  try {
    Deadline share(seconds / 2);
    ProveResult result = prove_by_reasoning(network, source, share);
    if (result.verdict != Verdict::undecided) {
      return result;
    }
  } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): the sure way is next
  }
  return from_test(tester.enumerate(0, *total));
}

}  // namespace
}  // namespace verification

ProveResult prove(const Network& network, const Circuit& source, const ProveOptions& options) {
  verification::check_budget(options.budget);
  verification::check_rows(network);
  verification::check_ports(network, source.inputs(), source.outputs());
  verification::Deadline deadline(options.budget);
  // The interpreter knows of no deadline, and one sample of a quantifier can outlast any.
  const ProgressObserver outer = progress_observer();
  const ProgressScope watch([&](std::string_view stage, std::size_t done, std::size_t total) {
    if (outer) {
      outer(stage, done, total);
    }
    if (deadline.seconds_left() <= 0) {
      throw verification::OutOfTime();
    }
  });
  try {
    if (auto reset = verification::differing_reset(network, source)) {
      return {Verdict::refuted, std::move(reset), "found among the reset values"};
    }
    return options.test_first ? verification::test_and_prove(network, source, deadline)
                              : verification::prove_by_reasoning(network, source, deadline);
  } catch (const verification::OutOfTime&) {
    return {Verdict::undecided, std::nullopt,
            fmt::format("the budget of {} s ran out{}{}", options.budget,
                        deadline.obstacle().empty() ? "" : "; ", deadline.obstacle())};
  }
}

}  // namespace relucc
