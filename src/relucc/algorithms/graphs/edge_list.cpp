// One edge a line: two vertices and a weight. A line with one vertex only says that it exists.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>

#include "relucc/algorithms/graphs/graph.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/range.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/csv.hpp"
#include "relucc/io/lines.hpp"
#include "relucc/io/table_numbers.hpp"

namespace relucc {
namespace {

using EdgeCells = std::vector<std::string>;

struct EdgeRow {
  EdgeCells cells;
  char separator = ' ';
};

/// Which cells of a row hold the two ends, and the weight.
using EdgeColumns = std::array<std::size_t, 3>;

constexpr std::array<std::string_view, 3> column_names{
    "source from src tail origin start u node1 von quelle van desde origen origem origine",
    "target to dst head destination end v node2 nach ziel naar hasta destino vers",
    "weight w cost length distance gewicht kosten entfernung poids peso distancia"};

bool starts_with_sheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

// A comment's # starts a word, is outside quotes, and is not that of a spreadsheet's error.
std::string_view before_comment(std::string_view line) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    is_quoted = is_quoted != (line[at] == '"');
    if (line[at] == '#' && !is_quoted && (at == 0 || is_blank(line[at - 1])) &&
        !starts_with_sheet_error(line.substr(at))) {
      return line.substr(0, at);
    }
  }
  return line;
}

