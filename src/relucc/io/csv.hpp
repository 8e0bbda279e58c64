#pragma once

#include <cstddef>
#include <exception>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/error.hpp"
#include "relucc/io/input_file.hpp"
#include "relucc/io/table_numbers.hpp"

namespace relucc {

/// Rows of a table that are not yet split into cells. Some may be blank, or repeat the header.
struct CsvText {
  struct Row {
    std::size_t end;
    std::size_t line;
  };
  std::string text;
  std::vector<Row> rows;
  /// What went wrong after the last row, if anything did.
  std::exception_ptr failure;
};

/// A table's columns, and the cells of one row. A copy can read rows on another thread.
class CsvRow {
 public:
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Every cell of the header, those of ignored columns too.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  /// Moves to a row of the text; false if that has no data.
  bool move_to(const CsvText& text, std::size_t row);
  /// Where the row starts.
  [[nodiscard]] Location location() const { return {file_, row_line_}; }
  /// The cell under names()[column].
  [[nodiscard]] std::string_view cell(std::size_t column) const;
  /// The same, as TableNumbers reads it.
  [[nodiscard]] std::string number(std::size_t column,
                                   double largest = std::numeric_limits<double>::infinity());
  /// What the rows so far have taught, which is all that one row's reading owes to another's.
  [[nodiscard]] TableNumbers& numbers() { return numbers_; }

 private:
  friend class CsvReader;

  bool split(std::string_view row);
  void check() const;

  std::string file_;
  std::vector<std::string> names_;
  std::vector<std::size_t> places_;  // of each name among the cells
  std::vector<std::string> header_;
  std::vector<std::string> cells_;
  std::size_t row_line_ = 0;
  char separator_ = 0;  // 0 for a single column
  TableNumbers numbers_;
};

/// A table of numbers, read a row at a time as people and spreadsheets save it: with commas,
/// semicolons, tabs or bars, quotes, decimal commas, blank rows, comments and a title above the
/// header. What is malformed or ambiguous throws InputError with the file and the line.
///
///     CsvReader table{InputFile(path), {"a", "b"}};
///     while (table.next()) { use(table.number(0), table.number(1)); }
class CsvReader : public CsvRow {
 public:
  /// The header is the first row that has all of `names`, in any order and, where that is
  /// unambiguous, in any letter case. Other columns are ignored.
  CsvReader(InputFile file, std::vector<std::string> names);
  /// Takes every column that the row above the first row of numbers names. With no such header,
  /// takes all columns, as "1", "2" and so on. No name is a number.
  explicit CsvReader(InputFile file);

  /// Moves to the next row of data; false at the end.
  bool next();
  /// In place of `next`, for a table whose names were given: cuts off up to `most` rows, which is
  /// much quicker than reading them. False at the end, and bad input is left in `text.failure`.
  bool cut(std::size_t most, CsvText& text);

 private:
  bool is_comment();
  bool read_row();
  void adopt_header(std::vector<std::string> cells);

  LineStream lines_;
  std::string line_;
  bool row_is_waiting_ = false;
};

/// A row's trimmed cells, less the empty ones at the end. False if the row ends inside quotes.
bool split_cells(std::string_view row, char separator, std::vector<std::string>& cells);

/// A name as a cell of a header, which CsvReader finds again. Where a spreadsheet would take it for
/// a formula, it gets an apostrophe in front.
[[nodiscard]] std::string header_cell(std::string_view name);

/// The text as one cell of a comma-separated row: in quotes where it needs them.
[[nodiscard]] std::string csv_cell(std::string_view text);

}  // namespace relucc
