#include "relucc/verify/imported/memory.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/io/files.hpp"
#include "relucc/verify/imported/extents.hpp"

namespace relucc::imported {
namespace {

constexpr std::size_t most_alike = 128;
constexpr std::size_t most_bytes = std::size_t{1} << 28U;

/// For each value, at least the most that a change of 1 in it, or in its sum, moves a demand by.
std::vector<double> leverages(const Model& model, std::span<const Demand> demands, double slop) {
  std::vector<double> leverage(model.values());
  for (const Demand& demand : demands) {
    for (const std::uint32_t output : {demand.plus, demand.minus}) {
      if (output != Demand::none) {
        leverage[model.outputs[output]] = 1;
      }
    }
  }
  const Rows& rows = model.rows;
  for (std::size_t row = rows.size(); row-- > 0;) {
    double& own = leverage[model.inputs + row];
    own *= 1 + 2 * slop;
    for (std::size_t at = rows.start[row]; own != 0 && at < rows.start[row + 1]; ++at) {
      leverage[rows.source[at]] += own * std::abs(rows.weight[at]) + Extents::dust;
    }
  }
  return leverage;
}

}  // namespace

Memory::Memory(const Problem& problem, std::span<const Demand> demands, double slop)
    : problem_(problem), slop_(slop) {
  const Model& model = problem.model();
  const Rows& rows = model.rows;
  const std::vector<double> leverage = leverages(model, demands, slop);
  // An input that is also an output is a first sum itself.
  std::vector<bool> is_output(model.values());
  for (const std::uint32_t output : model.outputs) {
    is_output[output] = true;
  }
  std::vector<Range> columns;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const bool is_column = row < problem.columns();
    Range sum{0, is_column ? std::abs(rows.bias[row]) : 0,
              is_column ? grid_exponent(rows.bias[row]) : coarsest_exponent};
    bool reads_inputs = is_column && is_output[model.inputs + row];
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      if (is_column || rows.source[at] < model.inputs + problem.columns()) {
        const Range& range = is_column ? bit_range : columns[rows.source[at] - model.inputs];
        sum.high += std::abs(rows.weight[at]) * range.high;
        sum.exponent = std::min(sum.exponent, grid_exponent(rows.weight[at]) + range.exponent);
        reads_inputs |= !is_column;
      }
    }
    if (is_column) {
      columns.push_back(sum);
    }
    if (reads_inputs && leverage[model.inputs + row] != 0) {
      rows_.push_back(row);
      leverage_.push_back(leverage[model.inputs + row]);
      if (sum.exponent < -1000 || !(sum.high < power_of_two(sum.exponent + 52))) {
        doubt_ += leverage_.back() * (8 * slop * sum.high + Extents::dust) + Extents::dust;
      }
    }
  }
}

Memory::Likeness Memory::describe(const Diagram& inputs, const Cube& cube,
                                  std::span<const Demand> demands) const {
  Likeness part;
  std::vector<std::uint32_t> roles = list_of(
      cube.bits(), [](std::uint8_t bit) -> std::uint32_t { return bit == Cube::open ? 1 : 0; });
  for (const Cube::Tie& tie : cube.ties()) {
    roles[tie.follower] = 2 + 2 * tie.leader + (tie.is_opposite ? 1 : 0);
  }
  part.shape = bytes_of(std::span<const std::uint32_t>(roles));
  part.shape += std::to_string(inputs.nodes().size()) + ' ';
  part.shape += bytes_of(inputs.nodes());
  for (const Demand& demand : demands) {
    part.shape += bytes_of(std::span<const std::uint32_t>({{demand.plus, demand.minus}}));
  }
  const Model& model = problem_.model();
  const Rows& rows = model.rows;
  std::vector<double> values(model.inputs + problem_.columns());
  std::ranges::transform(cube.bits(), values.begin(),
                         [](std::uint8_t bit) { return bit == 1 ? 1 : 0; });
  const auto sum_of_fixed = [&](std::size_t row) {
    double sum = 0;
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      sum += rows.source[at] < values.size() ? rows.weight[at] * values[rows.source[at]] : 0;
    }
    return sum;
  };
  for (std::size_t column = 0; column < problem_.columns(); ++column) {
    values[model.inputs + column] = sum_of_fixed(column);
  }
  part.sums.resize(rows_.size());
  std::ranges::transform(rows_, part.sums.begin(), sum_of_fixed);
  return part;
}

std::optional<double> Memory::recall(const Likeness& part) const {
  const auto alike = proved_.find(part.shape);
  if (alike == proved_.end()) {
    return std::nullopt;
  }
  double best = 0;
  for (const Proved& other : alike->second) {
    if (doubt_ == 0 && other.sums == part.sums) {
      return other.margin;
    }
    double moved = doubt_ + Extents::dust;
    for (std::size_t at = 0; at < rows_.size() && moved < other.margin - best; ++at) {
      moved += leverage_[at] * std::abs(other.sums[at] - part.sums[at]);
    }
    // A loop that stopped early has at best a tie, which the allowance for rounding breaks.
    const double margin = other.margin * (1 - slop_) - moved * (1 + slop_);
    best = margin > best ? margin : best;
  }
  return best > 0 ? std::optional(best) : std::nullopt;
}

void Memory::keep(Likeness part, double margin) {
  constexpr std::size_t overhead = 800;
  const std::size_t size = part.sums.size() * sizeof(double);
  if (bytes_ > most_bytes) {
    proved_.clear();
    bytes_ = 0;
  }
  const auto [place, is_new] = proved_.try_emplace(std::move(part.shape));
  bytes_ += size + (is_new ? place->first.size() + overhead : 0);
  if (place->second.size() == most_alike) {
    place->second.pop_front();
    bytes_ -= size;
  }
  place->second.push_back({std::move(part.sums), margin});
}

}  // namespace relucc::imported
