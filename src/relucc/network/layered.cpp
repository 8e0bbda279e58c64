#include "relucc/network/layered.hpp"

#include <algorithm>
#include <numeric>

namespace relucc {
namespace {

/// For each row, how many layers follow its own; Layered::dropped for one that is left out.
std::vector<std::uint32_t> row_heights(const Network& network, Placement placement) {
  const std::size_t inputs = network.input_columns();
  std::vector<std::uint32_t> heights(network.neuron_count(), Layered::dropped);
  if (placement == Placement::earliest) {
    const std::vector<std::uint32_t> layers = value_layers(network);
    const std::uint32_t depth = layers.empty() ? 0 : std::ranges::max(layers);
    std::ranges::transform(std::span(layers).subspan(inputs), heights.begin(),
                           [&](std::uint32_t layer) { return depth + 1 - layer; });
  }
  heights.resize(network.rows.size(), 0);
  for (std::size_t row = heights.size(); placement == Placement::latest && row-- > 0;) {
    for (const std::uint32_t source : network.rows.sources(row)) {
      if (source >= inputs && heights[row] != Layered::dropped) {
        std::uint32_t& height = heights[source - inputs];
        height = std::max(height == Layered::dropped ? 0 : height, heights[row] + 1);
      }
    }
  }
  return heights;
}

}  // namespace

Layered sort_into_layers(const Network& network, Placement placement) {
  const Rows& rows = network.rows;
  const std::vector<std::uint32_t> heights = row_heights(network, placement);
  std::vector<std::uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::uint32_t row) { return heights[row] == Layered::dropped; });
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t row) { return heights[row]; });

  Layered layered{.inputs = network.input_columns()};
  layered.positions.resize(layered.inputs);
  std::iota(layered.positions.begin(), layered.positions.end(), 0);
  layered.positions.resize(layered.inputs + rows.size(), Layered::dropped);
  layered.starts.resize(order.empty() ? 2 : std::size_t{2} + heights[order[0]]);
  std::vector<Term> terms;
  for (const std::uint32_t row : order) {
    terms.resize(rows.sources(row).size());
    for (std::size_t entry = 0; entry < terms.size(); ++entry) {
      terms[entry] = {layered.positions[rows.sources(row)[entry]], rows.weights(row)[entry]};
    }
    layered.positions[layered.inputs + row] =
        static_cast<std::uint32_t>(layered.inputs + layered.rows.size());
    layered.rows.append(terms, rows.bias[row]);
    ++layered.starts[layered.layer_count() - heights[row]];
  }
  std::partial_sum(layered.starts.begin(), layered.starts.end(), layered.starts.begin());
  return layered;
}

}  // namespace relucc
