#include "relucc/verify/test/tester.hpp"

#include <algorithm>
#include <vector>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/verify/test/inputs.hpp"
#include "relucc/verify/test/replay.hpp"

namespace relucc::verification {
namespace {

Program checked_program(const Network& network, const Circuit& source) {
  check_rows(network);
  check_ports(network, source.inputs(), source.outputs());
  return program_of(network);
}

}  // namespace

Tester::Tester(const Network& network, const Circuit& source, const Deadline& deadline)
    : network_(network),
      source_(source),
      deadline_(deadline),
      program_(checked_program(network, source)),
      evaluator_(program_),
      found_(tile_lanes * program_.outputs.size()),
      rounds_(rounds_often()) {}

bool Tester::rounds_often() {
  RandomInputs random(network_.inputs, 0);
  std::vector<double> inputs(tile_lanes * program_.inputs);
  for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
    random.next(std::span(inputs).subspan(lane * program_.inputs, program_.inputs));
  }
  return evaluator_.run(inputs, tile_lanes, found_).rounded != 0;
}

std::uint64_t Tester::affordable(double seconds) const {
  const auto terms = static_cast<double>(program_.steps.form.source.size() + program_.steps.size());
  const auto columns = static_cast<double>(program_.inputs + program_.outputs.size());
  const auto gates = static_cast<double>(source_.size());
  const double nanoseconds =
      terms * (rounds_ ? 100 : 0.25) + columns * 5 + gates * (is_on_bits(source_) ? 0.25 : 10) + 20;
  return std::max<std::uint64_t>(static_cast<std::uint64_t>(seconds * 1e9 / nanoseconds),
                                 tile_lanes);
}

VerifyResult Tester::enumerate(std::uint64_t first, std::uint64_t count) {
  Enumeration inputs(column_ranges(network_.inputs), first);
  VerifyResult result = run([&](std::span<double> row) { inputs.next(row); }, count);
  result.exhaustive = true;
  return result;
}

VerifyResult Tester::sample(std::uint64_t seed, std::uint64_t count) {
  RandomInputs inputs(network_.inputs, seed);
  return run([&](std::span<double> row) { inputs.next(row); }, count);
}

VerifyResult Tester::run(const Next& next, std::uint64_t count) {
  const std::size_t width = program_.inputs;
  const std::size_t outputs = program_.outputs.size();
  const std::size_t batch =
      tile_lanes * std::clamp<std::size_t>(1024 / (width + outputs + 1), 1, 32);
  VerifyResult result;
  std::vector<double> inputs;
  while (result.inputs_tried < count && !result.counterexample) {
    const std::size_t samples = std::min<std::uint64_t>(batch, count - result.inputs_tried);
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
  return result;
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
