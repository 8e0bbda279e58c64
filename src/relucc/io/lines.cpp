#include "relucc/io/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "relucc/core/progress.hpp"

namespace relucc {

Lines::Lines(std::string_view text, std::string_view file)
    : rest_(text), file_(file), size_(text.size()) {}

bool Lines::next() {
  if (rest_.empty()) {
    return false;
  }
  line_ = take_line(rest_);
  if (++number_ % 4096 == 0) {
    report_progress("reading", size_ - rest_.size(), size_);
  }
  return true;
}

bool Lines::next_words(char comment) {
  words_.clear();
  while (words_.empty() && next()) {
    append_words(line().substr(0, line().find(comment)), words_);
  }
  return !words_.empty();
}

void Lines::skip(std::size_t bytes) {
  number_ += static_cast<std::size_t>(std::ranges::count(rest_.substr(0, bytes), '\n'));
  rest_.remove_prefix(bytes);
}

void Lines::fail(std::string_view message) const { throw InputError(where(), message); }

std::uint64_t Lines::number(std::string_view word, std::string_view what,
                            std::uint64_t most) const {
  const std::optional<std::uint64_t> value = parse_whole(word);
  if (!value && (word.empty() || !std::ranges::all_of(word, is_digit))) {
    fail(fmt::format("{} must be a whole number, not {}", what, in_quotes(word)));
  }
  if (!value || *value > most) {
    fail(fmt::format("{} is {}; the limit is {}", what,
                     value ? std::to_string(*value) : in_quotes(word), most));
  }
  return *value;
}

std::string_view trim_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

void append_words(std::string_view text, Words& words) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && !is_blank(text[at])) {
      ++at;
    }
    if (at > start) {
      words.push_back(text.substr(start, at - start));
    }
  }
}

std::optional<std::uint64_t> parse_whole(std::string_view word) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) {
    return std::nullopt;
  }
  return value;
}

bool same_letters(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

Words first_words(std::string_view text, char comment) {
  Lines lines(text, "");
  lines.next_words(comment);
  return lines.words();
}

}  // namespace relucc
