#include "relucc/export/onnx/sparse_plan.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "relucc/core/progress.hpp"
#include "relucc/network/layered.hpp"
#include "relucc/network/slots.hpp"

namespace relucc {
namespace {

// Costs, as fitted to ONNX Runtime on a CPU. The unit is the time to copy one value.
constexpr double cost_of_step = 60;
constexpr double cost_of_slot = 1.3;
constexpr double cost_of_product = 5;
constexpr double cost_of_row = 3;
constexpr double cost_of_source = 1.5;
constexpr double cost_of_weight = 0.15;
constexpr std::uint32_t most_rows_in_group = 64;

/// Consecutive rows of a layer, and how many different values they read.
struct RowGroup {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  std::int64_t old_sources = 1;  // the biases read a 1
  std::int64_t fresh_sources = 0;
};

/// One way to compute a layer. Each step takes the next groups.
struct LayerSteps {
  std::vector<RowGroup> groups;
  std::vector<StepShape> steps;
  double cost = 0;
};

double cost_of_sources(std::int64_t sources, std::int64_t rows) {
  return static_cast<double>(sources) *
         (cost_of_source + cost_of_weight * static_cast<double>(rows));
}

std::vector<std::uint32_t> reader_counts(const Layered& layered) {
  std::vector<std::uint32_t> readers(layered.inputs + layered.rows.size());
  for (const std::uint32_t source : layered.rows.source) {
    ++readers[source];
  }
  return readers;
}

/// The slots that the network would take if every value had one.
std::uint32_t most_live_values(const Layered& layered) {
  Slots slots(reader_counts(layered));
  for (std::size_t input = 0; input < layered.inputs; ++input) {
    slots.write(input);
  }
  for (std::size_t row = 0; row < layered.rows.size(); ++row) {
    for (const std::uint32_t source : layered.rows.sources(row)) {
      slots.read(source);
    }
    slots.write(layered.inputs + row);
  }
  return slots.count();
}

class SparsePlanner {
 public:
  explicit SparsePlanner(const Layered& layered)
      : layered_(layered),
        readers_(reader_counts(layered)),
        uses_(layered.inputs + layered.rows.size()),
        slot_(uses_.size()),
        first_fresh_(layered.inputs) {
    slots_.take();
    for (std::size_t input = 0; input < layered.inputs; ++input) {
      slot_[input] = slots_.take();
    }
  }

  [[nodiscard]] SparsePlan plan(std::span<const std::uint32_t> outputs) && {
    const double cost_of_block = 2 * cost_of_step + cost_of_slot * most_live_values(layered_);
    for (std::size_t layer = 0; layer < layered_.layer_count(); ++layer) {
      const std::uint32_t first = layered_.starts[layer];
      const std::uint32_t end = layered_.starts[layer + 1];
      // A block ends once copying its fresh values has cost as much as ending it does.
      if (static_cast<double>(copied_ + fresh_rows_) > cost_of_block ||
          layer + 1 == layered_.layer_count()) {
        end_block(layered_.inputs + first);
      }
      add_layer(cheapest_steps(first, end));
      report_progress("exporting", end, layered_.rows.size());
    }
    end_block(uses_.size());
    for (const std::uint32_t output : outputs) {
      plan_.output_slots.push_back(slot_[output]);
    }
    plan_.slots = slots_.count();
    return std::move(plan_);
  }

 private:
  /// The column that a value last had, and the number of the row's visit that gave it.
  struct Use {
    std::uint64_t visit = 0;
    std::int64_t column = 0;
  };

  [[nodiscard]] bool is_fresh(std::uint32_t value) const { return value >= first_fresh_; }

  /// Gives each source of the rows a column, and calls `visit(row, source, weight, column)`. A row
  /// that names a source twice gets two columns for it, since a sum of weights might round.
  template <typename Visit>
  RowGroup assign_columns(std::uint32_t first, std::uint32_t end, Visit visit) {
    RowGroup group{first, end};
    const std::uint64_t earlier = visits_;
    for (std::uint32_t row = first; row < end; ++row) {
      ++visits_;
      const auto sources = layered_.rows.sources(row);
      for (std::size_t entry = 0; entry < sources.size(); ++entry) {
        Use& use = uses_[sources[entry]];
        if (use.visit <= earlier || use.visit == visits_) {
          use.column = is_fresh(sources[entry]) ? group.fresh_sources++ : group.old_sources++;
        }
        use.visit = visits_;
        visit(row, sources[entry], layered_.rows.weights(row)[entry], use.column);
      }
    }
    return group;
  }

  /// Groups of like shape share a step, until their padding would cost more than another step, or
  /// would double the sources.
  [[nodiscard]] LayerSteps steps_of(std::uint32_t first, std::uint32_t end, std::uint32_t rows) {
    LayerSteps layer;
    for (std::uint32_t row = first; row < end; row += rows) {
      layer.groups.push_back(assign_columns(row, std::min(end, row + rows), [](auto...) {}));
    }
    std::ranges::stable_sort(layer.groups, std::greater(), [](const RowGroup& group) {
      return std::pair(std::bit_width(static_cast<std::uint64_t>(group.fresh_sources)),
                       group.old_sources);
    });
    const double cost_of_another =
        cost_of_step + static_cast<double>(fresh_rows_) + static_cast<double>(end - first) / 2;
    std::int64_t needed = 0;
    for (const RowGroup& group : layer.groups) {
      const StepShape last = layer.steps.empty() ? StepShape{} : layer.steps.back();
      const StepShape joined{last.groups + 1, rows, std::max(last.old_sources, group.old_sources),
                             std::max(last.fresh_sources, group.fresh_sources)};
      const std::int64_t padded = joined.groups * (joined.old_sources + joined.fresh_sources);
      needed += group.old_sources + group.fresh_sources;
      if (layer.steps.empty() || padded > 2 * needed ||
          cost_of_sources(padded - needed, rows) > cost_of_another) {
        layer.steps.push_back({1, rows, group.old_sources, group.fresh_sources});
        needed = group.old_sources + group.fresh_sources;
      } else {
        layer.steps.back() = joined;
      }
    }
    for (const StepShape& step : layer.steps) {
      const double products = step.fresh_sources == 0 ? 1 : 2;
      layer.cost +=
          cost_of_another + static_cast<double>(step.groups) *
                                (products * cost_of_product + cost_of_row * rows +
                                 cost_of_sources(step.old_sources + step.fresh_sources, rows));
    }
    return layer;
  }

