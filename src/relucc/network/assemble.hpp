#pragma once

#include <cstdint>

#include "relucc/core/number_format.hpp"
#include "relucc/network/draft.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

struct AssembleOptions {
  NumberFormat format = NumberFormat::float64;
  /// Keep the steps that no output depends on.
  bool keep_dead = false;
  /// A sum that may be stored is, when that saves more non-zeros than this,
  double neuron_cost = 16;
  /// or when it has more terms than this and several readers.
  std::size_t longest_form = 64;
};

/// Whether a sum of that many terms, read that many times, should be copied into a neuron.
[[nodiscard]] inline bool is_worth_storing(std::size_t length, std::size_t readers,
                                           const AssembleOptions& options) {
  const auto saving = static_cast<double>(length * readers) - static_cast<double>(length + readers);
  return saving > options.neuron_cost || (length > options.longest_form && readers > 1);
}

/// Some step cannot be made exact in the format that was asked for.
class FormatError : public InputError {
 public:
  explicit FormatError(std::uint32_t gate)
      : InputError("the network is not exact in the number format"), gate_(gate) {}
  /// The gate that the step was made for, or no_gate.
  [[nodiscard]] std::uint32_t gate() const { return gate_; }

 private:
  std::uint32_t gate_;
};

/// The certified network of a draft, exact in the format, with its record (but no source).
/// It succeeds if each step's own form would be an exact row, were every step it reads a neuron.
[[nodiscard]] Network assemble(Draft draft, const AssembleOptions& options);

}  // namespace relucc
