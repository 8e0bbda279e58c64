#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "relucc/circuit/bit_logic.hpp"

namespace relucc {

/// A symbol's bits, lowest first.
using Cell = std::vector<Wire>;

/// What one step of a machine does to its tape.
struct TapeAction {
  Cell write;
  Wire moves;
  /// Read only where `moves` is 1.
  Wire rightwards;
};

/// Adds the gates of step `time`, counted from 0, given the cell under the head.
using TapeStep = std::function<TapeAction(std::size_t time, const Cell& read)>;

/// How many cells to give run_oblivious_tape for that many steps.
[[nodiscard]] std::size_t tape_ring_size(std::size_t steps);

/// Runs the steps, in O(log steps) gates and O(1) layers a step on average, with the head starting
/// at position 0. With R cells, ring[p mod R] holds position p, for p from -R/2 to R/2 - 1.
void run_oblivious_tape(BitLogic& logic, std::vector<Cell>& ring, std::size_t steps,
                        const TapeStep& step);

}  // namespace relucc
