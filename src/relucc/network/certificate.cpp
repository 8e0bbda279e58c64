#include "relucc/network/certificate.hpp"

#include <algorithm>

namespace relucc {
namespace {

// Whether the multiples of 2^exponent in [low, high] are all representable. The ends may have been
// rounded, but rounding is monotone, so it cannot bring one that is too large under the bound.
bool grid_fits(double low, double high, int exponent, const FormatTraits& format) {
  const bool is_within = low >= format.lowest && high <= format.highest;  // false for NaN
  if (!is_within || exponent < format.finest_exponent) {
    return low == 0 && high == 0;
  }
  const double bound = power_of_two(exponent + format.precision);
  const double size = std::max(-low, high);
  return format.is_integer || size < bound || (size == bound && format.precision < 53);
}

bool number_fits(double value, const FormatTraits& format) {
  return value == 0 || value == 1 || value == -1 ||
         grid_fits(value, value, grid_exponent(value), format);
}

}  // namespace

bool range_is_exact(const Range& range, NumberFormat format) {
  return grid_fits(range.low, range.high, range.exponent, traits(format));
}

bool row_is_exact(std::span<const Term> terms, double bias, const Range& claim,
                  std::span<const Range> values, NumberFormat format) {
  const FormatTraits& limits = traits(format);
  if (!number_fits(bias, limits) || !std::ranges::all_of(terms, [&](const Term& term) {
        return number_fits(term.weight, limits);
      })) {
    return false;
  }
  if (limits.is_integer) {
    return claim.low >= limits.lowest && claim.high <= limits.highest;
  }
  // Any partial sum lies between the sum of all that can be negative and of all that can be
  // positive.
  double negative = std::min(bias, 0.0);
  double positive = std::max(bias, 0.0);
  int exponent = grid_exponent(bias);
  for (const Term& term : terms) {
    const Range& value = values[term.source];
    if (term.weight != 0 && value.magnitude() != 0) {
      const double a = term.weight * value.low;
      const double b = term.weight * value.high;
      negative += std::min({a, b, 0.0});
      positive += std::max({a, b, 0.0});
      exponent = std::min(exponent, grid_exponent(term.weight) + value.exponent);
    }
  }
  return exponent >= limits.finest_exponent && grid_fits(negative, positive, exponent, limits);
}

std::vector<Range> value_ranges(const Network& network) {
  std::vector<Range> ranges = column_ranges(network.inputs);
  const std::size_t neurons = std::min(network.neuron_count(), network.claims.size());
  ranges.reserve(ranges.size() + neurons);
  for (const Range& claim : std::span(network.claims).first(neurons)) {
    ranges.push_back(rectified(claim));
  }
  return ranges;
}

bool is_exact_in(const Network& network, NumberFormat format) {
  const auto port_fits = [&](const Port& port) {
    return range_is_exact(port.type.range(), format);
  };
  if (!network.certified || network.claims.size() != network.rows.size() ||
      !std::ranges::all_of(network.inputs, port_fits)) {
    return false;
  }
  const Rows& rows = network.rows;
  const std::vector<Range> values = value_ranges(network);
  std::vector<Term> terms;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    terms.clear();
    for (std::size_t entry = rows.start[row]; entry < rows.start[row + 1]; ++entry) {
      terms.push_back({rows.source[entry], rows.weight[entry]});
    }
    if (!row_is_exact(terms, rows.bias[row], network.claims[row], values, format)) {
      return false;
    }
  }
  return true;
}

std::vector<NumberFormat> exact_formats(const Network& network) {
  std::vector formats(number_formats.begin(), number_formats.end());
  std::erase_if(formats, [&](NumberFormat format) { return !is_exact_in(network, format); });
  return formats;
}

bool weights_lie_in(const Network& network, int q) {
  const auto inside = [q](double value) {
    return std::abs(value) < power_of_two(q + 1) && grid_exponent(value) >= -q;
  };
  return std::ranges::all_of(network.rows.weight, inside) &&
         std::ranges::all_of(network.rows.bias, inside);
}

}  // namespace relucc
