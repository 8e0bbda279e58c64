#include "relucc/verify/imported/rows_simd.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "relucc/verify/imported/rows_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relucc::imported::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, list_step>;

/// How many of the row's weights go in whole vectors.
HWY_INLINE std::size_t vector_part(const RowView& row) {
  return row.is_run ? row.sources.size() - row.sources.size() % hn::Lanes(Tag()) : 0;
}

Triple weigh_triples_on_target(const RowView& row, const double* middles, const double* reaches,
                               const double* sizes) {
  const Tag tag;
  auto middle = hn::Zero(tag);
  auto reach = middle;
  auto size = middle;
  const std::size_t part = vector_part(row);
  for (std::size_t at = 0; at < part; at += hn::Lanes(tag)) {
    const auto weight = hn::LoadU(tag, row.weights + at);
    const std::size_t source = row.sources[at];
    middle = hn::MulAdd(weight, hn::LoadU(tag, middles + source), middle);
    reach = hn::MulAdd(hn::Abs(weight), hn::LoadU(tag, reaches + source), reach);
    size = hn::MulAdd(hn::Abs(weight), hn::LoadU(tag, sizes + source), size);
  }
  Triple total{hn::GetLane(hn::SumOfLanes(tag, middle)), hn::GetLane(hn::SumOfLanes(tag, reach)),
               hn::GetLane(hn::SumOfLanes(tag, size))};
  for (std::size_t at = part; at < row.sources.size(); ++at) {
    const double weight = row.weights[at];
    total.middle += weight * middles[row.sources[at]];
    total.reach += std::abs(weight) * reaches[row.sources[at]];
    total.size += std::abs(weight) * sizes[row.sources[at]];
  }
  return total;
}

double weigh_values_on_target(const RowView& row, const double* values) {
  const Tag tag;
  auto sum = hn::Zero(tag);
  const std::size_t part = vector_part(row);
  for (std::size_t at = 0; at < part; at += hn::Lanes(tag)) {
    sum =
        hn::MulAdd(hn::LoadU(tag, row.weights + at), hn::LoadU(tag, values + row.sources[at]), sum);
  }
  double total = hn::GetLane(hn::SumOfLanes(tag, sum));
  for (std::size_t at = part; at < row.sources.size(); ++at) {
    total += row.weights[at] * values[row.sources[at]];
  }
  return total;
}

void spread_weights_on_target(const RowView& row, double scale, double* values) {
  const Tag tag;
  const std::size_t part = vector_part(row);
  const double* const weights = row.weights;
  double* const run = values + (part == 0 ? 0 : row.sources[0]);
  for (std::size_t at = 0; at < part; at += hn::Lanes(tag)) {
    const auto weight = hn::LoadU(tag, weights + at);
    hn::StoreU(hn::MulAdd(hn::Set(tag, scale), weight, hn::LoadU(tag, run + at)), tag, run + at);
  }
  for (std::size_t at = part; at < row.sources.size(); ++at) {
    values[row.sources[at]] += scale * weights[at];
  }
}

double sum_lists_on_target(const RowView& row, double* lists, std::size_t stride, std::size_t width,
                           std::size_t target) {
  const Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  double* const result = lists + target * stride;
  auto total = hn::Zero(tag);
  // Four vectors at a time hide the latency of each sum. Past the end, the last is done again.
  for (std::size_t first = 0; first < width; first += 4 * lanes) {
    const std::size_t last = width - lanes;
    const std::size_t second = HWY_MIN(first + lanes, last);
    const std::size_t third = HWY_MIN(first + 2 * lanes, last);
    const std::size_t fourth = HWY_MIN(first + 3 * lanes, last);
    auto a = hn::Zero(tag);
    auto b = a;
    auto c = a;
    auto d = a;
    for (std::size_t at = 0; at < row.sources.size(); ++at) {
      const auto weight = hn::Set(tag, row.weights[at]);
      const double* const list = lists + row.sources[at] * stride;
      a = hn::MulAdd(weight, hn::LoadU(tag, list + first), a);
      b = hn::MulAdd(weight, hn::LoadU(tag, list + second), b);
      c = hn::MulAdd(weight, hn::LoadU(tag, list + third), c);
      d = hn::MulAdd(weight, hn::LoadU(tag, list + fourth), d);
    }
    hn::StoreU(a, tag, result + first);
    hn::StoreU(b, tag, result + second);
    hn::StoreU(c, tag, result + third);
    hn::StoreU(d, tag, result + fourth);
  }
  for (std::size_t at = 0; at < width; at += lanes) {
    total = hn::Add(total, hn::Abs(hn::LoadU(tag, result + at)));
  }
  return hn::GetLane(hn::SumOfLanes(tag, total));
}

}  // namespace relucc::imported::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relucc::imported {

HWY_EXPORT(weigh_triples_on_target);
HWY_EXPORT(weigh_values_on_target);
HWY_EXPORT(spread_weights_on_target);
HWY_EXPORT(sum_lists_on_target);

Triple weigh_triples(const RowView& row, const double* middles, const double* reaches,
                     const double* sizes) {
  return HWY_DYNAMIC_DISPATCH(weigh_triples_on_target)(row, middles, reaches, sizes);
}

double weigh_values(const RowView& row, const double* values) {
  return HWY_DYNAMIC_DISPATCH(weigh_values_on_target)(row, values);
}

void spread_weights(const RowView& row, double scale, double* values) {
  HWY_DYNAMIC_DISPATCH(spread_weights_on_target)(row, scale, values);
}

double sum_lists(const RowView& row, double* lists, std::size_t stride, std::size_t width,
                 std::size_t target) {
  return HWY_DYNAMIC_DISPATCH(sum_lists_on_target)(row, lists, stride, width, target);
}

}  // namespace relucc::imported
#endif
