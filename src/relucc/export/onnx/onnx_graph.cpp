#include "relucc/export/onnx/onnx_graph.hpp"

#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>

#include <bit>
#include <type_traits>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/io/files.hpp"

namespace relucc {
namespace {

static_assert(std::endian::native == std::endian::little, "raw_data is little-endian");

// Field numbers, from onnx.proto.
namespace model_proto {
constexpr unsigned ir_version = 1, producer_name = 2, graph = 7, opset_import = 8, metadata = 14;
constexpr unsigned opset_domain = 1, opset_version = 2, metadata_key = 1, metadata_value = 2;
}  // namespace model_proto
namespace graph_proto {
constexpr unsigned node = 1, name = 2, initializer = 5, input = 11, output = 12;
}
namespace node_proto {
constexpr unsigned input = 1, output = 2, name = 3, op_type = 4, attribute = 5;
}
namespace attribute_proto {
constexpr unsigned name = 1, integer = 3, text = 4, graph = 6, integers = 8, type = 20;
constexpr int integer_type = 2, text_type = 3, graph_type = 5, integers_type = 7;
}  // namespace attribute_proto
namespace tensor_proto {
constexpr unsigned dims = 1, data_type = 2, name = 8, raw_data = 9;
}
namespace value_proto {
constexpr unsigned name = 1, type = 2, tensor_type = 1, elem_type = 1, shape = 2;
constexpr unsigned dim = 1, dim_value = 1, dim_param = 2;
}  // namespace value_proto

void add_text(protozero::pbf_writer& message, unsigned field, std::string_view text) {
  message.add_bytes(field, text.empty() ? "" : text.data(), text.size());
}

template <typename Value>
constexpr OnnxType onnx_type_of() {
  if constexpr (sizeof(Value) < 4) {
    return sizeof(Value) == 1 ? OnnxType::int8 : OnnxType::int16;
  } else if constexpr (std::is_integral_v<Value>) {
    return sizeof(Value) == 4 ? OnnxType::int32 : OnnxType::int64;
  } else {
    return sizeof(Value) == 4 ? OnnxType::float32 : OnnxType::float64;
  }
}

}  // namespace

void check_onnx_size(double bytes, std::string_view form, std::string_view qualifier,
                     std::string_view advice) {
  if (bytes > most_onnx_bytes) {
    throw InputError(
        fmt::format("the {} ONNX model would take {} {:.1f} GB, past protobuf's limit of 2 GB{}",
                    form, qualifier, bytes / 0x1p30, advice));
  }
}

OnnxGraph::OnnxGraph(std::string_view name) {
  protozero::pbf_writer graph(bytes_);
  add_text(graph, graph_proto::name, name);
}

void OnnxGraph::value_info(protozero::pbf_tag_type field, std::string_view name, OnnxType type,
                           const OnnxShape& shape) {
  // Protozero drops a nested message that is empty, but an empty shape is what marks a scalar.
  std::string dimensions;
  protozero::pbf_writer shape_message(dimensions);
  for (const std::int64_t size : shape) {
    if (size == onnx_open) {
      add_text(shape_message, value_proto::dim, "");
      continue;
    }
    protozero::pbf_writer dimension(shape_message, value_proto::dim);
    if (size == onnx_batch || size == onnx_steps) {
      add_text(dimension, value_proto::dim_param, size == onnx_batch ? "batch" : "steps");
    } else {
      dimension.add_int64(value_proto::dim_value, size);
    }
  }
  protozero::pbf_writer graph(bytes_);
  protozero::pbf_writer value(graph, field);
  add_text(value, value_proto::name, name);
  protozero::pbf_writer type_message(value, value_proto::type);
  protozero::pbf_writer tensor(type_message, value_proto::tensor_type);
  tensor.add_int32(value_proto::elem_type, static_cast<int>(type));
  tensor.add_message(value_proto::shape, dimensions);
}

void OnnxGraph::input(std::string_view name, OnnxType type, const OnnxShape& shape) {
  value_info(graph_proto::input, name, type, shape);
}

void OnnxGraph::output(std::string_view name, OnnxType type, const OnnxShape& shape) {
  value_info(graph_proto::output, name, type, shape);
}

template <typename Value>
std::string OnnxGraph::constant(std::string name, const OnnxShape& shape,
                                const std::vector<Value>& values) {
  protozero::pbf_writer graph(bytes_);
  protozero::pbf_writer tensor(graph, graph_proto::initializer);
  for (const std::int64_t size : shape) {
    tensor.add_int64(tensor_proto::dims, size);
  }
  tensor.add_int32(tensor_proto::data_type, static_cast<int>(onnx_type_of<Value>()));
  add_text(tensor, tensor_proto::name, name);
  add_text(tensor, tensor_proto::raw_data, bytes_of(std::span(values)));
  return name;
}

template std::string OnnxGraph::constant(std::string, const OnnxShape&, const std::vector<float>&);
template std::string OnnxGraph::constant(std::string, const OnnxShape&, const std::vector<double>&);
template std::string OnnxGraph::constant(std::string, const OnnxShape&,
                                         const std::vector<std::int8_t>&);
template std::string OnnxGraph::constant(std::string, const OnnxShape&,
                                         const std::vector<std::int16_t>&);
template std::string OnnxGraph::constant(std::string, const OnnxShape&,
                                         const std::vector<std::int32_t>&);
template std::string OnnxGraph::constant(std::string, const OnnxShape&,
                                         const std::vector<std::int64_t>&);

std::string OnnxGraph::node(std::string output, std::string_view operation,
                            std::initializer_list<std::string_view> inputs,
                            std::initializer_list<Attribute> attributes) {
  node_of_many({output}, operation, inputs, attributes);
  return output;
}

void OnnxGraph::node_of_many(std::initializer_list<std::string_view> outputs,
                             std::string_view operation,
                             std::initializer_list<std::string_view> inputs,
                             std::initializer_list<Attribute> attributes) {
  protozero::pbf_writer graph(bytes_);
  protozero::pbf_writer node(graph, graph_proto::node);
  for (const std::string_view input : inputs) {
    add_text(node, node_proto::input, input);
  }
  for (const std::string_view output : outputs) {
    add_text(node, node_proto::output, output);
  }
  add_text(node, node_proto::name, *outputs.begin());
  add_text(node, node_proto::op_type, operation);
  for (const auto& [name, value] : attributes) {
    protozero::pbf_writer attribute(node, node_proto::attribute);
    add_text(attribute, attribute_proto::name, name);
    if (const auto* const integer = std::get_if<std::int64_t>(&value)) {
      attribute.add_int64(attribute_proto::integer, *integer);
      attribute.add_int32(attribute_proto::type, attribute_proto::integer_type);
    } else if (const auto* const text = std::get_if<std::string_view>(&value)) {
      add_text(attribute, attribute_proto::text, *text);
      attribute.add_int32(attribute_proto::type, attribute_proto::text_type);
    } else if (const auto* const integers = std::get_if<std::vector<std::int64_t>>(&value)) {
      for (const std::int64_t each : *integers) {
        attribute.add_int64(attribute_proto::integers, each);
      }
      attribute.add_int32(attribute_proto::type, attribute_proto::integers_type);
    } else {
      attribute.add_message(attribute_proto::graph, std::get<const OnnxGraph*>(value)->bytes_);
      attribute.add_int32(attribute_proto::type, attribute_proto::graph_type);
    }
  }
}

void OnnxGraph::include(const OnnxGraph& other, std::string_view prefix) {
  protozero::pbf_writer graph(bytes_);
  for (protozero::pbf_reader parts(other.bytes_); parts.next();) {
    const protozero::pbf_tag_type part = parts.tag();
    const protozero::data_view bytes = parts.get_view();
    if (part == graph_proto::initializer) {
      graph.add_message(part, bytes);
    } else if (part == graph_proto::node) {
      protozero::pbf_writer node(graph, part);
      // Every field of a node is text or a message.
      for (protozero::pbf_reader fields(bytes); fields.next();) {
        const protozero::pbf_tag_type field = fields.tag();
        const std::string text = fields.get_string();
        add_text(node, field,
                 text == "input" || text == "output" ? std::string(prefix) + text : text);
      }
    }
  }
}

std::string OnnxGraph::model(int ir_version, int opset, std::string_view ports) && {
  constexpr std::size_t other_bytes = 64;
  check_onnx_size(static_cast<double>(bytes_.size() + ports.size() + other_bytes), "whole",
                  "about");
  std::string bytes;
  bytes.reserve(bytes_.size() + ports.size() + other_bytes);
  protozero::pbf_writer model(bytes);
  model.add_int64(model_proto::ir_version, ir_version);
  add_text(model, model_proto::producer_name, "relucc");
  model.add_message(model_proto::graph, std::exchange(bytes_, {}));
  {
    protozero::pbf_writer import(model, model_proto::opset_import);
    add_text(import, model_proto::opset_domain, "");
    import.add_int64(model_proto::opset_version, opset);
  }
  {
    protozero::pbf_writer entry(model, model_proto::metadata);
    add_text(entry, model_proto::metadata_key, "ports");
    add_text(entry, model_proto::metadata_value, ports);
  }
  return bytes;
}

}  // namespace relucc
