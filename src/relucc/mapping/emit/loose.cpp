#include <algorithm>
#include <span>
#include <utility>

#include "relucc/mapping/emit/writer.hpp"

namespace relucc::mapping {

std::vector<Use> choose_values(const Cover& cover, const Settings& settings) {
  std::vector<Use> values(cover.size(), Use::exact);
  std::vector<std::int64_t> overshoots(cover.size());  // how far each value may lie outside [0, 1]
  std::vector<std::pair<std::int64_t, Node>> loose_pins;
  for (const Node node : cover.order()) {
    const Cell& cell = cover.cell(node);
    if (cell.shape != Shape::chain) {
      continue;
    }
    const LooseRun run = loose_run(cell);
    loose_pins.clear();
    for (std::size_t pin = run.first; pin < run.end; ++pin) {
      const Node read = cell.pins[pin].literal.signal();
      loose_pins.emplace_back(overshoots[read], read);
    }
    std::ranges::sort(loose_pins);

    // All pins of the run have one weight, and push the form the same way.
    const std::int64_t weight =
        margin_of(std::span(cell.pins).first(run.end)).weight(run.is_or ? or_link : and_link);
    Margin margin = margin_of(cell.pins);
    for (const auto& [overshoot, read] : loose_pins) {
      if (margin.up + margin.down + weight * overshoot <= settings.capacity) {
        (run.is_or ? margin.up : margin.down) += weight * overshoot;
      } else {
        values[read] = Use::exact;
        overshoots[read] = 0;
      }
    }
    if (cell.can_be_loose() && cover.use(node) != Use::exact) {
      values[node] = cover.use(node);
      overshoots[node] = (values[node] == Use::high ? margin.up : margin.down) - 1;
    }
  }
  return values;
}

}  // namespace relucc::mapping
