#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/number_format.hpp"

// The parts of an ONNX file that a model of linear layers needs. Everything throws InputError.

namespace relucc::imported::onnx {

using Shape = std::vector<std::int64_t>;

/// The number of elements. It refuses a negative side, and a size past what is read.
[[nodiscard]] std::size_t size_of(const Shape& shape);

/// Values of TensorProto.DataType.
inline constexpr int float_type = 1;
inline constexpr int int64_type = 7;
/// Empty for a type of whole numbers. It refuses any type that is neither.
[[nodiscard]] std::optional<NumberFormat> format_of(std::int64_t type);

struct Constant {
  Shape shape;
  std::int64_t type = 0;
  /// A whole number past 2^53 is rounded. Exporters write one only to mean "to the end".
  std::vector<double> values;
};

struct Node {
  std::string name;
  /// With its domain in front, unless that is the standard one.
  std::string operation;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Each as a tensor. One that holds no numbers has type 0.
  std::map<std::string, Constant, std::less<>> attributes;
};

struct Input {
  std::string name;
  std::int64_t type = 0;
  /// -1 for a side that is left open.
  std::optional<Shape> shape;
};

struct File {
  std::vector<Node> nodes;
  std::map<std::string, Constant, std::less<>> initializers;
  std::vector<Input> inputs;
  std::vector<std::string> outputs;
  /// The metadata "ports" that relucc's own exports have.
  std::string ports;
};

/// External data is read from files in `folder`.
[[nodiscard]] File parse_file(std::string_view bytes, const std::filesystem::path& folder);

}  // namespace relucc::imported::onnx
