#include "relucc/verify/imported/errors.hpp"

#include <algorithm>
#include <cmath>

#include "relucc/verify/bounds/rounding.hpp"

namespace relucc::imported {
namespace {

/// Processors flush subnormal numbers to zero in every format but float16.
int finest_kept(NumberFormat format) {
  const FormatTraits& about = traits(format);
  return about.finest_exponent + (format == NumberFormat::float16 ? 0 : about.precision - 1);
}

}  // namespace

RoundingErrors::RoundingErrors(const Model& model) : model_(model), errors_(model.values()) {
  const Rows& rows = model.rows;
  const double least = power_of_two(finest_kept(model.format));
  const auto is_kept = [&](double weight) {
    weights_overflow_ |= std::abs(weight) > traits(model.format).highest;
    return fits(weight, model.format) && (weight == 0 || std::abs(weight) >= least);
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto kept = std::ranges::count_if(rows.weights(row), is_kept);
    fits_.push_back(is_kept(rows.bias[row]) && kept == std::ssize(rows.weights(row)));
  }
}

// Zero times an overflow is no number, so an overflow anywhere spoils every output.
void RoundingErrors::bound(const Extents& extents) {
  is_bounded_ = !weights_overflow_;
  for (std::size_t row = 0; row < model_.rows.size() && is_bounded_; ++row) {
    const double error = error_of_sum(extents, row);
    const bool stays_dead = model_.rectified[row] && extents.sum_of(row).high <= -error;
    errors_[model_.inputs + row] = stays_dead ? 0 : error;
    is_bounded_ = std::isfinite(error);
  }
}

// Let the positive terms total at most P and the negative ones N. Whatever the order, no partial
// sum is further from zero than max(P, N) and the error so far. With u the unit of rounding, the
// products then err by u(P + N) in all, and each of the n - 1 additions by u times a partial sum.
double RoundingErrors::error_of_sum(const Extents& extents, std::size_t row) const {
  const Rows& rows = model_.rows;
  const double bias = rows.bias[row];
  double positive = std::max(bias, 0.0);
  double negative = std::max(-bias, 0.0);
  double terms = bias != 0 ? 1 : 0;
  double inherited = 0;
  double operands = 0;
  bool has_error = false;
  for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
    const Extent& value = extents[rows.source[at]];
    const double error = errors_[rows.source[at]];
    const double weight = rows.weight[at];
    const double least = std::min(weight * value.low, weight * value.high);
    const double most = std::max(weight * value.low, weight * value.high);
    // Halving a sum with its magnitude takes the positive part, with no branch.
    positive += (std::abs(most) + most) / 2;
    negative += (std::abs(least) - least) / 2;
    inherited += std::abs(weight) * error;
    operands += value.magnitude() + error;
    terms += static_cast<double>(value.magnitude() + error != 0);
    has_error |= error != 0;
  }
  positive += inherited;
  negative += inherited;
  const FormatTraits& format = traits(model_.format);
  const int finest = finest_kept(model_.format);
  const double reach = std::max(positive, negative) * (1 + 2 * extents.slop());
  const int grid = extents.sum_of(row).grid;
  if (!has_error && fits_[row] && grid >= finest && reach <= format.highest &&
      reach < power_of_two(grid + format.precision)) {
    return 0;
  }
  // A little is added for an engine that rounds to a wider format first.
  const double unit = power_of_two(-format.precision) * (1 + 0x1p-8);
  const double least = std::max(power_of_two(finest), Extents::dust);
  const double misfit = fits_[row] ? 0 : unit * (positive + negative) + least * (operands + 1);
  const double products = misfit + unit * (positive + negative + misfit) + 2 * terms * least;
  const double additions = std::max(terms - 1, 0.0) * unit;
  const double own = (products + additions * reach) / (1 - additions);
  const double error = (inherited + own) * (1 + 4 * extents.slop()) + Extents::dust;
  const bool is_finite =
      additions < 0.5 && reach + error < std::min(format.highest, Extents::largest);
  return is_finite ? error : verification::infinity;
}

bool RoundingErrors::survives(const Demand& demand, double margin) const {
  const auto error = [&](std::uint32_t output) {
    return output == Demand::none ? 0 : errors_[model_.outputs[output]];
  };
  const double total = verification::sum_up(error(demand.plus), error(demand.minus));
  return is_bounded_ && (total == 0 || margin > total);
}

bool RoundingErrors::are_none() const {
  const auto is_exact = [&](std::uint32_t output) { return errors_[output] == 0; };
  return is_bounded_ && std::ranges::all_of(model_.outputs, is_exact);
}

}  // namespace relucc::imported
