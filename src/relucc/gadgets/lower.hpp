#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/number_format.hpp"
#include "relucc/network/draft.hpp"

namespace relucc {

/// The columns of a wire, as forms over a draft's steps.
using Word = std::vector<Affine>;

struct LowerOptions {
  NumberFormat format = NumberFormat::float64;
  /// The paper's constructions instead of the lean ones.
  bool paper = false;
  /// Prefer few layers to few neurons.
  bool shallow = false;
  /// Merge equal steps.
  bool merge = false;
  /// Give each named wire neurons of its own, and assume only its type.
  bool patchable = false;
};

/// Turns single gates of a flat circuit into steps of a draft. Both must outlive it.
class GateLowering {
 public:
  GateLowering(const Circuit& circuit, Draft& draft, const LowerOptions& options);
  ~GateLowering();

  /// Builds the gate's gadget on its operands' columns, and labels the result in the draft.
  /// An input or a slice takes its own columns as its operand. Each result has at most one term.
  [[nodiscard]] Word lower(Wire wire, std::span<const Word> operands);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One gadget for each gate of a flat circuit.
[[nodiscard]] Draft lower(const Circuit& circuit, const LowerOptions& options);

}  // namespace relucc
