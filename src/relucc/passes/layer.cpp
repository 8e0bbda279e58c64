#include "relucc/passes/layer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/carry.hpp"
#include "relucc/passes/schedule.hpp"

namespace relucc {
namespace {

/// The last layer in which each value must be at hand.
std::vector<std::uint32_t> needed_until(const EditableNetwork& network) {
  std::vector<std::uint32_t> until(network.size());
  for (std::uint32_t node = 0; node < network.size(); ++node) {
    until[node] = std::max(until[node], network[node].layer);
    for (const Term& term : network[node].row.terms()) {
      until[term.source] = std::max(until[term.source], network[node].layer - 1);
    }
  }
  return until;
}

/// The shell, with room for every row and copy. Refuses what is too large.
Network reserve_layers(const EditableNetwork& editable, std::span<const std::uint32_t> until) {
  std::size_t copies = 0;
  std::size_t weights = 0;
  for (std::uint32_t node = 0; node < editable.size(); ++node) {
    copies += until[node] - editable[node].layer;
    weights += editable[node].row.terms().size();
  }
  weights += copies;
  Network network = editable.shell();
  const std::size_t rows = editable.size() - editable.inputs() + copies;
  const std::size_t neurons = rows - network.output_columns();
  if (neurons > limits::neurons || weights > limits::weights) {
    throw InputError(fmt::format(
        "the mlp layout would need {} neurons and {} weights, and the limits are {} and {}; use "
        "the dag layout, or --optimize depth",
        neurons, weights, limits::neurons, limits::weights));
  }
  network.rows.start.reserve(rows + 1);
  network.rows.bias.reserve(rows);
  network.rows.source.reserve(weights);
  network.rows.weight.reserve(weights);
  network.claims.reserve(network.certified ? rows : 0);
  network.record.neurons.reserve(editable.has_record() ? neurons : 0);
  return network;
}

void emit_copy(const EditableNetwork& editable, std::uint32_t node, std::uint32_t from,
               Network& network) {
  const Term term{from, 1};
  network.rows.append({&term, 1}, 0);
  if (network.certified) {
    network.claims.push_back(editable.range(node));
  }
  if (editable.has_record()) {
    network.record.neurons.push_back(editable[node].reading);
    network.record.roles.push_back(Role::copy);
  }
}

Network with_copies(const EditableNetwork& editable) {
  const std::vector<std::uint32_t> until = needed_until(editable);
  Network network = reserve_layers(editable, until);
  const std::vector<std::uint32_t> rows = editable.rows_by_layer();

  std::vector<std::uint32_t> place(editable.size());
  std::iota(place.begin(), place.begin() + editable.inputs(), 0);
  std::vector<std::uint32_t> previous(place.begin(), place.begin() + editable.inputs());
  auto next = rows.begin();
  for (std::uint32_t layer = 1; layer <= editable.depth() + 1; ++layer) {
    report_progress("copying values", layer, editable.depth() + 1);
    auto value = static_cast<std::uint32_t>(editable.inputs() + network.rows.size());
    std::vector<std::uint32_t> current;
    for (; next != rows.end() && editable[*next].layer == layer; ++next) {
      editable.emit(*next, place, network);
      current.push_back(*next);
    }
    for (const std::uint32_t node : previous) {
      if (until[node] >= layer) {
        emit_copy(editable, node, place[node], network);
        current.push_back(node);
      }
    }
    for (const std::uint32_t node : current) {
      place[node] = value++;
    }
    previous = std::move(current);
  }
  return network;
}

/// An integer format holds -128, say, but no neuron can: not as x + 128, nor as -x.
[[noreturn]] void refuse_carrying(const Network& layered, NumberFormat format) {
  const auto port = std::ranges::find_if(layered.inputs, [&](const Port& input) {
    return !range_is_exact(mapped(input.type.range(), -1, 0), format);
  });
  const std::vector<NumberFormat> formats = exact_formats(layered);
  throw InputError(fmt::format(
      "the mlp layout cannot carry {} through its layers in {}; use {}the dag layout",
      port == layered.inputs.end()
          ? "every value"
          : fmt::format("the input {} : {}", in_quotes(port->name), to_string(port->type)),
      to_string(format),
      formats.empty() ? "" : fmt::format("--dtype {}, or ", to_string(formats.front()))));
}

}  // namespace

Network to_layers(const Network& network, std::optional<NumberFormat> format) {
  const std::vector<NumberFormat> formats = exact_formats(network);
  const bool promised = format && std::ranges::count(formats, *format) > 0;

  EditableNetwork editable(network);
  schedule(editable);
  if (!formats.empty()) {
    carry_sums(editable, formats);
  }
  carry_signed_inputs(editable, promised ? std::vector{*format} : formats);
  Network layered = with_copies(editable);

  if (promised && !is_exact_in(layered, *format)) {
    refuse_carrying(layered, *format);
  }
  return layered;
}

}  // namespace relucc
