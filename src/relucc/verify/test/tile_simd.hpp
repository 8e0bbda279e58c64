#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace relucc::verification {

/// Samples that are evaluated together.
inline constexpr std::size_t tile_lanes = 64;

struct Extremes {
  double least;
  double most;
};

/// Sets tile `target` to max(floor, bias + Σ weight · tile), and returns the extremes of the sum.
/// Tile t is the `tile_lanes` doubles from `tiles + t * tile_lanes`.
Extremes sum_tiles(double* tiles, std::span<const std::uint32_t> sources, const double* weights,
                   double bias, double floor, std::uint32_t target);

}  // namespace relucc::verification
