#include "relucc/verify/test/evaluator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "relucc/core/exact.hpp"

namespace relucc::verification {

Evaluator::Evaluator(const Program& program) : program_(&program), slots_(program.steps.size()) {
  const Rows& form = program.steps.form;
  std::vector<std::uint32_t> readers(program.steps.size());
  for (const std::uint32_t source : form.source) {
    ++readers[source];
  }
  for (const std::uint32_t output : program.outputs) {
    ++readers[output];
  }

  // A slot is used again once its last reader has run, which keeps the tiles in cache.
  std::vector<std::uint32_t> vacant;
  std::uint32_t slot_count = 0;
  source_slots_.reserve(form.source.size());
  for (std::uint32_t step = 0; step < slots_.size(); ++step) {
    if (vacant.empty()) {
      vacant.push_back(slot_count++);
    }
    slots_[step] = vacant.back();
    if (readers[step] > 0 || step < program.inputs) {
      vacant.pop_back();
    }
    for (const std::uint32_t source : form.sources(step)) {
      source_slots_.push_back(slots_[source]);
      if (--readers[source] == 0) {
        vacant.push_back(slots_[source]);
      }
    }
  }
  weight_grids_.reserve(form.weight.size());
  for (const double weight : form.weight) {
    weight_grids_.push_back(static_cast<std::int16_t>(grid_exponent(weight)));
  }
  measures_.resize(slot_count);
  tiles_.resize((slot_count + std::size_t{1}) * tile_lanes);
  first_ = (64 - std::bit_cast<std::uintptr_t>(tiles_.data()) % 64) / sizeof(double);
}

Evaluator::Doubts Evaluator::run(std::span<const double> inputs, std::size_t samples,
                                 std::span<double> outputs) {
  const Program& program = *program_;
  for (std::size_t column = 0; column < program.inputs; ++column) {
    const std::span<double> values = input(column);
    for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
      values[lane] = inputs[(lane < samples ? lane : 0) * program.inputs + column];
    }
  }
  const Doubts doubts = run();
  for (std::size_t column = 0; column < program.outputs.size(); ++column) {
    const std::span<const double> values = output(column);
    for (std::size_t lane = 0; lane < samples; ++lane) {
      outputs[lane * program.outputs.size() + column] = values[lane];
    }
  }
  const std::uint64_t used = ~std::uint64_t{0} >> (tile_lanes - samples);
  return {doubts.rounded & used, doubts.outside_claim & used};
}

Evaluator::Doubts Evaluator::run() {
  for (std::size_t column = 0; column < program_->inputs; ++column) {
    const Range& range = program_->steps.range[column];
    measures_[slots_[column]] = {range.magnitude(), range.exponent};
  }
  Doubts doubts;
  for (auto step = static_cast<std::uint32_t>(program_->inputs); step < slots_.size(); ++step) {
    run_step(step, doubts);
  }
  return doubts;
}

void Evaluator::run_step(std::uint32_t step, Doubts& doubts) {
  const Steps& steps = program_->steps;
  const std::size_t first = steps.form.start[step];
  const auto sources = std::span(source_slots_).subspan(first, steps.form.start[step + 1] - first);
  const double* weights = steps.form.weight.data() + first;
  const double bias = steps.form.bias[step];
  double reach = std::abs(bias);
  int exponent = grid_exponent(bias);
  for (std::size_t term = 0; term < sources.size(); ++term) {
    const Measure& measure = measures_[sources[term]];
    reach += std::abs(weights[term]) * measure.magnitude;
    exponent = std::min(exponent, weight_grids_[first + term] + measure.exponent);
  }

  // Every product and partial sum is a multiple of 2^exponent no larger than `reach`.
  const Range& claim = steps.range[step];
  if (exponent >= std::max(claim.exponent, -1000) &&
      reach < power_of_two(std::min(exponent, 900) + 53)) {
    const double floor = steps.kind[step] == StepKind::relu ? 0 : any_range.low;
    const auto [least, most] =
        sum_tiles(tiles_.data() + first_, sources, weights, bias, floor, slots_[step]);
    if (least >= claim.low && most <= claim.high) {
      measures_[slots_[step]] = {std::max(-std::max(least, floor), std::max(most, floor)),
                                 exponent};
      return;
    }
  }
  run_step_by_lane(step, doubts);
}

void Evaluator::run_step_by_lane(std::uint32_t step, Doubts& doubts) {
  const Steps& steps = program_->steps;
  Measure measure{0, coarsest_exponent};
  for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
    double sum = steps.form.bias[step];
    bool exact = true;
    for (std::size_t at = steps.form.start[step]; exact && at < steps.form.start[step + 1]; ++at) {
      const double weight = steps.form.weight[at];
      const double value = tile(source_slots_[at])[lane];
      exact = product_is_exact(weight, value) && sum_error(sum, weight * value) == 0;
      sum += weight * value;
    }
    if (!exact) {
      doubts.rounded |= std::uint64_t{1} << lane;
      sum = 0;
    } else if (!steps.range[step].contains(sum)) {
      doubts.outside_claim |= std::uint64_t{1} << lane;
    }
    const double value = steps.kind[step] == StepKind::relu ? std::max(sum, 0.0) : sum;
    tile(slots_[step])[lane] = value;
    measure = {std::max(measure.magnitude, std::abs(value)),
               std::min(measure.exponent, grid_exponent(value))};
  }
  measures_[slots_[step]] = measure;
}

}  // namespace relucc::verification
