#include "relucc/io/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "relucc/io/text_bytes.hpp"

namespace relucc {
namespace {

using Cells = std::vector<std::string>;

// A comma comes last, since a row with any of the others may use it as its decimal mark.
constexpr std::string_view cell_separators = ";\t|,";
constexpr std::size_t most_title_lines = 1000;
constexpr std::size_t most_lines_in_a_row = 1000;
constexpr std::size_t no_place = std::numeric_limits<std::size_t>::max();

std::string_view trim_cell(std::string_view text) {
  const auto is_plain = [](unsigned char letter) { return letter > ' ' && letter < 0x80; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) {
    return text;
  }
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view blank : {" ", "\t", "\xc2\xa0"}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

/// Apostrophes in front count for nothing, so that one more can always be taken off again.
bool reads_as_formula(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("' \n"), name.size()));
  return name.find_first_of("=+-@\t\r") == 0;
}

/// The name that header_cell wrote as this cell.
std::string without_apostrophe(std::string_view cell) {
  return std::string(cell.substr(cell.starts_with('\'') && reads_as_formula(cell) ? 1 : 0));
}

/// What is left of a name whichever way its file was saved.
std::string loose_name(std::string_view name) {
  std::string loose;
  for (name = trim_cell(name); !name.empty();) {
    const TextLine line = take_line(name);
    loose.append(line.text).append(line.end.empty() ? "" : "\n");
  }
  return loose;
}

/// Appends the quoted text that opens at `at`, and returns the place after its closing quote.
std::optional<std::size_t> unquote_cell(std::string_view row, std::size_t at, std::string& cell) {
  while (true) {
    const std::size_t quote = row.find('"', at + 1);
    if (quote == std::string_view::npos) {
      return std::nullopt;
    }
    cell += row.substr(at + 1, quote - at - 1);
    at = quote + 1;
    if (!row.substr(at).starts_with('"')) {
      return at;
    }
    cell += '"';
  }
}

/// As split_cells; but if `exact`, the blanks between quotes stay.
bool split_row(std::string_view row, char separator, bool exact, Cells& cells) {
  cells.clear();
  std::string cell;
  for (std::size_t at = 0; at <= row.size();) {
    cell.clear();
    const std::size_t first = row.find_first_not_of(' ', at);
    const bool is_quoted = first != std::string_view::npos && row[first] == '"';
    if (is_quoted) {
      const std::optional<std::size_t> after = unquote_cell(row, first, cell);
      if (!after) {
        return false;
      }
      at = *after;
    }
    const std::size_t end =
        separator == 0 ? row.size() : std::min(row.find(separator, at), row.size());
    const std::string_view bare = row.substr(at, end - at);
    if (is_quoted) {
      cell += exact ? trim_cell(bare) : bare;
      cells.emplace_back(exact ? cell : trim_cell(cell));
    } else {
      cells.emplace_back(trim_cell(bare));
    }
    at = end + 1;
  }
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return true;
}

/// Joins the lines of a row with line ends between its quotes, while the separator is unknown. A
/// title may open a quote that nothing closes, so each line must be tried alone as well.
class RowJoiner {
 public:
  /// Whether this line closes such a row.
  bool closes(const std::string& line, const LineStream& lines) {
    const bool is_odd = std::ranges::count(line, '"') % 2 != 0;
    if (!is_open_) {
      Cells cells;
      is_open_ = is_odd && std::ranges::any_of(cell_separators, [&](char separator) {
                   return !split_cells(line, separator, cells);
                 });
      row_ = is_open_ ? line + lines.line_end() : "";
      first_line_ = lines.line_number();
      return false;
    }
    row_.append(line).append(is_odd ? "" : lines.line_end());
    is_open_ = !is_odd;
    return is_odd;
  }

  [[nodiscard]] const std::string& row() const { return row_; }
  [[nodiscard]] std::size_t first_line() const { return first_line_; }

