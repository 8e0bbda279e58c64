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
  /// Each value will cost a neuron in every layer that it crosses.
  bool layered = false;
};

/// How a gate on words is built.
enum class WordForm : std::uint8_t {
  usual,
  /// It reads its operands as limbs of `number_limb` bits, and takes its result's bits off limbs.
  limbs,
  /// The same, and its readers take limbs too, so those bits cancel and cost no neurons.
  number,
};

/// The bits in each limb of such a word. All wide words have the same, so that their limbs meet.
[[nodiscard]] std::size_t number_limb(NumberFormat format, std::size_t width);
/// How many such limbs of a wide word one row can add up.
[[nodiscard]] std::size_t most_limb_addends(NumberFormat format);

/// ± 2^shift · bits, times `factor` unless that is empty.
template <typename Bit>
struct Summand {
  bool negative = false;
  std::size_t shift = 0;
  std::vector<Bit> bits{};
  std::vector<Bit> factor{};
};

/// Turns single gates of a flat circuit into steps of a draft. Both must outlive it.
class GateLowering {
 public:
  GateLowering(const Circuit& circuit, Draft& draft, const LowerOptions& options);
  ~GateLowering();

  /// Builds the gate's gadget on its operands' columns, and labels the result in the draft.
  /// An input or a slice takes its own columns as its operand. Each result has at most one term.
  [[nodiscard]] Word lower(Wire wire, std::span<const Word> operands,
                           WordForm form = WordForm::usual);
  /// The same for a gate whose word is the sum of these, modulo 2^N.
  [[nodiscard]] Word lower_sum(Wire wire, std::span<const Summand<Affine>> summands, WordForm form);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One gadget for each gate of a flat circuit.
[[nodiscard]] Draft lower(const Circuit& circuit, const LowerOptions& options);

}  // namespace relucc
