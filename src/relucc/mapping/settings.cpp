#include "relucc/mapping/settings.hpp"

#include <algorithm>

namespace relucc::mapping {

Settings settings_for(const LowerOptions& options, std::size_t nodes, bool sparse) {
  // Keeping within int16 in a wider format too lets the runtime use its narrow lanes.
  const int precision =
      std::min(traits(options.format).precision, traits(NumberFormat::int16).precision);
  const std::int64_t capacity = std::int64_t{1} << (sparse ? std::min(precision, 8) : precision);
  const std::size_t spare_nodes = options.shallow ? 40'000 : 150'000;
  const bool is_small = nodes < 20'000;
  return {.shallow = options.shallow,
          .capacity = capacity,
          .largest_table = sparse ? 3U : 5U,
          .sparse = sparse,
          .remappings = static_cast<unsigned>(std::min<std::size_t>(6, spare_nodes / nodes)),
          .cut_leaves = options.shallow ? 6U : 4U,
          .window_leaves = is_small ? 10U : 8U,
          .window_signals = is_small ? 100U : 50U};
}

}  // namespace relucc::mapping
