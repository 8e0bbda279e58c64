#include "relucc/verify/imported/climb.hpp"

#include <algorithm>
#include <bit>

namespace relucc::imported {
namespace {

/// A climb begins at the best of so many random inputs.
constexpr std::size_t starting_steps = 16;

}  // namespace

Climbs::Climbs(const std::vector<Port>& ports) : ranges_(column_ranges(ports)), starts_(ports, 1) {
  for (std::size_t port = 0; port < ports.size(); ++port) {
    const std::size_t width = ports[port].type.columns();
    const bool has_next = port + 1 < ports.size() && ports[port + 1].type == ports[port].type;
    for (std::size_t bit = 0; bit < width; ++bit) {
      partners_.push_back(partners_.size() + (has_next ? width : 0));
    }
  }
}

std::size_t Climbs::step_of(std::size_t turn) const {
  return turn / count % (starting_steps + 12 * ranges_.size());
}

void Climbs::propose(std::span<double> columns) {
  if (step_of(proposed_) < starting_steps) {
    starts_.next(columns);
  } else {
    std::ranges::copy(climbs_[proposed_ % count].columns, columns.begin());
    for (std::size_t changes = 1 + choices_.below(2); changes > 0; --changes) {
      change(columns);
    }
  }
  ++proposed_;
}

// A run of neighbouring columns changes together, as the bits of a carry do.
void Climbs::change(std::span<double> columns) {
  const auto move = [&](std::size_t column) {
    const Range& range = ranges_[column];
    const auto steps = static_cast<std::uint64_t>((range.high - range.low) / range.step());
    const auto places = static_cast<int>(choices_.below(std::bit_width(steps | 1U)));
    const double moved = columns[column] + choices_.sign() * power_of_two(places + range.exponent);
    columns[column] = steps == 1 ? range.low + range.high - columns[column]
                                 : std::clamp(moved, range.low, range.high);
  };
  const std::size_t first = choices_.below(columns.size());
  const std::size_t length = choices_.chance(0.8) ? 1 : 2 + choices_.below(4);
  const bool with_partners = choices_.chance(0.5);
  for (std::size_t column = first; column < std::min(first + length, columns.size()); ++column) {
    move(column);
    if (with_partners && partners_[column] != column) {
      move(partners_[column]);
    }
  }
}

void Climbs::score(std::span<const double> columns, double margin) {
  Climb& climb = climbs_[scored_ % count];
  if (step_of(scored_) == 0 || margin <= climb.margin) {
    climb.columns.assign(columns.begin(), columns.end());
    climb.margin = margin;
  }
  ++scored_;
}

}  // namespace relucc::imported
