#include "relucc/verify/test/tester.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/properties.hpp"
#include "relucc/verify/test/inputs.hpp"
#include "relucc/verify/test/replay.hpp"
#include "relucc/verify/test/tile_check.hpp"

namespace relucc::verification {
namespace {

Program checked_program(const Network& network, const Circuit& source) {
  check_rows(network);
  check_ports(network, source.inputs(), source.outputs());
  return program_of(network);
}

/// Whether the interpreter takes the gate for 64 samples in one go.
bool runs_on_words(const Gate& gate) {
  using enum GateKind;
  constexpr std::array kinds{input,  identity, mux,    result, bit_not, bit_and,
                             bit_or, bit_xor,  nand,   nor,    imply,   equal,
                             lshift, rshift,   parity, slice,  concat,  sign_extend};
  return gate.type.is_bits() && std::ranges::count(kinds, gate.kind) != 0;
}

/// About how many nanoseconds the interpreter takes for a sample. The recursion follows the nesting
/// of subcircuits, which is limited.
double price(const Circuit& circuit, std::unordered_map<const Circuit*, double>& known) {
  if (const auto found = known.find(&circuit); found != known.end()) {
    return found->second;
  }
  double total = 0;
  for (std::size_t place = 0; place < circuit.size(); ++place) {
    const Wire wire = wire_at(place);
    const Gate gate = circuit.gate(wire);
    const auto width = static_cast<double>(gate.type.columns());
    double read = 0;
    for (const Wire operand : gate.operands) {
      read += static_cast<double>(circuit.type(operand).columns());
    }
    if (gate.kind == GateKind::call) {
      total += 1 + read / 16 + price(*circuit.callee(wire).circuit, known);
    } else if (has(gate.kind, property::names_subcircuit)) {
      const Circuit& body = *circuit.callee(wire).circuit;
      const Type& type = body.inputs()[0].type;
      total +=
          type.value_count() * (5 + 2 * static_cast<double>(type.columns()) + price(body, known));
    } else if (runs_on_words(gate)) {
      total += gate.kind == GateKind::slice ? width / 4 : std::max(width / 4, read / 8);
    } else if (gate.kind == GateKind::mul || gate.kind == GateKind::div ||
               gate.kind == GateKind::rem) {
      total += 100 + 4 * (width + read) + width * width / 1000;
    } else {
      total += 4 * (width + read);
    }
  }
  return known[&circuit] = total;
}

}  // namespace

double interpreter_price(const Circuit& circuit) {
  std::unordered_map<const Circuit*, double> known;
  return price(circuit, known);
}

Tester::Tester(const Network& network, const Circuit& source, const Deadline& deadline)
    : network_(network),
      source_(source),
      deadline_(deadline),
      program_(checked_program(network, source)),
      evaluator_(program_),
      found_(tile_lanes * program_.outputs.size()),
      rounds_(rounds_often()),
      source_price_(interpreter_price(source)) {}

bool Tester::rounds_often() {
  RandomInputs random(network_.inputs, 0);
  std::vector<double> inputs(tile_lanes * program_.inputs);
  for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
    random.next(std::span(inputs).subspan(lane * program_.inputs, program_.inputs));
  }
  return evaluator_.run(inputs, tile_lanes, found_).rounded != 0;
}

double Tester::seconds_for(std::uint64_t inputs) const {
  const auto terms = static_cast<double>(program_.steps.form.source.size() + program_.steps.size());
  const auto columns = static_cast<double>(program_.inputs + program_.outputs.size());
  const double nanoseconds = terms * (rounds_ ? 100 : 0.25) + columns * 5 + source_price_ + 20;
  return static_cast<double>(inputs) * nanoseconds / 1e9;
}

// The network takes as long for one input as for a tile, but the source need not.
std::uint64_t Tester::affordable(double seconds) const {
  const double least = std::clamp(seconds * 1e9 / (source_price_ + 1), 1.0, double{tile_lanes});
  return static_cast<std::uint64_t>(std::max(seconds / seconds_for(1), least));
}

VerifyResult Tester::enumerate(std::uint64_t first, std::uint64_t count) {
  // Beyond this, a tile of the source's numbers would take too much memory.
  constexpr std::size_t most_gates = std::size_t{1} << 20;
  std::optional<TileCheck> check;
  if (!rounds_ && source_.size() <= most_gates) {
    check.emplace(source_, evaluator_);
  }
  VerifyResult result;
  while (result.inputs_tried < count && !result.counterexample) {
    const std::uint64_t next = first + result.inputs_tried;
    const std::uint64_t left = count - result.inputs_tried;
    deadline_.set_progress("testing", result.inputs_tried, count);
    deadline_.check();
    if (check && left >= tile_lanes && check->passes(next)) {
      result.inputs_tried += tile_lanes;
      continue;
    }
    // Rows take what is left over, and find out what is amiss in a tile that did not pass.
    Enumeration inputs(column_ranges(network_.inputs), next);
    const std::uint64_t end =
        result.inputs_tried + (check ? std::min<std::uint64_t>(left, tile_lanes) : left);
    run([&](std::span<double> row) { inputs.next(row); }, end, count, result);
  }
  result.exhaustive = true;
  return result;
}

VerifyResult Tester::sample(std::uint64_t seed, std::uint64_t count) {
  RandomInputs inputs(network_.inputs, seed);
  VerifyResult result;
  run([&](std::span<double> row) { inputs.next(row); }, count, count, result);
  return result;
}

void Tester::run(const Next& next, std::uint64_t end, std::uint64_t count, VerifyResult& result) {
  const std::size_t width = program_.inputs;
  const std::size_t outputs = program_.outputs.size();
  const std::size_t batch =
      tile_lanes * std::clamp<std::size_t>(1024 / (width + outputs + 1), 1, 32);
  std::vector<double> inputs;
  while (result.inputs_tried < end && !result.counterexample) {
    const std::size_t samples = std::min<std::uint64_t>(batch, end - result.inputs_tried);
    deadline_.set_progress("testing", result.inputs_tried, count);
    deadline_.check();
    inputs.resize(samples * width);
    for (std::size_t row = 0; row < samples; ++row) {
      next(std::span(inputs).subspan(row * width, width));
    }
    const std::vector<double> expected = interpret(source_, inputs, samples);
    for (std::size_t row = 0; row < samples && !result.counterexample; row += tile_lanes) {
      run_tile(std::span(inputs).subspan(row * width), std::span(expected).subspan(row * outputs),
               std::min(tile_lanes, samples - row), result);
    }
  }
}

void Tester::run_tile(std::span<const double> inputs, std::span<const double> expected,
                      std::size_t samples, VerifyResult& result) {
  const std::size_t outputs = program_.outputs.size();
  const Evaluator::Doubts doubts = evaluator_.run(inputs, samples, found_);
  for (std::size_t lane = 0; lane < samples && !result.counterexample; ++lane) {
    ++result.inputs_tried;
    const bool rounded = (doubts.rounded >> lane & 1U) != 0;
    if (!rounded && (doubts.outside_claim >> lane & 1U) == 0 &&
        std::ranges::equal(std::span(found_).subspan(lane * outputs, outputs),
                           expected.subspan(lane * outputs, outputs))) {
      continue;
    }
    deadline_.check();
    result.beyond_float64 |= rounded;
    result.counterexample =
        replay(network_, source_, inputs.subspan(lane * program_.inputs, program_.inputs));
    if (!rounded && !result.counterexample) {
      throw InternalError("a fault found in float64 did not recur in exact arithmetic");
    }
  }
}

}  // namespace relucc::verification
