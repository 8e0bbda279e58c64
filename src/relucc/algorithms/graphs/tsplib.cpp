// Reinelt's TSPLIB 95 format: lines "KEYWORD : value", and sections of numbers.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>

#include "relucc/algorithms/graphs/graph.hpp"
#include "relucc/core/range.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/lines.hpp"

namespace relucc {
namespace {

using Place = std::array<double, 3>;

double nearest_whole(double x) { return std::floor(x + 0.5); }

double squared_distance(const Place& a, const Place& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
         (a[2] - b[2]) * (a[2] - b[2]);
}

double euclidean(const Place& a, const Place& b) {
  return nearest_whole(std::sqrt(squared_distance(a, b)));
}

double euclidean_up(const Place& a, const Place& b) {
  return std::ceil(std::sqrt(squared_distance(a, b)));
}

double pseudo_euclidean(const Place& a, const Place& b) {
  return std::ceil(std::sqrt(squared_distance(a, b) / 10));
}

double manhattan(const Place& a, const Place& b) {
  return nearest_whole(std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]));
}

double longest_side(const Place& a, const Place& b) {
  return nearest_whole(
      std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}));
}

// From DDD.MM. The published optima rest on this short pi, and on degrees being truncated.
double radians(double coordinate) {
  const double degrees = std::trunc(coordinate);
  return 3.141592 * (degrees + 5 * (coordinate - degrees) / 3) / 180;
}

double geographical(const Place& a, const Place& b) {
  constexpr double earth_radius = 6378.388;
  const double across = std::cos(radians(a[1]) - radians(b[1]));
  const double apart = std::cos(radians(a[0]) - radians(b[0]));
  const double together = std::cos(radians(a[0]) + radians(b[0]));
  const double cosine = 0.5 * ((1 + across) * apart - (1 - across) * together);
  return std::trunc(earth_radius * std::acos(std::clamp(cosine, -1.0, 1.0)) + 1);
}

struct Metric {
  std::string_view name;
  std::size_t dimensions;
  double (*distance)(const Place&, const Place&);
};

constexpr std::array tsplib_metrics{
    Metric{"EXPLICIT", 0, nullptr},    Metric{"EUC_2D", 2, euclidean},
    Metric{"EUC_3D", 3, euclidean},    Metric{"CEIL_2D", 2, euclidean_up},
    Metric{"MAN_2D", 2, manhattan},    Metric{"MAN_3D", 3, manhattan},
    Metric{"MAX_2D", 2, longest_side}, Metric{"MAX_3D", 3, longest_side},
    Metric{"GEO", 2, geographical},    Metric{"ATT", 2, pseudo_euclidean}};

// Which entries are listed, row by row. A triangle by columns is the other triangle by rows.
struct MatrixFormat {
  std::string_view name;
  bool lower;
  bool diagonal;
  bool upper;

  [[nodiscard]] bool lists(std::size_t row, std::size_t column) const {
    return row == column ? diagonal : (row < column && upper) || (row > column && lower);
  }
};

constexpr std::array matrix_formats{MatrixFormat{"FULL_MATRIX", true, true, true},
                                    MatrixFormat{"UPPER_ROW", false, false, true},
                                    MatrixFormat{"LOWER_ROW", true, false, false},
                                    MatrixFormat{"UPPER_DIAG_ROW", false, true, true},
                                    MatrixFormat{"LOWER_DIAG_ROW", true, true, false},
                                    MatrixFormat{"UPPER_COL", true, false, false},
                                    MatrixFormat{"LOWER_COL", false, false, true},
                                    MatrixFormat{"UPPER_DIAG_COL", true, true, false},
                                    MatrixFormat{"LOWER_DIAG_COL", false, true, true}};

// The line's first word, up to any colon, in capitals.
std::string tsplib_keyword(const Lines& lines) {
  const std::string_view word = lines.words()[0];
  std::string keyword(word.substr(0, word.find(':')));
  for (char& letter : keyword) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return keyword;
}

struct TsplibNumber {
  double value;
  std::size_t line;
};

struct TsplibEntry {
  std::size_t line = 0;
  std::string_view word;
  std::vector<TsplibNumber> numbers;
};

class TsplibReader {
 public:
  TsplibReader(std::string_view text, std::string_view file, std::size_t vertices)
      : file_(file), vertices_(vertices) {
    read_entries(Lines(text, file));
  }

  GraphFile read() && {
    check_problem();
    for (std::size_t city = 1; city <= vertices_; ++city) {
      graph_.vertices.push_back(std::to_string(city));
    }
    const Metric& metric = choice("EDGE_WEIGHT_TYPE", tsplib_metrics);
    if (metric.distance == nullptr) {
      read_matrix(choice("EDGE_WEIGHT_FORMAT", matrix_formats));
    } else {
      measure_edges(metric);
    }
    return std::move(graph_);
  }

 private:
  [[noreturn]] void fail(std::size_t line, std::string_view message) const {
    throw InputError({file_, line}, message);
  }

  static void add_numbers(const Lines& lines, const Words& words, TsplibEntry& section) {
    for (const std::string_view word : words) {
      const std::optional<double> value = parse_real(word);
      if (!value) {
        lines.fail(fmt::format("expected a number, but found {}", in_quotes(word)));
      }
      section.numbers.push_back({*value, lines.where().line});
    }
  }

