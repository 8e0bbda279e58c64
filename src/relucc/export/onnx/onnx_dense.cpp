#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "relucc/core/progress.hpp"
#include "relucc/export/onnx/onnx_forms.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/network/layered.hpp"
#include "relucc/passes/layer.hpp"

namespace relucc {
namespace {

/// Inputs, hidden layers, outputs.
using LayerWidths = std::vector<std::int64_t>;

/// Refuses a model with these widths if it is too large, and otherwise returns its size.
std::size_t checked_dense_bytes(const LayerWidths& widths, std::string_view qualifier) {
  constexpr double names_and_nodes = 200;
  double bytes = 0;
  for (std::size_t layer = 1; layer < widths.size(); ++layer) {
    bytes += names_and_nodes + sizeof(float) * static_cast<double>(widths[layer]) *
                                   static_cast<double>(widths[layer - 1] + 1);
  }
  check_onnx_size(bytes, "dense", qualifier, "; the sparse form grows only with the non-zeros");
  return static_cast<std::size_t>(bytes);
}

/// Widths that layering cannot go below, found without doing it: wherever the neurons are put, a
/// value is at hand from the last layer that can make it for as long as two rows still await it.
LayerWidths least_widths(const Network& network) {
  const std::vector<std::uint32_t> earliest = value_layers(network);
  const std::uint32_t depth = earliest.empty() ? 0 : std::ranges::max(earliest);
  const std::size_t inputs = network.input_columns();
  std::vector<std::uint32_t> latest(earliest.size(), depth);
  std::vector<std::array<std::uint32_t, 2>> last_reads(earliest.size());
  for (std::size_t row = network.rows.size(); row-- > 0;) {
    const bool is_output = inputs + row >= earliest.size();
    for (const std::uint32_t source : network.rows.sources(row)) {
      latest[source] = std::min(latest[source], is_output ? depth : latest[inputs + row] - 1);
      auto& [last, second_last] = last_reads[source];
      second_last = std::max(second_last, is_output ? depth : earliest[inputs + row] - 1);
      if (second_last > last) {
        std::swap(last, second_last);
      }
    }
  }
  LayerWidths widths(depth + 2);
  for (std::size_t value = 0; value < earliest.size(); ++value) {
    const std::uint32_t first = value < inputs ? 0 : latest[value];
    if (last_reads[value][1] >= first) {
      ++widths[first];
      --widths[last_reads[value][1] + 1];
    }
  }
  std::partial_sum(widths.begin(), widths.end(), widths.begin());
  return widths;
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

OnnxGraph gemm_chain(const Network& network) {
  const Layered layered = sort_into_layers(network, Placement::earliest);
  const Rows& rows = layered.rows;
  const std::size_t last = layered.layer_count();
  LayerWidths widths(last + 1);
  std::adjacent_difference(layered.starts.begin(), layered.starts.end(), widths.begin());
  widths[0] = static_cast<std::int64_t>(layered.inputs);

  OnnxGraph graph("relucc");
  graph.reserve(checked_dense_bytes(widths, "about"));
  graph.input("input", OnnxType::float32, {onnx_batch, widths.front()});
  std::string values = "input";
  for (std::size_t layer = 1; layer <= last; ++layer) {
    report_progress("exporting", layer, last);
    const std::size_t first = layered.starts[layer - 1];
    const auto columns = static_cast<std::size_t>(widths[layer - 1]);
    const std::size_t first_source = layered.inputs + first - columns;
    std::vector<float> biases(layered.starts[layer] - first);
    std::vector<float> matrix(biases.size() * columns);
    for (std::size_t place = 0; place < biases.size(); ++place) {
      const auto sources = rows.sources(first + place);
      for (std::size_t entry = 0; entry < sources.size(); ++entry) {
        matrix[place * columns + sources[entry] - first_source] +=
            static_cast<float>(rows.weights(first + place)[entry]);
      }
      biases[place] = static_cast<float>(rows.bias[first + place]);
    }
    const auto weight =
        graph.constant(fmt::format("weight{}", layer), {widths[layer], widths[layer - 1]}, matrix);
    const auto bias = graph.constant(fmt::format("bias{}", layer), {widths[layer]}, biases);
    values = graph.node(layer == last ? "output" : fmt::format("sum{}", layer), "Gemm",
                        {values, weight, bias}, {{"transB", 1}});
    if (layer != last) {
      values = graph.node(fmt::format("layer{}", layer), "Relu", {values});
    }
  }
  graph.output(values, OnnxType::float32, {onnx_batch, widths.back()});
  return graph;
}

}  // namespace

OnnxGraph dense_onnx_graph(const Network& network) {
  require_float32(network);
  if (count(network).is_mlp) {
    return gemm_chain(network);
  }
  checked_dense_bytes(least_widths(network), "at least");
  const Network layered = to_layers(network, NumberFormat::float32);
  if (!count(layered).is_mlp) {
    throw InternalError("layering left a skip connection");
  }
  return gemm_chain(layered);
}

}  // namespace relucc
