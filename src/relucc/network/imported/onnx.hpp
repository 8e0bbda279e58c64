#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "relucc/network/imported/model.hpp"

namespace relucc::imported {

/// Whether a file that starts with these bytes is meant as ONNX, and not as a network file.
[[nodiscard]] bool is_onnx(std::string_view bytes, const std::filesystem::path& path);

struct OnnxModel {
  Model model;
  /// The JSON in which relucc's own exports list their ports; otherwise empty.
  std::string ports;
};

/// Reads a graph of linear layers, ReLUs and skip connections. Several inputs, or outputs, stand
/// side by side, and the first axis of any with two or more is the batch. `path` names the file in
/// an InputError, and external data lies beside it.
[[nodiscard]] OnnxModel parse_onnx(std::string_view bytes, const std::filesystem::path& path);

/// With the ports that it lists, if it does.
[[nodiscard]] Network network_of(const OnnxModel& file);

}  // namespace relucc::imported
