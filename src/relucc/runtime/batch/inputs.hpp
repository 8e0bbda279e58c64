#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/core/port.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc {

[[nodiscard]] inline const std::byte* address_of(const Batch& batch, std::size_t sample,
                                                 std::size_t column) {
  return static_cast<const std::byte*>(batch.data) +
         static_cast<std::ptrdiff_t>(sample) * batch.sample_stride +
         static_cast<std::ptrdiff_t>(column) * batch.column_stride;
}

/// How an element of at most 8 bytes represents the number 1.
[[nodiscard]] std::uint64_t representation_of_one(Element element);

/// Which values a network's input ports take, and what becomes of the others.
class InputRules {
 public:
  InputRules(std::span<const Port> ports, bool restores);
  explicit InputRules(const Network& network) : InputRules(network.inputs, network.restores) {}

  [[nodiscard]] std::size_t columns() const { return ranges_.size(); }
  [[nodiscard]] std::span<const Range> ranges() const { return ranges_; }
  /// Throws InputError unless the batch has the ports' columns.
  void check_shape(const Batch& batch) const;
  /// Whether `read` may give values outside the ports' types, of which a certificate says nothing.
  [[nodiscard]] bool may_leave_types(const Batch& batch, InputHandling handling) const;
  /// One sample as the network is to see it. Throws SampleError.
  void read(const Batch& batch, std::size_t sample, InputHandling handling,
            std::span<double> values) const;
  /// Moves what `read` has let pass, when checking, to the valid values that it stands for.
  void restore(std::span<double> values) const;

 private:
  [[nodiscard]] double admit(double value, std::size_t sample, std::size_t column,
                             InputHandling handling) const;
  [[noreturn]] void refuse(std::size_t sample, std::size_t column, std::string_view value,
                           bool is_finite) const;

  std::vector<Port> ports_;
  std::vector<Range> ranges_;
  bool restores_;
};

}  // namespace relucc
