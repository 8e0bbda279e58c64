#pragma once

#include <cstdint>
#include <optional>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

enum class Gates : std::uint8_t { lean, paper };
enum class Optimize : std::uint8_t { size, depth, none };
enum class Layout : std::uint8_t { dag, mlp };

struct CompileOptions {
  Gates gates = Gates::lean;
  /// Gates::paper implies Optimize::none.
  Optimize optimize = Optimize::size;
  Layout layout = Layout::dag;
  /// Left out: float32 for a circuit on bits alone, float64 for any other.
  std::optional<NumberFormat> format;
  /// Add front layers that map inputs near a valid one to that input.
  bool restore = false;
  /// Give each named wire neurons of its own, so that it can be forced to a value.
  bool patchable = false;
};

/// A network that equals the circuit on every valid input and is exact in the format.
/// Throws InputError, saying why, where there is none to be had.
[[nodiscard]] Network compile(Circuit circuit, const CompileOptions& options = {});

}  // namespace relucc
