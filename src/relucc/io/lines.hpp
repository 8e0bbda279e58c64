#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/error.hpp"
#include "relucc/io/text_bytes.hpp"

namespace relucc {

using Words = std::vector<std::string_view>;

/// Walks a text line by line, as take_line cuts them. The text must outlive it.
class Lines {
 public:
  Lines(std::string_view text, std::string_view file);

  /// Moves to the next line; false at the end of the text.
  bool next();
  /// Moves to the next line that holds a word before any `comment` character, and splits it.
  bool next_words(char comment = '\n');

  [[nodiscard]] std::string_view line() const { return line_.text; }
  [[nodiscard]] std::string_view line_end() const { return line_.end; }
  [[nodiscard]] const Words& words() const { return words_; }
  [[nodiscard]] Location where() const { return {file_, number_}; }
  /// The bytes after this line.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// Passes over bytes that are not text.
  void skip(std::size_t bytes);

  /// Throws InputError for this line.
  [[noreturn]] void fail(std::string_view message) const;
  /// `word` as a whole number up to `most`. `what` names it in messages, as "the number of gates".
  [[nodiscard]] std::uint64_t number(std::string_view word, std::string_view what,
                                     std::uint64_t most = UINT64_MAX) const;

 private:
  std::string_view rest_;
  std::string_view file_;
  std::size_t size_;
  std::size_t number_ = 0;
  TextLine line_;
  Words words_;
};

[[nodiscard]] inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] std::string_view trim_blanks(std::string_view text);
/// Appends the blank-separated words of `text`.
void append_words(std::string_view text, Words& words);
/// Empty unless `word` is all digits and fits.
[[nodiscard]] std::optional<std::uint64_t> parse_whole(std::string_view word);
/// Equality but for the case of ASCII letters.
[[nodiscard]] bool same_letters(std::string_view a, std::string_view b);

/// The words of the first line that holds any before a `comment` character.
[[nodiscard]] Words first_words(std::string_view text, char comment = '\n');

}  // namespace relucc
