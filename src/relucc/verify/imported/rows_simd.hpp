#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The loops over a row's weights. None promises an order of summation.

namespace relucc::imported {

struct RowView {
  std::span<const std::uint32_t> sources;
  const double* weights = nullptr;
  /// Whether each source is one more than the last, as in a dense layer.
  bool is_run = false;
};

/// Three numbers for a value: one that has a sign, and two that are never negative.
struct Triple {
  double middle = 0;
  double reach = 0;
  double size = 0;
};

/// Σ weight · middle, Σ |weight| · reach and Σ |weight| · size, with each array indexed by source.
[[nodiscard]] Triple weigh_triples(const RowView& row, const double* middles, const double* reaches,
                                   const double* sizes);
[[nodiscard]] double weigh_values(const RowView& row, const double* values);
/// Adds scale · weight to the value of each source.
void spread_weights(const RowView& row, double scale, double* values);

/// The lists of `sum_lists` have a multiple of this many doubles.
inline constexpr std::size_t list_step = 8;
/// Sets the first `width` doubles of list `target` to Σ weight · list, and returns the sum of their
/// magnitudes. List t begins at `lists + t * stride`.
double sum_lists(const RowView& row, double* lists, std::size_t stride, std::size_t width,
                 std::size_t target);

}  // namespace relucc::imported