  /// Larger groups gather shared sources once, but multiply more zeros.
  [[nodiscard]] LayerSteps cheapest_steps(std::uint32_t first, std::uint32_t end) {
    LayerSteps best = steps_of(first, end, 1);
    const std::uint32_t count = end - first;
    for (std::uint32_t most = 2; most <= most_rows_in_group && most / 2 < count; most *= 2) {
      const std::uint32_t groups = (count + most - 1) / most;
      LayerSteps other = steps_of(first, end, (count + groups - 1) / groups);
      if (other.cost < best.cost) {
        best = std::move(other);
      }
    }
    return best;
  }

  void add_layer(const LayerSteps& layer) {
    std::span<const RowGroup> groups = layer.groups;
    for (const StepShape& step : layer.steps) {
      add_step(step, groups.first(static_cast<std::size_t>(step.groups)));
      groups = groups.subspan(static_cast<std::size_t>(step.groups));
    }
  }

  void add_step(const StepShape& step, std::span<const RowGroup> groups) {
    const std::int64_t rows = step.groups * step.rows;
    const std::int64_t old_sources = std::ssize(plan_.sources);
    const std::int64_t fresh_sources = old_sources + step.groups * step.old_sources;
    const std::int64_t old_weights = plan_.dense_weights;
    const std::int64_t fresh_weights = old_weights + rows * step.old_sources;
    plan_.sources.resize(static_cast<std::size_t>(
        fresh_sources + std::max<std::int64_t>(step.groups * step.fresh_sources, 1)));
    for (std::int64_t index = 0; const RowGroup& group : groups) {
      const auto position = [&](std::uint32_t row) {
        return index * step.rows + (row - group.first);
      };
      const auto add_term = [&](std::uint32_t row, std::uint32_t source, double weight,
                                std::int64_t column) {
        const bool fresh = is_fresh(source);
        const std::int64_t width = fresh ? step.fresh_sources : step.old_sources;
        const std::int64_t listed = (fresh ? fresh_sources : old_sources) + index * width + column;
        plan_.sources[static_cast<std::size_t>(listed)] = slot_[source];
        add_weight(weight, (fresh ? fresh_weights : old_weights) + position(row) * width + column);
        count_read(source);
      };
      assign_columns(group.first, group.end, add_term);
      for (std::uint32_t row = group.first; row < group.end; ++row) {
        // No model is then without weights.
        if (layered_.rows.bias[row] != 0 || layered_.rows.sources(row).empty()) {
          add_weight(layered_.rows.bias[row], old_weights + position(row) * step.old_sources);
        }
        slot_[layered_.inputs + row] = static_cast<std::uint32_t>(fresh_rows_ + position(row));
      }
      ++index;
    }
    plan_.steps.push_back(step);
    plan_.dense_weights = fresh_weights + std::max<std::int64_t>(rows * step.fresh_sources, 1);
    copied_ += fresh_rows_;
    fresh_rows_ += rows;
  }

  void add_weight(double weight, std::int64_t place) {
    plan_.weights.push_back(weight);
    plan_.places.push_back(place);
  }

  void count_read(std::uint32_t value) {
    if (--readers_[value] == 0 && !is_fresh(value)) {
      slots_.give_back(slot_[value]);
    }
  }

  /// Slots are written only here, so a block reads them as it found them.
  void end_block(std::size_t end) {
    if (end == first_fresh_) {
      return;
    }
    for (std::size_t value = first_fresh_; value < end; ++value) {
      if (readers_[value] != 0 || end == uses_.size()) {
        plan_.kept.push_back(slot_[value]);
        slot_[value] = slots_.take();
        plan_.targets.push_back(slot_[value]);
      }
    }
    plan_.blocks.push_back({std::ssize(plan_.steps), std::ssize(plan_.kept)});
    first_fresh_ = end;
    fresh_rows_ = 1;
    copied_ = 0;
  }

  const Layered& layered_;
  SparsePlan plan_;
  Slots slots_;
  std::vector<std::uint32_t> readers_;
  std::vector<Use> uses_;
  std::uint64_t visits_ = 0;
  /// For a fresh value, its row among the fresh ones.
  std::vector<std::uint32_t> slot_;
  // Of the current block.
  std::size_t first_fresh_;
  std::int64_t fresh_rows_ = 1;
  std::int64_t copied_ = 0;
};

}  // namespace

SparsePlan plan_sparse_model(const Network& network) {
  // Early work would add to the values that are copied.
  const Layered layered = sort_into_layers(network, Placement::latest);
  return SparsePlanner(layered).plan(std::span(layered.positions).last(network.output_columns()));
}

}  // namespace relucc
