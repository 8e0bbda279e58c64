#include "relucc/verify/test/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace relucc::verification {
namespace {

std::int64_t in_steps(double value, const Range& range) {
  return static_cast<std::int64_t>(std::ldexp(value, -range.exponent));
}

std::uint64_t point_count(const Range& range) {
  return static_cast<std::uint64_t>(in_steps(range.high, range) - in_steps(range.low, range)) + 1;
}

double point_at(const Range& range, std::uint64_t rank) {
  const std::int64_t steps = in_steps(range.low, range) + static_cast<std::int64_t>(rank);
  return std::ldexp(static_cast<double>(steps), range.exponent);
}

}  // namespace

std::optional<std::uint64_t> count_points(std::span<const Range> columns) {
  std::uint64_t count = 1;
  for (const Range& range : columns) {
    if (!(std::ldexp(range.magnitude(), -range.exponent) <= 0x1p53) ||
        __builtin_mul_overflow(count, point_count(range), &count) || count >> 63U != 0) {
      return std::nullopt;
    }
  }
  return count;
}

Enumeration::Enumeration(std::vector<Range> columns, std::uint64_t first)
    : columns_(std::move(columns)) {
  for (const Range& range : columns_) {
    current_.push_back(point_at(range, first % point_count(range)));
    first /= point_count(range);
  }
}

void Enumeration::next(std::span<double> sample) {
  std::ranges::copy(current_, sample.begin());
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (current_[column] < columns_[column].high) {
      current_[column] += columns_[column].step();
      return;
    }
    current_[column] = columns_[column].low;
  }
}

EnumeratedColumn::EnumeratedColumn(const Range& range, std::uint64_t repeats)
    : range_(range), points_(point_count(range)), repeats_(repeats) {}

std::vector<EnumeratedColumn> EnumeratedColumn::of(std::span<const Range> columns) {
  std::vector<EnumeratedColumn> result;
  for (std::uint64_t repeats = 1; const Range& range : columns) {
    result.push_back({range, repeats});
    repeats *= point_count(range);
  }
  return result;
}

std::uint64_t EnumeratedColumn::fill(std::uint64_t first, std::span<double> lanes) const {
  // Whole steps, as the range may be wider than 2^53 of them.
  const double step = range_.step();
  const auto least = static_cast<std::int64_t>(range_.low / step);
  std::uint64_t rank = first / repeats_ % points_;
  std::uint64_t nonzero = 0;
  for (std::uint64_t lane = 0, run = repeats_ - first % repeats_; lane < lanes.size();) {
    run = std::min<std::uint64_t>(run, lanes.size() - lane);
    const std::int64_t steps = least + static_cast<std::int64_t>(rank);
    std::ranges::fill(lanes.subspan(lane, run), static_cast<double>(steps) * step);
    nonzero |= steps == 0 ? 0 : ~std::uint64_t{0} >> (64 - run) << lane;
    lane += std::exchange(run, repeats_);
    rank = rank + 1 == points_ ? 0 : rank + 1;
  }
  return nonzero;
}

RandomInputs::RandomInputs(std::vector<Port> ports, std::uint64_t seed)
    : ports_(std::move(ports)), random_(seed) {}

void RandomInputs::next(std::span<double> sample) {
  draw_bits(sample);
  const bool shaped = below(2) == 0;
  std::span<const double> previous;
  std::size_t first = 0;
  for (const Port& port : ports_) {
    const std::span<double> columns = sample.subspan(first, port.type.columns());
    const Range& range = port.type.range();
    if (drawn_ < 2) {
      std::ranges::fill(columns, drawn_ == 0 ? range.low : range.high);
    } else if (!port.type.is_bits()) {
      columns[0] =
          shaped ? draw_number(range, previous) : point_at(range, below(point_count(range)));
    } else if (shaped && columns.size() > 1) {
      shape_word(columns, previous);
    }
    previous = columns;
    first += columns.size();
  }
  ++drawn_;
}

// Half of the samples are uniform. In the rest, ones, zeros or changes from bit to bit are rare.
void RandomInputs::draw_bits(std::span<double> bits) {
  const std::uint64_t style = below(6);
  const std::uint64_t rarity = style < 3 ? 1 : 2 + below(6);
  std::uint64_t word = 0;
  std::uint64_t bit = below(2);
  for (std::size_t at = 0; at < bits.size(); ++at, word >>= 1U) {
    if (at % 64 == 0) {
      word = style == 3 ? random_() : ~random_();
      for (std::uint64_t round = 1; round < rarity; ++round) {
        word = style == 3 ? word | random_() : word & random_();
      }
    }
    bit = (word & 1U) ^ (style == 5 ? bit : 0);
    bits[at] = static_cast<double>(bit);
  }
}

void RandomInputs::shape_word(std::span<double> word, std::span<const double> previous) {
  const std::uint64_t style = below(6);
  if (style < 2) {
    std::ranges::fill(word.subspan(below(word.size())), static_cast<double>(style));
  } else if (style == 2) {
    std::ranges::fill(word, static_cast<double>(below(2)));
  } else if (style < 5 && previous.size() == word.size()) {
    std::ranges::transform(previous, word.begin(),
                           [style](double bit) { return style == 3 ? bit : 1 - bit; });
  }
  if (below(2) == 0) {
    double& bit = word[below(word.size())];
    bit = 1 - bit;
  }
}

double RandomInputs::draw_number(const Range& range, std::span<const double> previous) {
  const std::uint64_t size = std::uint64_t{1} << below(std::bit_width(point_count(range)));
  const double sign = below(2) == 0 ? range.step() : -range.step();
  double value = 0;
  switch (below(6)) {
    case 0:
      value = sign < 0 ? range.low : range.high;
      break;
    case 1:
      value = sign * static_cast<double>(size);
      break;
    case 2:
      value = sign * static_cast<double>(below(size));
      break;
    case 3:
      value = previous.size() == 1 ? std::copysign(previous[0], sign) : 0;
      break;
    default:
      value = point_at(range, below(point_count(range)));
  }
  if (below(2) == 0) {
    value += (static_cast<double>(below(3)) - 1) * range.step();
  }
  return range.contains(value) ? value + 0.0 : point_at(range, below(point_count(range)));
}

}  // namespace relucc::verification