// A comma is tried last, since a row with another separator may have it as its decimal mark.
EdgeRow split_edge_row(std::string_view text, const Lines& lines) {
  std::string line(trim_blanks(before_comment(text)));
  EdgeCells cells;
  if (line.starts_with('%') || (line.size() == 5 && line.starts_with("sep="))) {
    return {};
  }
  for (const char separator : std::string_view(";|\t,")) {
    if (split_cells(line, separator, cells) && cells.size() >= 3 &&
        (separator != '\t' || std::ranges::count(std::span(cells).first(3), "") == 0)) {
      return {std::move(cells), separator};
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
  // NetworkX writes the weight as {'weight': 3}.
  if (cells.size() == 4 && cells[2] == "{'weight':" && cells[3].ends_with('}')) {
    cells = {cells[0], cells[1], cells[3].substr(0, cells[3].size() - 1)};
  }
  return {std::move(cells)};
}

EdgeCells edge_cells(const Lines& lines) { return split_edge_row(lines.line(), lines).cells; }

// A date is not, though it is made of the same characters.
bool is_one_number(std::string_view cell) {
  return looks_like_number(cell) && parse_real(TableNumbers().read(cell, {}, "", 0, 0));
}

// A title may hold a number too, as "Roads 2024" does.
bool may_be_edge_or_vertex(const EdgeCells& cells) {
  const auto numbers = std::ranges::count_if(cells, is_one_number);
  return numbers > 1 || (numbers == 1 && (cells.size() == 3 || is_one_number(cells[0])));
}

// The column of each name that we know, or the count of cells. A cell is the name, or starts with
// it, as "from_id" and "Weight (kg)" do.
EdgeColumns named_columns(const EdgeCells& cells) {
  EdgeCells starts = cells;
  for (std::string& start : starts) {
    const std::size_t end = start.find_first_of(" _-.([");
    start.resize(end > 1 ? std::min(end, start.size()) : 0);
  }
  EdgeColumns columns{};
  for (std::size_t role = 0; role < columns.size(); ++role) {
    const auto place_in = [&](const EdgeCells& row) {
      return static_cast<std::size_t>(
          std::ranges::find_first_of(row, first_words(column_names.at(role)), same_letters) -
          row.begin());
    };
    columns.at(role) = place_in(cells) < cells.size() ? place_in(cells) : place_in(starts);
  }
  return columns;
}

// The columns that have a name. A table's index has none.
std::vector<std::size_t> headed_columns(const EdgeCells& cells) {
  std::vector<std::size_t> places(cells.size());
  std::iota(places.begin(), places.end(), 0);
  std::erase_if(places, [&](std::size_t place) { return cells[place].empty(); });
  return places;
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
  EdgeListReader(std::string_view text, std::string_view file, std::size_t vertices,
                 std::optional<double> heaviest)
      : lines_(text, file), vertices_(vertices), heaviest_(heaviest) {}

  GraphFile read() && {
    skip_heading();
    for (Lines ahead = lines_; ahead.next();) {
      if (const EdgeCells cells = edge_cells(ahead);
          cells.size() > columns_[2] && is_one_number(cells[columns_[2]])) {
        table_numbers_.preview(cells[columns_[2]]);
      }
    }
    while (lines_.next()) {
      row_ = split_edge_row(lines_.line(), lines_);
      if (row_.cells.size() == 1) {
        read_lone_vertex(row_.cells[0]);
      } else if (!row_.cells.empty() && row_.cells != header_) {
        read_edge(row_.cells);
      }
    }
    if (labels_.empty()) {
      throw InputError({lines_.where().file},
                       "found neither a TSPLIB file nor edges, as 'FROM TO WEIGHT'");
    }
    check_gaps();
    number_vertices();
    return std::move(graph_);
  }

 private:
  // Lines of words are a title only above a header, or above numbered vertices. Otherwise one
  // could be an edge between names whose weight is mistyped.
  void skip_heading() {
    std::optional<Lines> words;
    for (Lines ahead = lines_, before = lines_; ahead.next(); before = ahead) {
      const EdgeCells cells = edge_cells(ahead);
      if (may_be_edge_or_vertex(cells)) {
        lines_ = words && read_other_header(*words, cells) ? *words : lines_;
        lines_ = vertex_number(cells[0]) ? before : lines_;
        return;
      }
      if (read_known_header(cells, ahead)) {
        lines_ = ahead;
        return;
      }
      if (const std::string_view line = trim_blanks(ahead.line());
          line.starts_with('#') && line.find('"') == std::string_view::npos) {
        read_comment_as_header(split_edge_row(line.substr(1), ahead).cells);
      } else if (headed_columns(cells).size() == 3) {
        words = ahead;
      }
    }
  }

  // NumPy's savetxt writes the header as a comment.
  void read_comment_as_header(const EdgeCells& cells) {
    if (const EdgeColumns named = named_columns(cells);
        cells.size() == 3 && std::ranges::max(named) < 3) {
      columns_ = named;
    }
  }

  // It names both ends. The weight is the column so named, or the only other one of numbers.
  bool read_known_header(const EdgeCells& cells, Lines below) {
    EdgeColumns columns = named_columns(cells);
    std::vector<std::size_t> others = headed_columns(cells);
    std::erase_if(others,
                  [&](std::size_t place) { return place == columns[0] || place == columns[1]; });
    if (others.size() > 1 && columns[2] == cells.size() && below.next_words('#')) {
      const EdgeCells first = edge_cells(below);
      std::erase_if(others, [&](std::size_t place) {
        return first.size() != cells.size() || !is_one_number(first[place]);
      });
    }
    columns[2] = others.size() == 1 ? others[0] : columns[2];
    if (std::ranges::max(columns) >= cells.size() || std::ranges::any_of(cells, is_one_number)) {
      return false;
    }
    columns_ = columns;
    header_ = cells;
    return true;
  }

  // Three columns in words that we do not know, above the row `first`. The weight is the only
  // column of numbers, or else the last.
  bool read_other_header(const Lines& line, const EdgeCells& first) {
    const EdgeCells cells = edge_cells(line);
    std::vector<std::size_t> places = headed_columns(cells);
    const auto holds_number = [&](std::size_t place) {
      return place < first.size() && is_one_number(first[place]);
    };
    if (std::ranges::count_if(places, holds_number) == 1 && first.size() == cells.size()) {
      const auto weight = std::ranges::find_if(places, holds_number);
      std::rotate(weight, weight + 1, places.end());
    }
    const EdgeColumns columns{places[0], places[1], places[2]};
    const EdgeColumns named = named_columns(cells);
    for (std::size_t role = 0; role < named.size(); ++role) {
      if (named.at(role) < cells.size() && named.at(role) != columns.at(role)) {
        line.fail(
            fmt::format("the order of the columns in {} is unclear; name them source, target and "
                        "weight, or start a title with #",
                        in_quotes(trim_blanks(line.line()))));
      }
    }
    if (first.size() > cells.size() || is_mistyped_edge(cells, columns, line)) {
      return false;
    }
    columns_ = columns;
    header_ = cells;
    return true;
  }

  // Such a row has a weight of sorts, or an end that other edges share.
  static bool is_mistyped_edge(const EdgeCells& cells, const EdgeColumns& columns, Lines below) {
    const std::string& weight = cells[columns[2]];
    bool is_edge = marks_missing_number(weight) || is_digit(weight[0]);
    const std::array ends{cells[columns[0]], cells[columns[1]]};
    while (!is_edge && below.next()) {
      const EdgeCells row = edge_cells(below);
      is_edge = row != cells && std::ranges::find_first_of(row, ends) != row.end();
    }
    return is_edge;
  }

  // In whole numbers 1,000 is as likely to be a thousand, whatever the separator.
  std::string read_number(std::string_view cell, std::string_view column,
                          std::optional<double> largest) {
    const char usual = usual_decimal_mark(row_.separator);
    return table_numbers_.read(cell, lines_.where(), column, largest || usual == '.' ? usual : '\0',
                               largest.value_or(std::numeric_limits<double>::infinity()));
  }

  std::size_t vertex(const std::string& cell) {
    if (cell.empty()) {
      lines_.fail("a vertex's cell is empty");
    }
    if (starts_with_sheet_error(cell)) {
      lines_.fail(fmt::format("expected a vertex, but found {}", in_quotes(cell)));
    }
    const std::optional<std::uint64_t> number =
        vertex_number(cell) ? vertex_number(read_number(cell, "vertex", {})) : std::nullopt;
    const auto [entry, is_new] =
        numbers_.try_emplace(number ? std::to_string(*number) : cell, labels_.size());
    if (is_new && labels_.size() == vertices_) {
      refuse_vertex(cell);
    }
    if (is_new) {
      labels_.push_back(entry->first);
      has_names_ = has_names_ || (!number && !marks_missing_number(cell));
      if (marks_missing_number(cell) && !gap_) {
        gap_ = lines_;
      }
    }
    return entry->second;
  }

  // The cause is often an earlier vertex that was spelt in two ways, so they are listed.
  [[noreturn]] void refuse_vertex(const std::string& cell) const {
    check_gaps();
    constexpr std::size_t most_listed = 20;
    const auto listed =
        list_of(std::span(labels_).first(std::min(labels_.size(), most_listed)), in_quotes);
    lines_.fail(fmt::format(
        "there is no room for a vertex {}: the network is for {} vertices, and has {}{}",
        in_quotes(cell), vertices_, fmt::join(listed, ", "),
        labels_.size() > most_listed ? " and more" : ""));
  }

  // NA may be one name among others, but among numbers it says that one is missing.
  void check_gaps() const {
    if (gap_ && !has_names_) {
      gap_->fail(
          fmt::format("a vertex's number is missing in {}", in_quotes(trim_blanks(gap_->line()))));
    }
  }

  [[nodiscard]] bool is_row_of_totals(const EdgeCells& cells, double weight) const {
    const auto add_weight = [](double sum, const auto& edge) { return sum + edge.weight; };
    return same_letters(cells[0], "total") && !numbers_.contains(cells[0]) &&
           (cells[columns_[1]].empty() ||
            weight == std::accumulate(graph_.edges.begin(), graph_.edges.end(), 0.0, add_weight));
  }

  [[noreturn]] void refuse_line() const {
    const bool may_be_heading = labels_.empty() && header_.empty();
    lines_.fail(fmt::format(
        "expected an edge, as 'FROM TO WEIGHT', but found {}{}",
        in_quotes(trim_blanks(lines_.line())),
        may_be_heading ? "; a title starts with #, and a header names source, target and weight"
                       : ""));
  }

  // A stray word would turn a list of numbers into one of names, with another order.
  void read_lone_vertex(const std::string& cell) {
    if (!labels_.empty() && !has_names_ && !gap_ && !vertex_number(cell)) {
      refuse_line();
    }
    vertex(cell);
  }

  void read_edge(const EdgeCells& cells) {
    if (cells.size() > std::max(header_.size(), columns_.size()) ||
        cells.size() <= std::ranges::max(columns_) ||
        (labels_.empty() && header_.empty() && !vertex_number(cells[0]) &&
         !is_one_number(cells[columns_[2]]))) {
      refuse_line();
    }
    const std::string& cell = cells[columns_[2]];
    const std::optional<double> weight =
        parse_real(read_number(cell, header_.empty() ? "weight" : header_[columns_[2]], heaviest_));
    if (!weight) {
      lines_.fail(fmt::format("expected a weight, but found {}", in_quotes(cell)));
    }
    if (is_row_of_totals(cells, *weight)) {
      lines_.fail("this looks like a row of totals, not an edge; remove it");
    }
    const std::size_t from = vertex(cells[columns_[0]]);
    graph_.edges.push_back({from, vertex(cells[columns_[1]]), *weight, lines_.where().line});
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
    const std::vector<std::uint64_t> places =
        list_of(labels_, [](const std::string& label) { return parse_whole(label).value_or(0); });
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
    graph_.vertices = list_of(order, [](std::uint64_t number) { return std::to_string(number); });
  }

  Lines lines_;
  std::size_t vertices_;
  std::optional<double> heaviest_;
  EdgeColumns columns_{0, 1, 2};
  EdgeCells header_;
  EdgeRow row_;
  TableNumbers table_numbers_;
  std::vector<std::string> labels_;
  std::map<std::string, std::size_t> numbers_;
  std::optional<Lines> gap_;  // the first line with a vertex like NaN
  bool has_names_ = false;
  GraphFile graph_;
};

}  // namespace

GraphFile read_edge_list(std::string_view text, std::string_view file, std::size_t vertices,
                         std::optional<double> heaviest) {
  return EdgeListReader(text, file, vertices, heaviest).read();
}

}  // namespace relucc
