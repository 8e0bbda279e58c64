// Pippenger and Fischer's simulation, in the form of a hierarchy of direct-mapped caches.
//
// In R/2 steps the head stays within a window of R cells. A *ring* holds such a window with
// position p in slot p mod R, so no cell is ever shifted. A ring runs its steps in two halves. For
// each it loads a ring of half its size, whose slot j is its own slot j or j + R/2, runs that, and
// stores it back: one multiplexer a cell to load, and two to store. That is 6 gates a step on each
// of log T levels, and 1 more for the selectors.
//
// The head's position is a binary counter. A ring needs it only modulo R, so the higher bits are
// brought up to date only when an inner ring returns, at a constant cost a step.

#include "relucc/algorithms/turing/oblivious_tape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

constexpr std::size_t smallest_ring = 4;

// top xor (m < low), for every m that has as many bits as `low`. Splitting those bits in two makes
// each result one multiplexer over about twice the square root of their number.
std::vector<Wire> thermometer(BitLogic& logic, std::span<const Wire> low, Wire top) {
  if (low.size() == 1) {
    return {logic.differ(top, low[0]), top};
  }
  const std::size_t split = low.size() / 2;
  const std::vector<Wire> fine = thermometer(logic, low.first(split), logic.constant(false));
  const std::vector<Wire> coarse = thermometer(logic, low.subspan(split), top);
  std::vector<Wire> result;
  Wire previous = logic.negate(top);
  for (const Wire current : coarse) {
    for (const Wire is_below : fine) {
      result.push_back(logic.choose(is_below, current, previous));
    }
    previous = current;
  }
  return result;
}

class ObliviousTape {
 public:
  ObliviousTape(BitLogic& logic, std::size_t ring_size, std::size_t steps, const TapeStep& step)
      : logic_(&logic),
        step_(&step),
        steps_(steps),
        counter_(std::bit_width(ring_size), logic.constant(false)) {
    counter_[0] = logic.constant(true);
  }

  // Runs up to ring.size() / 2 steps, and keeps the counter right modulo 2 * ring.size().
  void run(std::vector<Cell>& ring) {
    const auto level = static_cast<std::size_t>(std::countr_zero(ring.size()));
    for (int half = 0; half < 2 && time_ < steps_; ++half) {
      const Wire old_high = counter_[level - 1];
      const Wire old_low = counter_[level - 2];
      if (ring.size() == smallest_ring) {
        run_one_step(ring);
      } else {
        run_inner_ring(ring);
      }
      // The head moved by a quarter of the ring at most, so the count wrapped just if it went
      // between the first quarter and the last.
      const Wire wrapped =
          logic_->choose(counter_[level - 1], logic_->all({old_high, old_low}),
                         logic_->all({logic_->negate(old_high), logic_->negate(old_low)}));
      counter_[level] = logic_->differ(counter_[level], wrapped);
    }
  }

 private:
  Cell choose(Wire select, const Cell& if_zero, const Cell& if_one) {
    Cell result(if_zero.size());
    for (std::size_t bit = 0; bit < result.size(); ++bit) {
      result[bit] = logic_->choose(select, if_zero[bit], if_one[bit]);
    }
    return result;
  }

  void run_one_step(std::vector<Cell>& ring) {
    report_turn("generating", time_, steps_);
    logic_->builder().set_scope(fmt::format("step{}", time_ + 1));
    const Wire low = counter_[0];
    const Wire high = counter_[1];
    const Cell first = choose(low, ring[3], ring[0]);
    const Cell second = choose(low, ring[1], ring[2]);
    const TapeAction action = (*step_)(time_++, choose(high, first, second));
    for (std::size_t slot = 0; slot < smallest_ring; ++slot) {
      const Wire is_read = logic_->spells(std::span(counter_).first(2), slot + 1);
      ring[slot] = choose(is_read, ring[slot], action.write);
    }
    // For a machine that always moves, `low` is a constant, and half of the above folds away.
    const Wire carries = logic_->negate(logic_->differ(low, action.rightwards));
    counter_[0] = logic_->differ(low, action.moves);
    counter_[1] = logic_->differ(high, logic_->all({action.moves, carries}));
  }

  // For each pair of slots of an inner ring, whether it comes from the upper half of the outer one.
  // The window has two cells to spare, so it can start at an even position, size / 2 below the
  // counter rounded down. Slots before that position's own belong to the next lap.
  std::vector<Wire> selectors(std::size_t size) {
    const auto level = static_cast<std::size_t>(std::countr_zero(size));
    const auto counted = std::span(counter_).subspan(1, level - 1);
    std::vector<Wire> start(counted.begin(), counted.end());
    start.back() = logic_->negate(start.back());
    return thermometer(*logic_, start, logic_->differ(counter_[level], start.back()));
  }

  void run_inner_ring(std::vector<Cell>& ring) {
    const std::size_t size = ring.size() / 2;
    logic_->builder().set_scope(fmt::format("step{}/load{}", time_ + 1, size));
    const std::vector<Wire> is_upper = selectors(size);
    std::vector<Cell> inner(size);
    for (std::size_t slot = 0; slot < size; ++slot) {
      inner[slot] = choose(is_upper[slot / 2], ring[slot], ring[slot + size]);
    }
    const std::vector<Cell> loaded = inner;
    run(inner);
    logic_->builder().set_scope(fmt::format("step{}/store{}", time_, size));
    for (std::size_t slot = 0; slot < size; ++slot) {
      if (inner[slot] != loaded[slot]) {
        ring[slot] = choose(is_upper[slot / 2], inner[slot], ring[slot]);
        ring[slot + size] = choose(is_upper[slot / 2], ring[slot + size], inner[slot]);
      }
    }
  }

  BitLogic* logic_;
  const TapeStep* step_;
  std::size_t steps_;
  std::size_t time_ = 0;
  // The head's position plus one, lowest bit first.
  std::vector<Wire> counter_;
};

}  // namespace

std::size_t tape_ring_size(std::size_t steps) {
  return std::max(smallest_ring, std::bit_ceil(2 * steps));
}

void run_oblivious_tape(BitLogic& logic, std::vector<Cell>& ring, std::size_t steps,
                        const TapeStep& step) {
  ObliviousTape(logic, ring.size(), steps, step).run(ring);
}

}  // namespace relucc
