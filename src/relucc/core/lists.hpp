#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <type_traits>
#include <vector>

namespace relucc {

/// What `make` gives for each item. It is called in order, so it may add gates or neurons.
template <std::ranges::sized_range Items, typename Make>
[[nodiscard]] auto list_of(const Items& items, Make make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::ranges::begin(items)))>> list;
  list.reserve(std::ranges::size(items));
  for (const auto& item : items) {
    list.push_back(std::invoke(make, item));
  }
  return list;
}

/// The same for each number from 0 to count - 1.
template <typename Make>
[[nodiscard]] auto list_of(std::size_t count, Make make) {
  return list_of(std::views::iota(std::size_t{0}, count), make);
}

/// The sum of what `term` gives for each item, taken in order.
template <typename Number>
[[nodiscard]] Number sum_of(const auto& items, auto term) {
  Number total = 0;
  for (const auto& item : items) {
    total += std::invoke(term, item);
  }
  return total;
}

/// The most that `measure` gives for any item, and at least 0.
template <typename Number>
[[nodiscard]] Number most_of(const auto& items, auto measure) {
  Number most = 0;
  for (const auto& item : items) {
    most = std::max<Number>(most, std::invoke(measure, item));
  }
  return most;
}

}  // namespace relucc
