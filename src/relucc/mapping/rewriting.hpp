#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "relucc/circuit/builder.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/network/network.hpp"

namespace relucc::mapping {

/// Builds another circuit for the function of a flat one. Its network is recorded in terms of the
/// source's gates.
class Rewriting {
 public:
  /// The source must outlive this.
  explicit Rewriting(const Circuit& source) : source_(&source), images_(source.size()) {}

  [[nodiscard]] CircuitBuilder& builder() { return builder_; }
  /// What these wires of the source have become.
  [[nodiscard]] std::vector<Wire> images(std::span<const Wire> wires) const;
  /// `image`, which must be the latest gate, has the value of `wire`. The gates added since the
  /// last such count as made for `wire`.
  void replace(Wire wire, Wire image);
  void copy(Wire wire);

  /// Once each output has its image.
  [[nodiscard]] Network map(const LowerOptions& options) &&;

 private:
  const Circuit* source_;
  CircuitBuilder builder_;
  std::vector<Wire> images_;
  std::vector<std::uint32_t> origins_;  // for each new gate
};

}  // namespace relucc::mapping
