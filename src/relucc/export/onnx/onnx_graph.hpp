#pragma once

#include <protozero/pbf_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "relucc/core/port.hpp"

// The few messages of onnx.proto that the exports need, written straight to protobuf's wire format.

namespace relucc {

/// Protobuf's limit on a message.
inline constexpr double most_onnx_bytes = 0x1p31 - 1;

/// Throws InputError, adding the advice, if a model of this size would pass the limit. The
/// qualifier is "about" or "at least".
void check_onnx_size(double bytes, std::string_view form, std::string_view qualifier,
                     std::string_view advice = "");

/// TensorProto.DataType.
enum class OnnxType : std::uint8_t {
  float32 = 1,
  int8 = 3,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float64 = 11
};

/// Stands for the batch dimension in a shape.
inline constexpr std::int64_t onnx_batch = -1;
/// Stands for any other dimension whose size is left open.
inline constexpr std::int64_t onnx_open = -2;
/// Stands for the dimension of a cell's steps.
inline constexpr std::int64_t onnx_steps = -3;

using OnnxShape = std::vector<std::int64_t>;

/// Builds a GraphProto. Each call appends to it, so nodes must come in the order of their use.
class OnnxGraph {
 public:
  struct Attribute {
    std::string_view name;
    std::variant<std::int64_t, const OnnxGraph*, std::string_view, std::vector<std::int64_t>> value;
  };

  explicit OnnxGraph(std::string_view name);

  void input(std::string_view name, OnnxType type, const OnnxShape& shape);
  void output(std::string_view name, OnnxType type, const OnnxShape& shape);
  /// An initializer, as raw_data. Returns its name, as `node` does that of its one output.
  template <typename Value>
  std::string constant(std::string name, const OnnxShape& shape, const std::vector<Value>& values);
  std::string node(std::string output, std::string_view operation,
                   std::initializer_list<std::string_view> inputs,
                   std::initializer_list<Attribute> attributes = {});
  void node_of_many(std::initializer_list<std::string_view> outputs, std::string_view operation,
                    std::initializer_list<std::string_view> inputs,
                    std::initializer_list<Attribute> attributes = {});
  /// The nodes and constants of another graph, whose "input" and "output" get the prefix.
  void include(const OnnxGraph& other, std::string_view prefix);
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }

  /// The ModelProto around the graph, with the ports as JSON under the metadata key "ports".
  [[nodiscard]] std::string model(int ir_version, int opset, std::string_view ports) &&;

 private:
  void value_info(protozero::pbf_tag_type field, std::string_view name, OnnxType type,
                  const OnnxShape& shape);

  std::string bytes_;
};

}  // namespace relucc
