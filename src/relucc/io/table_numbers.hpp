#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "relucc/core/error.hpp"

namespace relucc {

/// Whether a cell is made as a number is, with either decimal mark.
[[nodiscard]] bool looks_like_number(std::string_view cell);
/// Whether it is what programs write in place of a number, as "NaN" and "#DIV/0!" are.
[[nodiscard]] bool marks_missing_number(std::string_view cell);
/// The text with its ASCII letters in lower case.
[[nodiscard]] std::string fold_case(std::string_view text);

/// The decimal mark that goes with a separator of cells: 0 where either may.
[[nodiscard]] char usual_decimal_mark(char separator);

/// Reads the numbers of one table, and learns from them which decimal mark it uses.
class TableNumbers {
 public:
  /// Learns from a cell that will be read later.
  void preview(std::string_view cell);

  /// The cell, ready to be parsed: with a point as its decimal mark, no marks between thousands,
  /// and 1 or 0 for true or false. The mark of a cell like 1.250 may separate thousands, so that
  /// throws InputError, unless the table has shown it to be decimal, or has shown none and it is
  /// `usual_mark`, or a thousand times as much would pass `largest`.
  [[nodiscard]] std::string read(std::string_view cell, const Location& where,
                                 std::string_view column, char usual_mark, double largest);

  friend bool operator==(const TableNumbers&, const TableNumbers&) = default;

 private:
  /// A cell whose mark was taken as decimal only because that is usual.
  struct Guess {
    std::string cell;
    std::string column;
    std::size_t line = 0;
    char mark = 0;

    friend bool operator==(const Guess&, const Guess&) = default;
  };

  char shown_mark_ = 0;
  Guess guess_;
};

}  // namespace relucc
