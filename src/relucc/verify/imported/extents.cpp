#include "relucc/verify/imported/extents.hpp"

#include <bit>
#include <cmath>

#include "relucc/core/lists.hpp"
#include "relucc/verify/bounds/rounding.hpp"

namespace relucc::imported {
namespace {

/// Grids finer than the first are of no use, and all become the second, which no weight can lift.
constexpr int finest_grid = -900;
constexpr int no_grid = -(1 << 20);

bool has_many_digits(double weight) {
  return std::abs(weight) >= power_of_two(grid_exponent(weight) + 16);
}

}  // namespace

double* AlignedDoubles::data() {
  const std::size_t place = std::bit_cast<std::uintptr_t>(doubles_.data()) / sizeof(double);
  return doubles_.data() + (list_step - place % list_step);
}

Extents::Extents(const Model& model)
    : model_(model),
      weight_grids_(list_of(model.rows.weight, grid_exponent)),
      sums_(model.rows.size()),
      extents_(model.values()),
      triples_(model.values()) {
  const Rows& rows = model.rows;
  std::size_t longest = 0;
  std::vector<std::size_t> readers(model.values());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::span<const std::uint32_t> sources = rows.sources(row);
    for (const std::uint32_t source : sources) {
      longest = std::max({longest, sources.size(), ++readers[source]});
    }
    const auto skips = [](std::uint32_t a, std::uint32_t b) { return b != a + 1; };
    const auto fine = std::ranges::count_if(rows.weights(row), has_many_digits);
    shapes_.push_back({std::ranges::adjacent_find(sources, skips) == sources.end(),
                       row > 0 && std::ranges::equal(sources, rows.sources(row - 1)),
                       fine < 8 || 2 * fine < std::ssize(sources)});
  }
  weights_.resize(longest);
  slop_ = static_cast<double>(longest + 2 * model.values() + 16) * 0x1p-52;
}

void Extents::store(std::size_t value, const Extent& extent) {
  extents_[value] = extent;
  triples_.set(value, {extent.high + extent.low, extent.high - extent.low, extent.magnitude()});
}

void Extents::start() {
  for (std::size_t input = 0; input < model_.inputs; ++input) {
    store(input, {0, 1});
  }
}

LiveRow Extents::gather(std::size_t row) {
  const RowView all = terms_of(row);
  if (!repeats_sources(row)) {
    places_.clear();
    sources_.clear();
    for (std::uint32_t at = 0; at < all.sources.size(); ++at) {
      if (extents_[all.sources[at]].magnitude() != 0) {
        places_.push_back(at);
        sources_.push_back(all.sources[at]);
      }
    }
  }
  const double bias = model_.rows.bias[row];
  if (sources_.empty()) {
    return {{}, std::abs(bias), {bias, bias, grid_exponent(bias)}};
  }
  std::ranges::transform(places_, weights_.begin(), [&](auto at) { return all.weights[at]; });
  int grid = no_grid;
  if (shapes_[row].has_grid) {
    grid = grid_exponent(bias);
    for (const std::uint32_t at : places_) {
      const int term = weight_grids_[model_.rows.start[row] + at] + extents_[all.sources[at]].grid;
      grid = std::min(grid, term < finest_grid ? no_grid : term);
    }
  }
  const Triple total = triples_.weighed(all);
  const double size = (total.size + std::abs(bias)) * (1 + slop_) + dust;
  const double middle = total.middle / 2 + bias;
  const double reach = total.reach / 2 + 4 * slop_ * size + dust;
  return {{sources_, weights_.data()}, size, {middle - reach, middle + reach, grid}};
}

Extent Extents::set(std::size_t row, Extent sum) {
  if (sum.grid > -60) {
    sum.low = verification::ceil_to_grid(sum.low, sum.grid);
    sum.high = verification::floor_to_grid(sum.high, sum.grid);
  }
  Extent value = sums_[row] = sum;
  if (model_.rectified[row]) {
    value.low = std::max(sum.low, 0.0);
    value.high = std::max(sum.high, 0.0);
  }
  if (value.low == value.high) {
    value.grid = grid_exponent(value.low);
  }
  store(model_.inputs + row, value);
  return sum;
}

bool Extents::set_by_intervals() {
  start();
  for (std::size_t row = 0; row < model_.rows.size(); ++row) {
    const LiveRow live = gather(row);
    if (!(live.size < largest)) {
      return false;
    }
    set(row, live.extent);
  }
  return true;
}

int Extents::grid_of(const Demand& demand) const {
  const auto grid = [&](std::uint32_t output) {
    return output == Demand::none ? coarsest_exponent : extents_[model_.outputs[output]].grid;
  };
  return std::min({grid(demand.plus), grid(demand.minus), grid_exponent(demand.constant)});
}

}  // namespace relucc::imported
