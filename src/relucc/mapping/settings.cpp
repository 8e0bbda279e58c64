#include "relucc/mapping/settings.hpp"

#include <algorithm>

namespace relucc::mapping {

Settings settings_for(const LowerOptions& options, std::size_t nodes) {
  const FormatTraits& format = traits(options.format);
  Settings settings;
  settings.shallow = options.shallow;
  settings.stretch = knob("STRETCH", 1);
  settings.capacity = std::int64_t{1} << std::min(format.precision, 24);
  settings.heaviest_chain = std::min<std::int64_t>(settings.capacity, knob("HEAVY", 4096));
  settings.remappings = knob("LOOPS", std::min<std::size_t>(6, 150'000 / nodes));
  settings.widest_chain = knob("WIDE", 64);
  settings.cut_leaves = knob("K", options.shallow ? 6 : 4);
  settings.cuts_kept = knob("C", 8);
  settings.window_leaves = knob("WL", nodes < 20000 ? 10 : 8);
  settings.window_signals = knob("WS", nodes < 20000 ? 100 : 50);
  return settings;
}

}  // namespace relucc::mapping
