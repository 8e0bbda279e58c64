// One edge a line: two vertices and a weight. A line with one vertex only says that it exists.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

#include "relucc/core/exact.hpp"
#include "relucc/readers/graph.hpp"
#include "relucc/readers/lines.hpp"

namespace relucc {
namespace {

std::string_view bare_cell(std::string_view cell) {
  cell = trim_blanks(cell);
  const bool is_quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
  return is_quoted ? trim_blanks(cell.substr(1, cell.size() - 2)) : cell;
}

// A semicolon or a tab wins over a comma, which may then be a decimal mark.
Words edge_cells(std::string_view line) {
  line = trim_blanks(line.substr(0, line.find('#')));
  const std::string_view separators = line.find(',') == std::string_view::npos ? ";|" : ";|\t,";
  const auto separator = std::ranges::find_if(
      separators, [&](char c) { return line.find(c) != std::string_view::npos; });
  Words cells;
  if (separator == separators.end()) {
    append_words(line, cells);
  }
  for (std::size_t start = 0; separator != separators.end() && start <= line.size();) {
    const std::size_t end = std::min(line.find(*separator, start), line.size());
    cells.push_back(line.substr(start, end - start));
    start = end + 1;
  }
  std::ranges::transform(cells, cells.begin(), bare_cell);
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

std::optional<double> parse_weight(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return parse_real(text);
}

class EdgeListReader {
 public:
  EdgeListReader(std::string_view text, std::string_view file, std::size_t vertices)
      : lines_(text, file), vertices_(vertices) {}

  GraphFile read() && {
    while (lines_.next()) {
      Words cells = edge_cells(lines_.line());
      if (cells.empty() || cells[0].starts_with('%')) {
        continue;
      }
      const auto is_number = [](std::string_view cell) { return parse_weight(cell).has_value(); };
      if (labels_.empty() && std::ranges::none_of(cells, is_number)) {
        read_heading(cells);
      } else {
        read_edge(cells);
      }
    }
    if (labels_.empty()) {
      throw InputError({lines_.where().file},
                       "found neither a TSPLIB file nor edges, as 'FROM TO WEIGHT'");
    }
    number_vertices();
    return std::move(graph_);
  }

 private:
  // A title, or a header that may name the columns in another order.
  void read_heading(const Words& cells) {
    static constexpr std::array<std::string_view, 3> names{"source from src tail u",
                                                           "target to dst head v destination",
                                                           "weight w cost length distance"};
    std::array<std::size_t, 3> found{};
    for (std::size_t role = 0; role < names.size(); ++role) {
      const Words spellings = first_words(names.at(role));
      found.at(role) = static_cast<std::size_t>(
          std::ranges::find_first_of(cells, spellings, same_letters) - cells.begin());
    }
    if (std::ranges::max(found) < cells.size()) {
      columns_ = found;
      width_ = cells.size();
    }
  }

  std::size_t vertex(std::string_view label) {
    const auto [entry, is_new] = numbers_.try_emplace(label, labels_.size());
    if (label.empty() || (is_new && labels_.size() == vertices_)) {
      lines_.fail(fmt::format("there is no room for a vertex {}: the network is for {} vertices",
                              in_quotes(label), vertices_));
    }
    if (is_new) {
      labels_.push_back(label);
    }
    return entry->second;
  }

  void read_edge(Words& cells) {
    if (cells.size() == 1) {
      vertex(cells[0]);
      return;
    }
    // NetworkX writes the weight as {'weight': 3}.
    if (cells.size() == 4 && cells[2] == "{'weight':" && cells[3].ends_with('}')) {
      cells = {cells[0], cells[1], cells[3].substr(0, cells[3].size() - 1)};
    }
    if (cells.size() > width_ || cells.size() <= std::ranges::max(columns_)) {
      lines_.fail(fmt::format("expected an edge, as 'FROM TO WEIGHT', but found {}",
                              in_quotes(trim_blanks(lines_.line()))));
    }
    const double weight = read_weight(cells[columns_[2]]);
    const std::size_t from = vertex(cells[columns_[0]]);
    graph_.edges.push_back({from, vertex(cells[columns_[1]]), weight, lines_.where().line});
  }

  [[nodiscard]] double read_weight(std::string_view cell) const {
    const std::optional<double> weight = parse_weight(cell);
    if (!weight) {
      lines_.fail(fmt::format("expected a weight, but found {}", in_quotes(cell)));
    }
    if (const std::size_t comma = cell.find(',');
        comma != std::string_view::npos && comma + 4 == cell.size() && !cell.starts_with('0')) {
      lines_.fail(
          fmt::format("the comma in {} may mark decimals or thousands; write a point, or "
                      "no mark",
                      in_quotes(cell)));
    }
    return *weight;
  }

  // Whether numbers count from 0 or from 1. Empty where they do neither.
  [[nodiscard]] std::optional<std::uint64_t> first_number(std::uint64_t least,
                                                          std::uint64_t most) const {
    if (most > vertices_ || (least == 0 && most == vertices_)) {
      return std::nullopt;
    }
    if (least != 0 && most != vertices_) {
      throw InputError({lines_.where().file},
                       fmt::format("neither vertex 0 nor vertex {0} appears, so the numbers may "
                                   "count from 0 or from 1; add a line with just 0, or just {0}",
                                   vertices_));
    }
    return least == 0 ? 0 : 1;
  }

  // Names keep the order in which they first appear, and numbers ascend.
  void number_vertices() {
    std::vector<std::uint64_t> places;
    for (const std::string_view label : labels_) {
      if (const std::optional<std::uint64_t> number = parse_whole(label)) {
        places.push_back(*number);
      }
    }
    if (places.size() < labels_.size()) {
      graph_.vertices.assign(labels_.begin(), labels_.end());
      graph_.vertices.resize(vertices_, "(unused)");
      return;
    }
    std::vector<std::uint64_t> order = places;
    std::ranges::sort(order);
    if (const std::optional<std::uint64_t> first = first_number(order.front(), order.back())) {
      order.resize(vertices_);
      std::iota(order.begin(), order.end(), *first);
    } else if (order.size() < vertices_) {
      throw InputError({lines_.where().file},
                       fmt::format("the vertices run from {} to {}, but the network is for {}",
                                   order.front(), order.back(), vertices_));
    }
    const auto place_of = [&](std::size_t vertex) {
      return static_cast<std::size_t>(std::ranges::lower_bound(order, places[vertex]) -
                                      order.begin());
    };
    for (GraphFile::Edge& edge : graph_.edges) {
      edge = {place_of(edge.from), place_of(edge.to), edge.weight, edge.line};
    }
    for (const std::uint64_t number : order) {
      graph_.vertices.push_back(std::to_string(number));
    }
  }

  Lines lines_;
  std::size_t vertices_;
  std::array<std::size_t, 3> columns_{0, 1, 2};
  std::size_t width_ = 3;
  std::vector<std::string_view> labels_;
  std::map<std::string_view, std::size_t> numbers_;
  GraphFile graph_;
};

}  // namespace

std::optional<double> parse_real(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

GraphFile read_edge_list(std::string_view text, std::string_view file, std::size_t vertices) {
  return EdgeListReader(text, file, vertices).read();
}

}  // namespace relucc
