#include "relucc/runtime/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "relucc/core/depth_first.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

using RowOrder = std::vector<std::uint32_t>;

/// Each row as soon as the rows that it reads are done, so that it finds them in the nearest cache.
RowOrder depth_first_order(const Weights& weights) {
  const auto rows = static_cast<std::uint32_t>(weights.rows.size());
  const auto inputs = static_cast<std::uint32_t>(weights.inputs);
  DepthFirstOrder sorted(rows, "scheduling");
  sorted.add(
      std::views::iota(static_cast<std::uint32_t>(weights.neurons), rows),
      [&](std::uint32_t row) { return std::views::reverse(weights.rows.sources(row)); },
      [&](std::uint32_t /*row*/, std::uint32_t source) {
        return source < inputs ? std::nullopt : std::optional(source - inputs);
      });
  return std::move(sorted.order);
}

/// The same rows as the file has them.
RowOrder file_order(const Weights& weights, const RowOrder& rows) {
  std::vector<bool> needed(weights.rows.size());
  for (const std::uint32_t row : rows) {
    needed[row] = true;
  }
  RowOrder order;
  order.reserve(rows.size());
  for (std::uint32_t row = 0; row < needed.size(); ++row) {
    if (needed[row]) {
      order.push_back(row);
    }
  }
  return order;
}

/// The number of values alive, summed over the steps of the order.
std::uint64_t memory_pressure(const Weights& weights, const RowOrder& order,
                              std::vector<std::uint32_t> readers) {
  std::uint64_t alive = weights.inputs;
  std::uint64_t total = 0;
  for (const std::uint32_t row : order) {
    for (const std::uint32_t source : weights.rows.sources(row)) {
      alive -= --readers[source] == 0 ? 1 : 0;
    }
    total += ++alive;
  }
  return total;
}

/// Two things stall the processor: a change of row length, which is a jump that it often
/// mispredicts, and reading what was written a moment ago. So each row draws to itself one from the
/// next few that has its length and is ready, and if it can, one that has been ready for a while.
void avoid_stalls(const Weights& weights, RowOrder& order) {
  constexpr std::size_t reach = 24;
  constexpr std::uint32_t lag = 2;
  const Rows& rows = weights.rows;
  // The step from which each value is no longer fresh.
  std::vector<std::uint32_t> settled_at(weights.inputs + rows.size(), UINT32_MAX);
  std::fill_n(settled_at.begin(), weights.inputs, 0);
  std::size_t length = 0;
  const auto find_ready = [&](std::span<std::uint32_t> window, std::uint32_t by) {
    return std::ranges::find_if(window, [&](std::uint32_t row) {
      const auto sources = rows.sources(row);
      return sources.size() == length && std::ranges::all_of(sources, [&](std::uint32_t value) {
               return settled_at[value] <= by;
             });
    });
  };
  for (std::uint32_t step = 0; step < order.size(); ++step) {
    report_turn("scheduling", step, order.size());
    const auto window = std::span(order).subspan(step, std::min(reach, order.size() - step));
    auto next = find_ready(window, step);
    next = next != window.end() ? next : find_ready(window, step + lag);
    if (next != window.end()) {
      std::rotate(window.begin(), next, next + 1);
    }
    length = rows.sources(order[step]).size();
    settled_at[weights.inputs + order[step]] = step + lag + 1;
  }
}

}  // namespace

bool has_small_whole_numbers(const Weights& weights, std::span<const Range> claims) {
  constexpr double largest = 0x1p31;
  const auto fits = [](double number) {
    return std::abs(number) <= largest && number == std::floor(number);
  };
  return std::ranges::all_of(weights.rows.weight, fits) &&
         std::ranges::all_of(weights.rows.bias, fits) &&
         std::ranges::all_of(claims,
                             [](const Range& claim) { return claim.magnitude() <= largest; });
}

std::vector<std::uint32_t> count_readers(const Weights& weights, const RowOrder& order) {
  std::vector<std::uint32_t> readers(weights.inputs + weights.rows.size());
  for (const std::uint32_t row : order) {
    for (const std::uint32_t source : weights.rows.sources(row)) {
      ++readers[source];
    }
  }
  return readers;
}

RowOrder schedule_rows(const Weights& weights) {
  RowOrder order = depth_first_order(weights);
  // Depth first is far worse on a dynamic program's table, which its author filled in a good order.
  RowOrder as_filed = file_order(weights, order);
  const std::vector<std::uint32_t> readers = count_readers(weights, as_filed);
  if (memory_pressure(weights, as_filed, readers) < memory_pressure(weights, order, readers)) {
    order = std::move(as_filed);
  }
  avoid_stalls(weights, order);
  return order;
}

}  // namespace relucc
