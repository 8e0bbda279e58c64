#include "cli/graph_sample.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/source.hpp"
#include "relucc/algorithms/graphs.hpp"
#include "relucc/core/files.hpp"
#include "relucc/core/input_file.hpp"
#include "relucc/driver/graph_input.hpp"

namespace relucc::cli {
namespace {

// An edge list may be a CSV file too, but only a batch names the ports. A pipe cannot be looked
// into twice, and counts as a batch.
bool holds_batch(const std::string& path, const Port& first_port) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    return true;
  }
  std::string head = InputFile(path).peek(std::size_t{1} << 21U);
  std::erase(head, '\0');  // UTF-16
  const auto same_letter = [](char a, char b) { return a == b || a - 'A' == b - 'a'; };
  return head.starts_with("\x93NUMPY") ||
         !std::ranges::search(head, first_port.name, same_letter).empty();
}

void note_vertex_numbers(const std::vector<std::string>& vertices) {
  std::string legend;
  bool is_renumbered = false;
  for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
    is_renumbered = is_renumbered || vertices[vertex] != std::to_string(vertex);
    legend +=
        fmt::format("{} {} is {}", vertex == 0 ? "" : ",", vertex, in_quotes(vertices[vertex]));
  }
  if (is_renumbered) {
    note("note: in the outputs' names, vertex" + legend);
  }
}

}  // namespace

std::optional<std::vector<double>> read_graph_sample(const Arguments& arguments,
                                                     const Network& network) {
  const std::vector<std::string> values = arguments.texts("VALUES");
  const bool is_bare = values.size() == 1 && values[0].find('=') == std::string::npos;
  if ((!is_bare && !arguments.has("--input")) || !graph_options(network.inputs, network.outputs)) {
    return std::nullopt;
  }
  const std::string path = is_bare ? values[0] : arguments.text("--input");
  if (!is_bare && holds_batch(path, network.inputs[0])) {
    return std::nullopt;
  }
  GraphInput graph = parse_graph_input(network, read_file(path), path);
  if (network.outputs.size() > 1) {
    note_vertex_numbers(graph.vertices);
  }
  return std::move(graph.columns);
}

}  // namespace relucc::cli
