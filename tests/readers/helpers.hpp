#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/readers/read.hpp"

namespace relucc::testing {

/// Columns from "0110", and back.
[[nodiscard]] std::vector<double> columns_of(std::string_view bits);
[[nodiscard]] std::string bits_of(std::span<const double> columns);
/// The interpreter's outputs, first column leftmost.
[[nodiscard]] std::string answer(const Circuit& circuit, std::string_view inputs);
/// The outputs at each input, between blanks. The first input column changes slowest.
[[nodiscard]] std::string truth_table(const Circuit& circuit);
/// "a:8 b:1".
[[nodiscard]] std::string port_list(std::span<const Port> ports);
/// The gates other than inputs, by name: "not and".
[[nodiscard]] std::string gate_list(const Circuit& circuit);

/// The message with which a text is refused, or "no error".
[[nodiscard]] std::string refusal(std::string_view text, std::string_view file,
                                  const ReadOptions& options = {});

/// The files in and under a folder, sorted.
[[nodiscard]] std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Checks lines "<input bits> <output bits>" on the circuit and on its network; '-' is taken as 0.
void expect_vectors(const Circuit& circuit, const std::filesystem::path& file);

}  // namespace relucc::testing