 private:
  std::string row_;
  std::size_t first_line_ = 0;
  bool is_open_ = false;
};

/// The first of the separators that a row has outside quotes, or 0.
char find_separator(std::string_view row) {
  const bool has_pairs = std::ranges::count(row, '"') % 2 == 0;
  std::size_t best = cell_separators.size();
  bool is_quoted = false;
  for (const char letter : row) {
    is_quoted = is_quoted != (has_pairs && letter == '"');
    best = is_quoted ? best : std::min(best, cell_separators.find(letter));
  }
  return best == cell_separators.size() ? '\0' : cell_separators[best];
}

/// "#N/A" and "#DIV/0!" are cells.
bool is_comment_row(std::string_view row) { return row == "#" || row.starts_with("# "); }

/// NumPy's savetxt writes the header as a comment.
std::string_view uncommented(std::string_view row) {
  return is_comment_row(row) ? row.substr(1) : row;
}

struct HeaderMatch {
  std::string row;
  Cells cells;
  char separator = 0;
  std::size_t line = 0;
  std::vector<std::size_t> places;
  std::size_t found = 0;
  std::string repeated;
};

/// Gives each name that has no place yet the free cell that equals it under `key`.
template <typename Key>
void place_names(const Cells& names, HeaderMatch& match, Key key) {
  std::unordered_map<std::string, std::size_t> wanted;
  std::vector<bool> taken(match.cells.size());
  for (std::size_t name = 0; name < names.size(); ++name) {
    if (match.places[name] != no_place) {
      taken[match.places[name]] = true;
    } else if (const auto [entry, is_new] = wanted.emplace(key(names[name]), name); !is_new) {
      entry->second = no_place;
    }
  }
  for (std::size_t place = 0; place < match.cells.size(); ++place) {
    const auto entry = wanted.find(key(match.cells[place]));
    if (taken[place] || entry == wanted.end() || entry->second == no_place) {
      continue;
    }
    if (std::exchange(match.places[entry->second], place) == no_place) {
      ++match.found;
    } else {
      match.repeated = names[entry->second];
    }
  }
}

/// The reading of a row that has the most of the names.
HeaderMatch match_header(std::string_view row, const Cells& names) {
  HeaderMatch best;
  const auto consider = [&](std::string_view text, char separator) {
    for (const bool has_apostrophes : {false, true}) {
      HeaderMatch match{.separator = separator, .places = std::vector(names.size(), no_place)};
      if (best.found == names.size() || (has_apostrophes && text.find('\'') == text.npos) ||
          !split_row(text, separator, true, match.cells)) {
        return;
      }
      if (has_apostrophes) {
        std::ranges::transform(match.cells, match.cells.begin(), without_apostrophe);
      }
      place_names(names, match, [](std::string_view name) { return std::string(name); });
      place_names(names, match, loose_name);
      place_names(names, match, [](std::string_view name) { return fold_case(loose_name(name)); });
      if (match.found > best.found) {
        best = std::move(match);
        best.row = text;
      }
    }
  };
  for (const std::string_view text : {row, uncommented(row)}) {
    for (const char separator : cell_separators) {
      if (text.find(separator) != std::string_view::npos) {
        consider(text, separator);
      }
    }
    consider(text, 0);
  }
  return best;
}

std::string list_missing(const Cells& names, const HeaderMatch& match) {
  constexpr std::size_t most_listed = 5;
  std::string list;
  std::size_t count = 0;
  for (std::size_t name = 0; name < names.size(); ++name) {
    if ((match.found == 0 || match.places[name] == no_place) && count++ < most_listed) {
      list += (list.empty() ? "" : ", ") + in_quotes(names[name]);
    }
  }
  return count > most_listed ? fmt::format("{} and {} more", list, count - most_listed) : list;
}

/// The titles, comments and header above the data, where no names are known to look for.
class RowsAbove {
 public:
  /// Whether a row is data: mostly numbers, or two of them among labels under a header.
  [[nodiscard]] bool end_at(const Cells& cells) const {
    const auto numbers = std::ranges::count_if(cells, looks_like_number);
    return 2 * numbers > std::ssize(cells) - std::ranges::count(cells, "") ||
           (numbers >= 2 && width_ >= cells.size());
  }

