#pragma once

#include <cstdint>
#include <vector>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/verify/test/evaluator.hpp"
#include "relucc/verify/test/inputs.hpp"

namespace relucc::verification {

/// Compares a network with its source on a tile of the enumerated inputs. They are made where they
/// are used, in the evaluator's lanes and the simulator's words, and so are never transposed.
class TileCheck {
 public:
  /// Both must outlive it, and have the same ports.
  TileCheck(const Circuit& source, Evaluator& network);

  /// True only if, on the `tile_lanes` inputs from number `first` on, the two agree and the
  /// evaluator has no doubts.
  [[nodiscard]] bool passes(std::uint64_t first);

 private:
  void load(std::uint64_t first);
  [[nodiscard]] bool outputs_agree();

  const Circuit* source_;
  Evaluator* network_;
  Simulator simulator_;
  std::vector<EnumeratedColumn> columns_;
};

}  // namespace relucc::verification
