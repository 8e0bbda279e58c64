// One edge a line: two vertices and a weight. A line with one vertex only says that it exists.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "relucc/algorithms/graphs/graph.hpp"
#include "relucc/core/range.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/csv.hpp"
#include "relucc/io/lines.hpp"

namespace relucc {
namespace {

using EdgeCells = std::vector<std::string>;

// A comment's # starts a word, and is outside quotes.
std::string_view before_comment(std::string_view line) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    is_quoted = is_quoted != (line[at] == '"');
    if (line[at] == '#' && !is_quoted && (at == 0 || is_blank(line[at - 1]))) {
      return line.substr(0, at);
    }
  }
  return line;
}

// A comma is tried last, since a row with another separator may have it as its decimal mark.
EdgeCells edge_cells(const Lines& lines) {
  std::string line(trim_blanks(before_comment(lines.line())));
  EdgeCells cells;
  if (line.starts_with('%')) {
    return cells;
  }
  for (const char separator : std::string_view(";|\t,")) {
    if (split_cells(line, separator, cells) && cells.size() >= 3 &&
        (separator != '\t' || std::ranges::count(std::span(cells).first(3), "") == 0)) {
      return cells;
    }
  }
  // What is left is separated by blanks, or has too few cells for an edge.
  std::ranges::replace(line, '\t', ' ');
  const std::size_t mark =
      line.find(' ') == std::string::npos ? line.find_first_of(";|,") : std::string::npos;
  if (!split_cells(line, mark == std::string::npos ? ' ' : line[mark], cells)) {
    lines.fail("a quote opens here and is not closed on this line");
  }
  std::erase(cells, "");
  return cells;
}

std::optional<double> parse_weight(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return parse_real(text);
}

// NumPy writes vertex 1 as 1.000000000000000000e+00.
std::optional<std::uint64_t> vertex_number(std::string_view label) {
  const std::optional<double> real = parse_real(label);
  if (const std::optional<std::uint64_t> whole = parse_whole(label); whole || !real) {
    return whole;
  }
  return Range{0, power_of_two(53), 0}.contains(*real)
             ? std::optional(static_cast<std::uint64_t>(*real))
             : std::nullopt;
}

class EdgeListReader {
 public:
  EdgeListReader(std::string_view text, std::string_view file, std::size_t vertices)
      : lines_(text, file), vertices_(vertices) {}

  GraphFile read() && {
    skip_heading();
    while (lines_.next()) {
      EdgeCells cells = edge_cells(lines_);
      if (cells.size() == 1) {
        read_lone_vertex(cells[0]);
      } else if (!cells.empty()) {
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
  // Lines of words are a title only above a header, or above numbered vertices. Otherwise one
  // could be an edge between names whose weight is mistyped.
  void skip_heading() {
    for (Lines ahead = lines_, before = lines_; ahead.next(); before = ahead) {
      const EdgeCells cells = edge_cells(ahead);
      if (std::ranges::any_of(cells,
                              [](const auto& cell) { return parse_weight(cell).has_value(); })) {
        lines_ = vertex_number(cells[0]) ? before : lines_;
        return;
      }
      if (read_header(cells, ahead)) {
        lines_ = ahead;
        has_header_ = true;
        return;
      }
    }
  }

  // A header names both ends. The weight is the column so named, or the only other one.
  bool read_header(const EdgeCells& cells, const Lines& line) {
    const auto column = [&](std::string_view spellings) {
      return static_cast<std::size_t>(
          std::ranges::find_first_of(cells, first_words(spellings), same_letters) - cells.begin());
    };
    const std::size_t from = column("source from src tail origin start u node1");
    const std::size_t to = column("target to dst head destination end v node2");
    const std::size_t named_weight = column("weight w cost length distance");
    const std::size_t weight = cells.size() == 3 ? 3 - from - to : named_weight;
    if (std::max({from, to, weight}) >= cells.size()) {
      // Skipping this as a title would read the columns in an order that it contradicts.
      if (cells.size() == 3 && (named_weight < 2 || from == 1 || from == 2 || to == 0 || to == 2)) {
        line.fail(
            fmt::format("the order of the columns in {} is unclear; name them source, target and "
                        "weight, or start a title with #",
                        in_quotes(trim_blanks(line.line()))));
      }
      return false;
    }
    columns_ = {from, to, weight};
    width_ = cells.size();
    return true;
  }

  std::size_t vertex(const std::string& cell) {
    if (cell.empty()) {
      lines_.fail("a vertex's cell is empty");
    }
    const std::optional<std::uint64_t> number = vertex_number(cell);
    const auto [entry, is_new] =
        numbers_.try_emplace(number ? std::to_string(*number) : cell, labels_.size());
    if (is_new && labels_.size() == vertices_) {
      lines_.fail(fmt::format("there is no room for a vertex {}: the network is for {} vertices",
                              in_quotes(cell), vertices_));
    }
    if (is_new) {
      labels_.push_back(entry->first);
      has_names_ = has_names_ || !number;
    }
    return entry->second;
  }

  [[noreturn]] void refuse_line() const {
    const bool may_be_heading = labels_.empty() && !has_header_;
    lines_.fail(fmt::format(
        "expected an edge, as 'FROM TO WEIGHT', but found {}{}",
        in_quotes(trim_blanks(lines_.line())),
        may_be_heading ? "; a title starts with #, and a header names source, target and weight"
                       : ""));
  }

  // A stray word would turn a list of numbers into one of names, with another order.
  void read_lone_vertex(const std::string& cell) {
    if (!labels_.empty() && !has_names_ && !vertex_number(cell)) {
      refuse_line();
    }
    vertex(cell);
  }

  void read_edge(EdgeCells& cells) {
    // NetworkX writes the weight as {'weight': 3}.
    if (cells.size() == 4 && cells[2] == "{'weight':" && cells[3].ends_with('}')) {
      cells = {cells[0], cells[1], cells[3].substr(0, cells[3].size() - 1)};
    }
    if (cells.size() > width_ || cells.size() <= std::ranges::max(columns_) ||
        (labels_.empty() && !has_header_ && !vertex_number(cells[0]) &&
         !parse_weight(cells[columns_[2]]))) {
      refuse_line();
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
    if (has_names_) {
      graph_.vertices = labels_;
      graph_.vertices.resize(vertices_, "(unused)");
      return;
    }
    std::vector<std::uint64_t> places(labels_.size());
    std::ranges::transform(labels_, places.begin(),
                           [](const std::string& label) { return parse_whole(label).value_or(0); });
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
  std::vector<std::string> labels_;
  std::map<std::string, std::size_t> numbers_;
  bool has_header_ = false;
  bool has_names_ = false;
  GraphFile graph_;
};

}  // namespace

GraphFile read_edge_list(std::string_view text, std::string_view file, std::size_t vertices) {
  return EdgeListReader(text, file, vertices).read();
}

}  // namespace relucc
