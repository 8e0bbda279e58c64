#include "relucc/verify/imported/sampler.hpp"

#include <algorithm>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/verify/bounds/rounding.hpp"
#include "relucc/verify/test/inputs.hpp"
#include "relucc/verify/test/tester.hpp"

namespace relucc::imported {

Sampler::Sampler(const Problem& problem, Trial& trial, verification::Deadline& deadline)
    : problem_(problem), trial_(trial), deadline_(deadline) {}

double Sampler::seconds_for_each(const Problem& problem) {
  constexpr std::uint64_t probes = 8;
  const Model& model = problem.model();
  const auto terms = static_cast<double>(model.rows.source.size() + 16 * model.values());
  const auto columns = static_cast<double>(model.inputs + model.outputs.size());
  double nanoseconds =
      0.08 * terms + 6 * columns + verification::interpreter_price(problem.source());
  if (nanoseconds < 1e5) {
    verification::Deadline endless;
    Trial trial(problem, endless);
    verification::RandomInputs inputs(problem.interface().inputs, 0);
    Sampler(problem, trial, endless).run(probes, [&](std::span<double> row) { inputs.next(row); });
    nanoseconds += 100 * terms * static_cast<double>(trial.exact_points()) / probes;
  }
  return nanoseconds / 1e9;
}

void Sampler::run(std::uint64_t count, const Draw& draw, const Score& score) {
  const std::size_t width = column_count(problem_.interface().inputs);
  const std::size_t outputs = column_count(problem_.interface().outputs);
  std::vector<double> inputs;
  std::vector<Point> points(tile_lanes);
  const auto columns = [&](std::size_t row) {
    return std::span(inputs).subspan(row * width, width);
  };
  for (std::uint64_t done = 0; done < count; done += largest_batch) {
    const std::size_t samples = std::min<std::uint64_t>(largest_batch, count - done);
    deadline_.set_progress("testing", done, count);
    inputs.resize(samples * width);
    for (std::size_t row = 0; row < samples; ++row) {
      draw(columns(row));
    }
    const std::vector<double> wanted = interpret(problem_.source(), inputs, samples);
    for (std::size_t first = 0; first < samples; first += tile_lanes) {
      const std::size_t lanes = std::min(tile_lanes, samples - first);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        problem_.encode(columns(first + lane), points[lane]);
      }
      trial_.load(std::span(points).first(lanes));
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double margin = margin_of(lane, std::span(wanted).subspan((first + lane) * outputs));
        if (score) {
          score(columns(first + lane), margin);
        }
      }
    }
  }
}

double Sampler::margin_of(std::size_t lane, std::span<const double> wanted) {
  double margin = verification::infinity;
  for (const Field& field : problem_.fields()) {
    const auto value = wanted.subspan(field.column, field.type.columns());
    problem_.interface().list_demands(field, value_rank(field.type, value), demands_);
    margin = std::min(margin, trial_.check(lane, demands_));
    if (margin < 0) {
      break;
    }
  }
  return margin;
}

}  // namespace relucc::imported
