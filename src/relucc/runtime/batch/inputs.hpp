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

/// Calls `visit` with a zero of the type in which an element is stored. For float16 that holds its
/// bits.
template <typename Visit>
auto with_stored_type(Element element, Visit visit) {
  switch (element) {
    case Element::int8:
      return visit(std::int8_t{});
    case Element::int16:
      return visit(std::int16_t{});
    case Element::int32:
      return visit(std::int32_t{});
    case Element::int64:
      return visit(std::int64_t{});
    case Element::boolean:
    case Element::uint8:
      return visit(std::uint8_t{});
    case Element::uint16:
    case Element::float16:
      return visit(std::uint16_t{});
    case Element::uint32:
      return visit(std::uint32_t{});
    case Element::uint64:
      return visit(std::uint64_t{});
    case Element::float32:
      return visit(0.0F);
    case Element::float64:
      return visit(0.0);
    case Element::long_double:
      return visit(0.0L);
  }
  throw InternalError("unknown element type");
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