  void add(const std::string& row, const Cells& cells, std::size_t line) {
    if (is_comment_row(row)) {
      header_ = width_ < 2 ? std::string(uncommented(row)) : header_;
    } else if (cells.size() < 2 || (std::ranges::none_of(cells, looks_like_number) &&
                                    !std::ranges::all_of(cells, marks_missing_number))) {
      header_ = row;
      width_ = cells.size();
      damaged_line_ = 0;
    } else if (damaged_line_ == 0) {
      damaged_row_ = row;
      damaged_line_ = line;
    }
  }

  /// Throws for a row of data with a bad cell, which must not pass for a header or a title.
  void check(std::string_view file) const {
    if (damaged_line_ != 0) {
      throw InputError({file, damaged_line_},
                       fmt::format("expected a row of numbers, or a header with none, but found {}",
                                   in_quotes(damaged_row_)));
    }
  }

  /// A row that spans fewer than two columns is a title, and the columns are then numbered.
  [[nodiscard]] Cells header(char separator, std::size_t columns) const {
    Cells names;
    if (!split_cells(header_, separator, names) ||
        names.size() < std::min<std::size_t>(columns, 2)) {
      names.clear();
      while (names.size() < columns) {
        names.push_back(std::to_string(names.size() + 1));
      }
    }
    return names;
  }

 private:
  std::string header_;
  std::size_t width_ = 0;  // of the last row of words that is not a comment
  std::string damaged_row_;
  std::size_t damaged_line_ = 0;
};

}  // namespace

CsvReader::CsvReader(InputFile file, std::vector<std::string> names) : lines_(std::move(file)) {
  file_ = lines_.name();
  names_ = std::move(names);
  HeaderMatch best;
  const auto consider = [&](std::string_view row, std::size_t line) {
    if (HeaderMatch match = match_header(row, names_); match.found > best.found) {
      best = std::move(match);
      best.line = line;
    }
  };
  std::size_t last_line = most_title_lines;
  for (const std::string& name : names_) {
    last_line += static_cast<std::size_t>(std::ranges::count(loose_name(name), '\n'));
  }
  for (RowJoiner joiner;
       best.found < names_.size() && lines_.line_number() < last_line && lines_.next(line_);) {
    if (joiner.closes(line_, lines_)) {
      consider(joiner.row(), joiner.first_line());
    }
    consider(line_, lines_.line_number());
  }
  const Location where{lines_.name(), best.line};
  if (best.found == 0) {
    throw InputError(where, fmt::format("found no header: expected a row that names {}",
                                        list_missing(names_, best)));
  }
  if (best.found < names_.size()) {
    throw InputError(where, fmt::format("the header has no column {}", list_missing(names_, best)));
  }
  if (!best.repeated.empty()) {
    throw InputError(where,
                     fmt::format("two columns are named {}, so it is ambiguous which to read",
                                 in_quotes(best.repeated)));
  }
  separator_ = best.separator;
  places_ = std::move(best.places);
  split_cells(best.row, separator_, header_);
  header_.resize(best.cells.size());
}

CsvReader::CsvReader(InputFile file) : lines_(std::move(file)) {
  file_ = lines_.name();
  RowsAbove above;
  for (RowJoiner joiner; lines_.line_number() < most_title_lines && lines_.next(line_);) {
    row_line_ = lines_.line_number();
    if (joiner.closes(line_, lines_)) {
      line_ = joiner.row();
      row_line_ = joiner.first_line();
    }
    separator_ = find_separator(line_);
    if (!split_cells(line_, separator_, cells_) || cells_.empty()) {
      continue;
    }
    if (is_comment_row(line_) || !above.end_at(cells_)) {
      above.add(line_, cells_, row_line_);
      continue;
    }
    above.check(lines_.name());
    row_is_waiting_ = true;
    adopt_header(above.header(separator_, cells_.size()));
    return;
  }
  above.check(lines_.name());
  throw InputError({lines_.name()}, "found no row of numbers");
}

void CsvReader::adopt_header(std::vector<std::string> cells) {
  header_ = std::move(cells);
  for (std::size_t place = 0; place < header_.size(); ++place) {
    if (!header_[place].empty()) {
      names_.push_back(without_apostrophe(header_[place]));
      places_.push_back(place);
    }
  }
}

