#pragma once

#include <span>
#include <string>
#include <string_view>

#include "relucc/circuit/builder.hpp"

namespace relucc {

[[nodiscard]] inline bool declares_type(GateKind kind) {
  return kind == GateKind::constant || kind == GateKind::table || kind == GateKind::convert;
}

[[nodiscard]] inline bool names_subcircuit(GateKind kind) {
  return kind == GateKind::call || kind == GateKind::forall || kind == GateKind::exists;
}

/// Adds a gate like `wire` of `from`, with its name but in the builder's own scope. `moved` gives
/// the builder's wire for each earlier one. An input becomes a new port.
Wire copy_gate(CircuitBuilder& builder, const Circuit& from, Wire wire,
               std::span<const Wire> moved);

void copy_outputs(CircuitBuilder& builder, const Circuit& from, std::span<const Wire> moved);

/// The wire itself if it has the type, else its conversion.
Wire with_type(CircuitBuilder& builder, Wire wire, const Type& type);

/// "outer/inner", or whichever of them is not empty.
[[nodiscard]] std::string join_scopes(std::string_view outer, std::string_view inner);

}  // namespace relucc
