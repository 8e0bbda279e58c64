#include "relucc/network/network.hpp"

#include <algorithm>

#include "relucc/core/lists.hpp"

namespace relucc {

std::vector<std::uint32_t> value_layers(const Network& network) {
  const std::size_t inputs = network.input_columns();
  std::vector<std::uint32_t> layers(inputs + network.neuron_count());
  for (std::size_t value = inputs; value < layers.size(); ++value) {
    layers[value] =
        1 + most_of<std::uint32_t>(network.rows.sources(value - inputs),
                                   [&](std::uint32_t source) { return layers[source]; });
  }
  return layers;
}

Counts count(const Network& network) {
  const Rows& rows = network.rows;
  const std::vector<std::uint32_t> layers = value_layers(network);
  Counts counts{network.input_columns(), network.output_columns(), network.neuron_count()};
  counts.depth = layers.empty() ? 0 : std::ranges::max(layers);
  std::vector<std::size_t> widths(counts.depth + 1);
  for (const std::uint32_t layer : std::span(layers).subspan(counts.inputs)) {
    counts.width = std::max(counts.width, ++widths[layer]);
  }
  const auto is_nonzero = [](double value) { return value != 0; };
  counts.nonzeros = static_cast<std::size_t>(std::ranges::count_if(rows.weight, is_nonzero) +
                                             std::ranges::count_if(rows.bias, is_nonzero));
  counts.is_mlp = true;
  for (std::size_t row = 0; row < rows.size() && counts.is_mlp; ++row) {
    const std::size_t before =
        row < counts.neurons ? layers[counts.inputs + row] - 1 : counts.depth;
    counts.is_mlp = std::ranges::all_of(
        rows.sources(row), [&](std::uint32_t source) { return layers[source] == before; });
  }
  return counts;
}

}  // namespace relucc
