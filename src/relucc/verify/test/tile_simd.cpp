#include "relucc/verify/test/tile_simd.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "relucc/verify/test/tile_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relucc::verification::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Extremes sum_tiles_on_target(double* tiles, const std::uint32_t* sources, std::size_t count,
                             const double* weights, double bias, double floor,
                             std::uint32_t target) {
  const hn::CappedTag<double, 8> tag;
  const std::size_t width = hn::Lanes(tag);
  const auto lowest = hn::Set(tag, floor);
  auto least = hn::Set(tag, std::numeric_limits<double>::infinity());
  auto most = hn::Neg(least);
  for (std::size_t lane = 0; lane < tile_lanes; lane += 4 * width) {
    auto a = hn::Set(tag, bias);
    auto b = a;
    auto c = a;
    auto d = a;
    for (std::size_t term = 0; term < count; ++term) {
      const auto weight = hn::Set(tag, weights[term]);
      const double* from = tiles + sources[term] * tile_lanes + lane;
      a = hn::MulAdd(weight, hn::LoadU(tag, from), a);
      b = hn::MulAdd(weight, hn::LoadU(tag, from + width), b);
      c = hn::MulAdd(weight, hn::LoadU(tag, from + 2 * width), c);
      d = hn::MulAdd(weight, hn::LoadU(tag, from + 3 * width), d);
    }
    least = hn::Min(least, hn::Min(hn::Min(a, b), hn::Min(c, d)));
    most = hn::Max(most, hn::Max(hn::Max(a, b), hn::Max(c, d)));
    double* to = tiles + target * tile_lanes + lane;
    hn::StoreU(hn::Max(a, lowest), tag, to);
    hn::StoreU(hn::Max(b, lowest), tag, to + width);
    hn::StoreU(hn::Max(c, lowest), tag, to + 2 * width);
    hn::StoreU(hn::Max(d, lowest), tag, to + 3 * width);
  }
  return {hn::GetLane(hn::MinOfLanes(tag, least)), hn::GetLane(hn::MaxOfLanes(tag, most))};
}

}  // namespace relucc::verification::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relucc::verification {

HWY_EXPORT(sum_tiles_on_target);

Extremes sum_tiles(double* tiles, std::span<const std::uint32_t> sources, const double* weights,
                   double bias, double floor, std::uint32_t target) {
  return HWY_DYNAMIC_DISPATCH(sum_tiles_on_target)(tiles, sources.data(), sources.size(), weights,
                                                   bias, floor, target);
}

}  // namespace relucc::verification
#endif
