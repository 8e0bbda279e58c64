#include "cli/commands/graph_sample.hpp"

#include <fmt/format.h>

#include <cctype>

#include "cli/source.hpp"
#include "relucc/algorithms/graph_input.hpp"
#include "relucc/algorithms/graphs.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/gzip.hpp"
#include "relucc/io/text_bytes.hpp"

namespace relucc::cli {
namespace {

constexpr std::size_t batch_head_size = std::size_t{1} << 21U;

// An edge list may be a CSV file too, but only a batch names the first port. Either of its two
// spellings counts, so that a batch for a network with or without --missing is never read as edges.
bool starts_batch(std::string head) {
  std::erase(head, '\0');  // UTF-16
  const auto is_in_name = [&](std::size_t at) {
    return at < head.size() &&
           (std::isalnum(static_cast<unsigned char>(head[at])) != 0 || head[at] == '_');
  };
  constexpr std::string_view first_pair = "_0_1";
  for (std::size_t at = head.find(first_pair, 1); at != std::string::npos;
       at = head.find(first_pair, at + 1)) {
    if (std::string_view("wWeE").find(head[at - 1]) != std::string_view::npos &&
        (at == 1 || !is_in_name(at - 2)) && !is_in_name(at + first_pair.size())) {
      return true;
    }
  }
  return head.starts_with("\x93NUMPY");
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
                                                     std::optional<InputFile>& input,
                                                     const Network& network,
                                                     InputHandling handling) {
  const std::vector<std::string> values = arguments.texts("VALUES");
  const bool is_bare = values.size() == 1 && values[0].find('=') == std::string::npos;
  if ((!is_bare && !input) || !graph_options(network.inputs, network.outputs)) {
    return std::nullopt;
  }
  if (input && starts_batch(input->peek(batch_head_size))) {
    return std::nullopt;
  }
  const std::string path = input ? input->name() : values[0];
  const std::string bytes = input ? input->read_all() : read_file(path);
  std::string storage;
  const std::string_view text = decode_text(bytes, path, storage);
  if (starts_batch(std::string(text.substr(0, batch_head_size)))) {
    throw InputError({path}, fmt::format("this is a batch, not a graph; {}give it with --input",
                                         is_gzip(bytes) ? "unpack it, and " : ""));
  }
  GraphInput graph = parse_graph_input(network, text, path, handling);
  if (network.outputs.size() > 1) {
    note_vertex_numbers(graph.vertices);
  }
  return std::move(graph.columns);
}

}  // namespace relucc::cli
