#include "relucc/network/imported/onnx.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/io/files.hpp"
#include "relucc/network/file_layout.hpp"
#include "relucc/network/imported/interface.hpp"
#include "relucc/network/imported/onnx_operators.hpp"

namespace relucc::imported {
namespace onnx {
namespace {

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

/// A batch that is left open gets two samples, so that an operator that mixes them shows.
Shape batch_shape(const Input& input) {
  Shape shape = input.shape.value_or(Shape{-1});
  if (shape.size() > 1 && shape[0] <= 0) {
    shape[0] = 2;
  }
  if (std::ranges::any_of(shape, [](std::int64_t side) { return side <= 0; })) {
    throw InputError(fmt::format("the input {} has no fixed size", in_quotes(input.name)));
  }
  return shape;
}

std::size_t samples_in(const Input& input) {
  const Shape shape = batch_shape(input);
  return shape.size() > 1 ? static_cast<std::size_t>(shape[0]) : 1;
}

std::size_t sample_size(const Input& input) {
  return size_of(batch_shape(input)) / samples_in(input);
}

const Tensor& find_tensor(const NamedTensors& tensors, const std::string& name) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) {
    throw InputError(fmt::format("{} is read before anything gives it", in_quotes(name)));
  }
  return found->second;
}

void define_tensor(NamedTensors& tensors, const std::string& name, Tensor tensor) {
  if (!name.empty() && !tensors.emplace(name, std::move(tensor)).second) {
    throw InputError(fmt::format("{} is given twice", in_quotes(name)));
  }
}

void follow_node(ModelBuilder& builder, const Node& node, NamedTensors& tensors) try {
  const auto inputs = list_of(node.inputs, [&](const std::string& name) {
    return name.empty() ? nullptr : &find_tensor(tensors, name);
  });
  std::vector<Tensor> results = run_node(builder, node, inputs);
  for (std::size_t at = 0; at < std::min(results.size(), node.outputs.size()); ++at) {
    define_tensor(tensors, node.outputs[at], std::move(results[at]));
  }
} catch (const InputError& error) {
  throw InputError(fmt::format("the operator {}{}: {}", in_quotes(node.operation),
                               node.name.empty() ? "" : " at node " + in_quotes(node.name),
                               error.what()));
}

Model follow_graph(const File& file) {
  check_operators(file.nodes);
  if (file.inputs.empty() || file.outputs.empty()) {
    throw InputError("the model needs an input and an output");
  }
  const std::size_t samples = samples_in(file.inputs[0]);
  ModelBuilder builder(sum_of<std::size_t>(file.inputs, sample_size));
  NamedTensors tensors;
  const std::vector<Element> columns = builder.inputs();
  auto next = columns.begin();
  for (const Input& input : file.inputs) {
    if (samples_in(input) != samples) {
      throw InputError("the model's inputs differ in their first axis, which is the batch");
    }
    if (const std::optional<NumberFormat> format = format_of(input.type)) {
      builder.compute_in(*format);
    }
    const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(sample_size(input)));
    Tensor tensor{batch_shape(input), input.type, {first, next}};
    tensor.elements.resize(size_of(tensor.shape), ModelBuilder::other_sample);
    define_tensor(tensors, input.name, std::move(tensor));
  }
  for (const auto& [name, constant] : file.initializers) {
    define_tensor(tensors, name, tensor_of(builder, constant));
  }
  for (const Node& node : file.nodes) {
    follow_node(builder, node, tensors);
  }
  std::vector<Element> outputs;
  for (const std::string& name : file.outputs) {
    const std::span<const Element> elements = find_tensor(tensors, name).elements;
    if (elements.empty() || elements.size() % samples != 0) {
      throw InputError(fmt::format("the output {} has no row for each sample", in_quotes(name)));
    }
    const auto sample = elements.first(elements.size() / samples);
    outputs.insert(outputs.end(), sample.begin(), sample.end());
  }
  return std::move(builder).finish(outputs);
}

}  // namespace
}  // namespace onnx

bool is_onnx(std::string_view bytes, const std::filesystem::path& path) {
  // A model begins with its version, which is field 1 and a small number.
  const bool has_version = bytes.size() > 1 && bytes[0] == 8 && bytes[1] > 0 && bytes[1] < 32;
  return !looks_like_tensors(bytes) && (has_version || path.extension() == ".onnx");
}

OnnxModel parse_onnx(std::string_view bytes, const std::filesystem::path& path) try {
  const onnx::File file = onnx::parse_file(bytes, path.parent_path());
  return {onnx::follow_graph(file), file.ports};
} catch (const InputError& error) {
  throw InputError({path.native()}, error.what());
}

Network network_of(const OnnxModel& file) {
  try {
    Network listed = file_layout::with_ports(file.ports);
    if (listed.input_columns() == file.model.inputs &&
        listed.output_columns() == file.model.outputs.size()) {
      return network_of(file.model, std::move(listed.inputs), std::move(listed.outputs));
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the list is only a hint
  }
  return network_of(file.model);
}

}  // namespace relucc::imported