  void read_entries(Lines lines) {
    TsplibEntry* section = nullptr;
    while (lines.next_words() && tsplib_keyword(lines) != "EOF") {
      const std::string keyword = tsplib_keyword(lines);
      if (section != nullptr && (keyword.empty() || keyword[0] < 'A' || keyword[0] > 'Z')) {
        add_numbers(lines, lines.words(), *section);
        continue;
      }
      std::string_view rest = trim_blanks(trim_blanks(lines.line()).substr(keyword.size()));
      rest.remove_prefix(rest.starts_with(':') ? 1 : 0);
      const Words words = first_words(rest);
      const auto [entry, is_new] = entries_.try_emplace(
          keyword, TsplibEntry{lines.where().line, words.empty() ? "" : words[0]});
      if (!is_new && keyword != "COMMENT" && !keyword.starts_with('#')) {
        lines.fail(fmt::format("{} comes twice", in_quotes(keyword)));
      }
      section = keyword.ends_with("_SECTION") ? &entry->second : nullptr;
      if (section != nullptr) {
        add_numbers(lines, words, *section);
      }
    }
  }

  [[nodiscard]] const TsplibEntry& entry(const std::string& keyword) const {
    if (!entries_.contains(keyword)) {
      fail(0, fmt::format("the file has no {}", keyword));
    }
    return entries_.at(keyword);
  }

  template <typename Row, std::size_t Count>
  [[nodiscard]] const Row& choice(const std::string& keyword,
                                  const std::array<Row, Count>& rows) const {
    const TsplibEntry& given = entry(keyword);
    std::vector<std::string_view> names;
    for (const Row& row : rows) {
      if (same_letters(row.name, given.word)) {
        return row;
      }
      names.push_back(row.name);
    }
    fail(given.line, fmt::format("{} is {}; relucc reads {}", keyword, in_quotes(given.word),
                                 fmt::join(names, ", ")));
  }

  void check_problem() const {
    if (const auto type = entries_.find("TYPE"); type != entries_.end() &&
                                                 !same_letters(type->second.word, "TSP") &&
                                                 !same_letters(type->second.word, "ATSP")) {
      fail(type->second.line,
           fmt::format("TYPE is {}; relucc reads TSP and ATSP", in_quotes(type->second.word)));
    }
    for (const char* section : {"FIXED_EDGES_SECTION", "EDGE_DATA_SECTION"}) {
      if (entries_.contains(section)) {
        fail(entry(section).line, fmt::format("the network cannot honour a {}", section));
      }
    }
    const TsplibEntry& dimension = entry("DIMENSION");
    if (parse_whole(dimension.word) != vertices_) {
      fail(dimension.line, fmt::format("DIMENSION is {}, but the network is for {} vertices",
                                       in_quotes(dimension.word), vertices_));
    }
  }

  [[nodiscard]] const std::vector<TsplibNumber>& numbers(const std::string& keyword,
                                                         std::size_t count) const {
    const TsplibEntry& section = entry(keyword);
    if (section.numbers.size() != count) {
      fail(section.line, fmt::format("{} has {} numbers, where {} cities need {}", keyword,
                                     section.numbers.size(), vertices_, count));
    }
    return section.numbers;
  }

  void read_matrix(const MatrixFormat& format) {
    const std::size_t triangle = vertices_ * (vertices_ - 1) / 2;
    const bool is_full = format.lower && format.upper;
    auto next = numbers("EDGE_WEIGHT_SECTION",
                        triangle * (is_full ? 2 : 1) + (format.diagonal ? vertices_ : 0))
                    .begin();
    for (std::size_t cell = 0; cell < vertices_ * vertices_; ++cell) {
      const std::size_t row = cell / vertices_;
      const std::size_t column = cell % vertices_;
      if (!format.lists(row, column)) {
        continue;
      }
      const TsplibNumber weight = *next++;
      if (row != column) {
        graph_.edges.push_back({row, column, weight.value, weight.line});
      }
      if (row != column && !is_full) {
        graph_.edges.push_back({column, row, weight.value, weight.line});
      }
    }
  }

  void measure_edges(const Metric& metric) {
    const std::size_t width = metric.dimensions + 1;
    const std::vector<TsplibNumber>& rows = numbers("NODE_COORD_SECTION", vertices_ * width);
    std::vector<Place> places(vertices_);
    std::vector<std::size_t> lines(vertices_);
    for (std::size_t start = 0; start < rows.size(); start += width) {
      const auto [number, line] = rows[start];
      if (!Range{1, static_cast<double>(vertices_), 0}.contains(number) ||
          lines[static_cast<std::size_t>(number) - 1] != 0) {
        fail(line, fmt::format("city {} comes twice, or is not from 1 to {}", number, vertices_));
      }
      const std::size_t city = static_cast<std::size_t>(number) - 1;
      lines[city] = line;
      for (std::size_t axis = 0; axis < metric.dimensions; ++axis) {
        places[city].at(axis) = rows[start + 1 + axis].value;
      }
    }
    for (std::size_t to = 0; to < vertices_; ++to) {
      for (std::size_t from = 0; from < to; ++from) {
        const double weight = metric.distance(places[from], places[to]);
        graph_.edges.push_back({from, to, weight, lines[to]});
        graph_.edges.push_back({to, from, weight, lines[to]});
      }
    }
  }

  std::string_view file_;
  std::size_t vertices_;
  std::map<std::string, TsplibEntry> entries_;
  GraphFile graph_;
};

}  // namespace

bool looks_like_tsplib(std::string_view text) {
  for (Lines lines(text, ""); lines.next_words();) {
    const std::string keyword = tsplib_keyword(lines);
    if (keyword == "DIMENSION" || keyword == "EDGE_WEIGHT_TYPE") {
      return true;
    }
  }
  return false;
}

GraphFile read_tsplib(std::string_view text, std::string_view file, std::size_t vertices) {
  return TsplibReader(text, file, vertices).read();
}

}  // namespace relucc
