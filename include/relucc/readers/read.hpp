#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

struct ReadOptions {
  /// Clock steps to unroll a sequential circuit for, from its reset state.
  std::optional<std::size_t> steps;
  /// The top module or model; empty to leave the choice to the format.
  std::string top;
  /// Verilog only: further files of the design, and "NAME=VALUE" for the top's parameters.
  std::vector<std::filesystem::path> more_files;
  std::vector<std::string> parameters;
  /// Is told of what a format allows but may be damage, such as a missing last line.
  std::function<void(const std::string&)> warn;
};

/// Reads a circuit in any supported format, told by extension, or by content where that fails.
[[nodiscard]] Circuit read_circuit(const std::filesystem::path& path,
                                   const ReadOptions& options = {});
/// The same from memory. `file` gives the extension, and stands in messages.
[[nodiscard]] Circuit read_circuit_bytes(std::string_view bytes, std::string_view file,
                                         const ReadOptions& options = {});

}  // namespace relucc
