#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/runtime/logic/gates.hpp"

namespace relucc::planes {

inline constexpr std::uint32_t no_plane = UINT32_MAX;

/// Neighbouring gates, each of which replaces a bit of state with itself unless `enable` is 1, as
/// the bits of a word of memory do. Nothing else reads them, so they may be skipped.
struct Guard {
  std::size_t first = 0;
  std::size_t count = 0;
  Literal enable;
};

/// Gates in the order in which to run them, each naming earlier ones by their places here. As in a
/// Graph, the constant and the inputs come first. A gate may also have one fanin or none.
///
/// The inputs lie in the first planes, and the outputs go to those after them. Only a cell's next
/// state goes elsewhere: over the state, which is the last inputs, and after its last reader.
struct StraightLine {
  std::size_t inputs = 0;
  std::vector<Gate> gates;
  /// For each gate, the plane that is to hold its value, if any.
  std::vector<std::uint32_t> planes;
  /// In order. Their gates have three fanins.
  std::vector<Guard> guards;
};

/// In an order that keeps few values waiting. The last `state` outputs replace the last inputs.
[[nodiscard]] StraightLine line_up(const Logic& logic, std::size_t state);

}  // namespace relucc::planes
