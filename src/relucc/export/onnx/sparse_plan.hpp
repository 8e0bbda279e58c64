#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "relucc/network/network.hpp"

// A runtime does not change a Loop's tensors in place, so to write one value is to copy all its
// fellows. The sparse model therefore has two tensors of values, with a row for each. *Old* values
// lie in slots. *Fresh* ones are those that the current *block*, a run of layers, has made so far.
// A step copies only the fresh values, and the slots are copied once a block.

namespace relucc {

/// A step computes `groups` dense products at once, each of `rows` rows over sources of its own.
struct StepShape {
  std::int64_t groups = 0;
  std::int64_t rows = 0;
  std::int64_t old_sources = 0;
  /// With none, the step lists one fresh source and one weight in all, of zero.
  std::int64_t fresh_sources = 0;

  auto operator<=>(const StepShape&) const = default;
};

/// Where a block's parts end in the arrays of the plan.
struct BlockEnds {
  std::int64_t steps = 0;
  std::int64_t kept = 0;
};

/// Slot 0 and fresh row 0 hold 1, for biases and padding, and the inputs follow in the slots.
struct SparsePlan {
  /// The last block has the outputs, and nothing else.
  std::vector<BlockEnds> blocks;
  std::vector<StepShape> steps;
  /// For each step, [groups, old sources] slots and then [groups, fresh sources] fresh rows.
  std::vector<std::int64_t> sources;
  /// A step's dense weights are [groups, rows, old sources] and then [groups, rows, fresh sources].
  /// Each weight that is not padding has a place among them.
  std::vector<double> weights;
  std::vector<std::int64_t> places;
  std::int64_t dense_weights = 0;
  /// The fresh rows that outlive their block, and the slots that they go to.
  std::vector<std::int64_t> kept;
  std::vector<std::int64_t> targets;
  std::vector<std::int64_t> output_slots;
  std::int64_t slots = 0;
};

/// Takes time and space in proportion to the network.
[[nodiscard]] SparsePlan plan_sparse_model(const Network& network);

}  // namespace relucc
