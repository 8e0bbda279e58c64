#include "relucc/verify/imported/trial.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "relucc/verify/bounds/rounding.hpp"
#include "relucc/verify/sat/graph.hpp"

namespace relucc::imported {

using verification::infinity;

Estimates::Estimates(const Model& model)
    : model_(model),
      extents_(model),
      errors_(model),
      tiles_(model.values() * tile_lanes),
      doubts_(model.values()) {}

void Estimates::run(std::span<const Point> points) {
  extents_.start();
  has_errors_ = false;
  for (std::size_t input = 0; input < model_.inputs; ++input) {
    double* const tile = tiles_.data() + input * tile_lanes;
    std::size_t ones = 0;
    for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
      const std::uint8_t bit = points[lane < points.size() ? lane : 0][input];
      tile[lane] = bit;
      ones += bit;
    }
    if (ones % tile_lanes == 0) {
      extents_.fix_input(input, tile[0]);
    }
  }
  is_too_large_ = false;
  for (std::size_t row = 0; row < model_.rows.size() && !is_too_large_; ++row) {
    const auto value = static_cast<std::uint32_t>(model_.inputs + row);
    const LiveRow live = extents_.gather(row);
    const RowView& terms = live.terms;
    const double* const doubts = doubts_.data();
    double doubt = weigh_triples(extents_.terms_of(row), doubts, doubts, doubts).reach;
    Extent sum = live.extent;
    const auto is_sure = [&](std::uint32_t source) { return doubts[source] == 0; };
    if (terms.sources.empty() ||
        (live.size < power_of_two(sum.grid + 53) && std::ranges::all_of(terms.sources, is_sure))) {
      doubt = 0;
    } else {
      doubt += 2 * extents_.slop() * (live.size + doubt) + Extents::dust;
    }
    is_too_large_ = !(live.size + doubt < Extents::largest);
    const bool has_relu = model_.rectified[row];
    const auto [least, most] =
        verification::sum_tiles(tiles_.data(), terms.sources, terms.weights, model_.rows.bias[row],
                                has_relu ? 0 : -infinity, value);
    // The second doubt pays for rounding these two sums.
    sum.low = least - 2 * doubt;
    sum.high = most + 2 * doubt;
    extents_.set(row, sum);
    doubts_[value] = has_relu && sum.high <= 0 ? 0 : doubt;
  }
}

bool Estimates::survives(const Demand& demand, double margin) {
  if (!is_too_large_ && !std::exchange(has_errors_, true)) {
    errors_.bound(extents_);
  }
  return !is_too_large_ && errors_.survives(demand, margin);
}

Estimates::Estimate Estimates::of(const Demand& demand, std::size_t lane) {
  if (is_too_large_) {
    return {0, infinity};
  }
  Estimate total{demand.constant, 0};
  for (const auto& [output, sign] : {std::pair(demand.plus, 1), std::pair(demand.minus, -1)}) {
    if (output != Demand::none) {
      const std::uint32_t value = model_.outputs[output];
      const double term = sign * tiles_.data()[value * tile_lanes + lane];
      total.doubt += doubts_[value] + std::abs(sum_error(total.value, term));
      total.value += term;
    }
  }
  return {total.value, total.doubt * (1 + extents_.slop())};
}

Trial::Trial(const Problem& problem, verification::Deadline& deadline)
    : problem_(problem),
      deadline_(deadline),
      anywhere_(problem.model()),
      together_(problem.model()),
      alone_(problem.model()) {
  if (Extents extents(problem.model()); extents.set_by_intervals()) {
    anywhere_.bound(extents);
  }
}

void Trial::load(std::span<const Point> points) {
  deadline_.check();
  points_ = points;
  together_.run(points);
  alone_lane_ = exact_lane_ = tile_lanes;
  credit_ += 2;
}

double Trial::check(std::size_t lane, std::span<const Demand> demands) {
  double least = infinity;
  for (const Demand& demand : demands) {
    const auto [value, doubt] = together_.of(demand, lane);
    double margin = -1;
    if (doubt == 0) {
      margin = meets(demand, value) ? value : -1;
    } else if (value > doubt) {
      margin = (value - doubt) * (1 - 0x1p-52);
    } else if (!(value < -doubt)) {
      margin = exact_margin(lane, demand);
    }
    if (margin < 0) {
      keep_failure(points_[lane]);
      survives_ = false;
      return margin;
    }
    survives_ =
        survives_ && (anywhere_.survives(demand, margin) || together_.survives(demand, margin) ||
                      survives_alone(lane, demand, margin));
    least = std::min(least, margin);
  }
  return least;
}

// Failures that are found in a row are alike, so the ones with the least hashes are kept.
void Trial::keep_failure(const Point& point) {
  if (std::ranges::count(failures_, point) != 0) {
    return;
  }
  failures_.push_back(point);
  if (failures_.size() > most_failures) {
    const auto hash = [](const Point& each) {
      return std::accumulate(each.begin(), each.end(), std::uint64_t{1},
                             [](auto sum, auto bit) { return verification::stir(sum + bit); });
    };
    failures_.erase(std::ranges::max_element(failures_.begin() + 1, failures_.end(), {}, hash));
  }
}

double Trial::exact_margin(std::size_t lane, const Demand& demand) {
  if (std::exchange(exact_lane_, lane) != lane) {
    deadline_.check();
    ++exact_points_;
    exact_ = problem_.exact_outputs(points_[lane]);
  }
  const verification::Dyadic value = exact_value(demand, exact_);
  // This rounds toward zero, except among the subnormal numbers and past the largest.
  const double near = std::min(value.approximate(), Extents::largest);
  if (!meets(demand, value.sign())) {
    return -1;
  }
  return near < Extents::dust ? 0 : near;
}

bool Trial::survives_alone(std::size_t lane, const Demand& demand, double margin) {
  if (credit_ == 0) {
    return false;
  }
  if (std::exchange(alone_lane_, lane) != lane) {
    --credit_;
    alone_.run(points_.subspan(lane, 1));
  }
  return alone_.survives(demand, margin);
}

}  // namespace relucc::imported