// A first column that is not read may hold any text, and so may begin as a comment does.
bool CsvReader::is_comment() {
  if (!is_comment_row(line_)) {
    return false;
  }
  const auto holds_number = [&](std::size_t place) {
    return place > 0 && place < cells_.size() && looks_like_number(cells_[place]);
  };
  if (split_cells(line_, separator_, cells_) && cells_.size() <= header_.size() &&
      std::ranges::all_of(places_, holds_number)) {
    throw InputError({lines_.name(), lines_.line_number()},
                     "this row is ambiguous: it may be a comment, or data whose first cell begins "
                     "with '#'; remove it, or put that cell in quotes");
  }
  return true;
}

bool CsvReader::read_row() {
  do {
    if (!lines_.next(line_)) {
      return false;
    }
  } while (is_comment());
  row_line_ = lines_.line_number();
  std::string more;
  while (line_.find('"') != std::string::npos && !split_cells(line_, separator_, cells_)) {
    line_ += lines_.line_end();
    if (lines_.line_number() - row_line_ == most_lines_in_a_row || !lines_.next(more)) {
      throw InputError(location(), "a quote opens here and is never closed");
    }
    line_ += more;
  }
  return true;
}

bool CsvReader::next() {
  while (!std::exchange(row_is_waiting_, false)) {
    if (!read_row()) {
      return false;
    }
    row_is_waiting_ = split(line_);
  }
  check();
  return true;
}

bool CsvReader::cut(std::size_t most, CsvText& text) {
  // Columns that nobody reads may make the rows any length.
  constexpr std::size_t most_bytes = std::size_t{1} << 22;
  text.text.clear();
  text.rows.clear();
  text.failure = nullptr;
  try {
    while (text.rows.size() < most && text.text.size() < most_bytes && read_row()) {
      text.text += line_;
      text.rows.push_back({text.text.size(), row_line_});
    }
  } catch (const InputError&) {
    text.failure = std::current_exception();
  }
  return !text.rows.empty() || text.failure;
}

bool CsvRow::move_to(const CsvText& text, std::size_t row) {
  const std::size_t start = row == 0 ? 0 : text.rows[row - 1].end;
  row_line_ = text.rows[row].line;
  if (!split(std::string_view(text.text).substr(start, text.rows[row].end - start))) {
    return false;
  }
  check();
  return true;
}

// Returns whether the row is data.
bool CsvRow::split(std::string_view row) {
  split_cells(row, separator_, cells_);
  if (separator_ == 0 && row == "\"\"") {
    cells_.emplace_back();  // how a missing value is told from a blank row, in a single column
  }
  // Tables that were joined end to end repeat their header. Names may be numbers, though.
  return !cells_.empty() && (cells_ != header_ || std::ranges::all_of(cells_, looks_like_number));
}

void CsvRow::check() const {
  if (cells_.size() > header_.size()) {
    throw InputError(
        location(),
        fmt::format(
            "the row has {} cells, but the header has {}{}", cells_.size(), header_.size(),
            separator_ == ',' ? "; decimal commas need quotes, or semicolons between cells" : ""));
  }
  if (fold_case(cells_[0]) == "total") {
    throw InputError(location(), "this looks like a row of totals, not of data; remove it");
  }
}

std::string_view CsvRow::cell(std::size_t column) const {
  const std::size_t place = places_.at(column);
  return place < cells_.size() ? std::string_view(cells_[place]) : std::string_view();
}

std::string CsvRow::number(std::size_t column, double largest) {
  if (cell(column).empty()) {
    throw InputError(location(), fmt::format("column {} has no value", in_quotes(names_[column])));
  }
  return numbers_.read(cell(column), location(), names_[column], usual_decimal_mark(separator_),
                       largest);
}

bool split_cells(std::string_view row, char separator, Cells& cells) {
  return split_row(row, separator, false, cells);
}

std::string header_cell(std::string_view name) {
  return csv_cell((reads_as_formula(name) ? "'" : "") + std::string(name));
}

std::string csv_cell(std::string_view text) {
  // At the start of a file, bare control bytes or a byte-order mark would say what kind it is.
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  if (text.find_first_of(",;|\"#") == std::string_view::npos && trim_cell(text) == text &&
      std::ranges::none_of(text, is_control) && byte_order_mark(text).empty()) {
    return std::string(text);
  }
  std::string cell = "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

}  // namespace relucc
