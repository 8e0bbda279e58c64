#include <fmt/format.h>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/export/forms/convolution.hpp"
#include "relucc/export/forms/dense.hpp"
#include "relucc/export/forms/encoding.hpp"
#include "relucc/export/forms/perceptron.hpp"
#include "relucc/export/onnx/onnx_forms.hpp"
#include "relucc/network/certificate.hpp"

namespace relucc {
namespace {

/// Refuses a model with these widths if it is too large, and otherwise returns its size.
std::size_t checked_dense_bytes(const LayerWidths& widths, std::string_view qualifier) {
  constexpr double names_and_nodes = 200;
  const double bytes =
      dense_bytes(widths) + names_and_nodes * static_cast<double>(widths.size() - 1);
  check_onnx_size(bytes, "dense", qualifier, "; the sparse form grows only with the non-zeros");
  return static_cast<std::size_t>(bytes);
}

void require_float32(const Network& network) {
  if (!network.certified) {
    throw InputError(
        "the dense form is float32, and an uncertified network may not be exact in that; the "
        "sparse form uses float64");
  }
  if (!is_exact_in(network, NumberFormat::float32)) {
    throw InputError(
        "the dense form is float32, in which this network is not exact; compile it with --dtype "
        "float32, or use the sparse form, which has float64");
  }
}

/// The two sizes, and then `side` for each dimension of the form's grid.
OnnxShape with_grid(std::int64_t first, std::int64_t second, const DenseForm& form,
                    std::int64_t side) {
  OnnxShape shape{first, second};
  shape.resize(2 + form.kernel.size(), side);
  return shape;
}

/// The convolution that reads the input, with the form's kernel and padding.
std::string add_first_convolution(OnnxGraph& graph, std::string name, const DenseForm& form,
                                  const std::string& weight, const std::string& bias) {
  const auto margins = [&](OnnxShape before) {
    for (const std::size_t side : form.kernel) {
      before.push_back(static_cast<std::int64_t>(form.padding == Padding::valid ? 0 : side / 2));
    }
    return list_of(2 * before.size(), [&](std::size_t end) { return before[end % before.size()]; });
  };
  if (form.padding != Padding::circular) {
    return graph.node(std::move(name), "Conv", {"input", weight, bias}, {{"pads", margins({})}});
  }
  const OnnxShape pads = margins({0, 0});
  const std::string padded =
      graph.node("padded", "Pad", {"input", graph.constant("pads", {std::ssize(pads)}, pads)},
                 {{"mode", std::string_view("wrap")}});
  return graph.node(std::move(name), "Conv", {padded, weight, bias});
}

std::string add_activation(OnnxGraph& graph, std::size_t layer, Activation activation,
                           const std::string& sums) {
  std::string name = fmt::format("layer{}", layer);
  if (activation == Activation::silu) {
    const std::string gate = graph.node(fmt::format("gate{}", layer), "Sigmoid", {sums});
    return graph.node(std::move(name), "Mul", {sums, gate});
  }
  return graph.node(std::move(name), activation == Activation::gelu ? "Gelu" : "Relu", {sums});
}

OnnxGraph layer_chain(const Network& perceptron, const DenseForm& form) {
  Layered layered = sort_into_layers(perceptron, Placement::earliest);
  const std::size_t last = layered.layer_count();
  LayerWidths widths = layer_widths(layered);
  OnnxGraph graph("relucc");
  graph.reserve(checked_dense_bytes(widths, "about"));
  if (!form.kernel.empty()) {
    const std::size_t channels = checked_channels(perceptron, form);
    put_channels_first(layered, channels);
    widths[0] = static_cast<std::int64_t>(channels);
  }

  graph.input("input", OnnxType::float32, with_grid(onnx_batch, widths.front(), form, onnx_open));
  std::string values = "input";
  for (std::size_t layer = 1; layer <= last; ++layer) {
    report_progress("exporting", layer, last);
    const DenseLayer dense = dense_layer(layered, layer);
    OnnxShape shape = with_grid(widths[layer], widths[layer - 1], form, 1);
    for (std::size_t side = 0; layer == 1 && side < form.kernel.size(); ++side) {
      shape[2 + side] = static_cast<std::int64_t>(form.kernel[side]);
    }
    const auto weight = graph.constant(fmt::format("weight{}", layer), shape, dense.weights);
    const auto bias = graph.constant(fmt::format("bias{}", layer), {widths[layer]}, dense.biases);
    const std::string name = layer == last ? "output" : fmt::format("sum{}", layer);
    if (form.kernel.empty()) {
      values = graph.node(name, "Gemm", {values, weight, bias}, {{"transB", 1}});
    } else {
      values = layer == 1 ? add_first_convolution(graph, name, form, weight, bias)
                          : graph.node(name, "Conv", {values, weight, bias});
    }
    if (layer != last) {
      values = add_activation(graph, layer, form.activation, values);
    }
  }
  graph.output(values, OnnxType::float32, with_grid(onnx_batch, widths.back(), form, onnx_open));
  return graph;
}

}  // namespace

OnnxGraph dense_onnx_graph(const Network& network) {
  require_float32(network);
  if (count(network).is_mlp) {
    return layer_chain(network, {});
  }
  checked_dense_bytes(least_widths(network), "at least");
  return layer_chain(as_perceptron(network, NumberFormat::float32), {});
}

OnnxGraph perceptron_onnx_graph(const Network& perceptron) { return layer_chain(perceptron, {}); }

OnnxGraph form_onnx_graph(const Network& network, const DenseForm& form) {
  check_form(network, form, NumberFormat::float32);
  checked_dense_bytes(least_widths(network), "at least");
  Network perceptron = perceptron_for(network, form, NumberFormat::float32);
  if (form.one_hot) {
    perceptron = with_one_hot_inputs(perceptron);
  }
  return layer_chain(perceptron, form);
}

}  // namespace relucc
