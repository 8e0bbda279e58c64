#include "relucc/io/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

void append_code_point(char32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80U >> tail) | (code >> (6 * tail)));
  for (unsigned k = tail; k-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * k)) & 0x3fU));
  }
}

std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const unsigned first = static_cast<unsigned char>(bytes[at]);
    const unsigned second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10U == 0x36 && at + 2 < bytes.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
    }
    append_code_point(code, text);
  }
  return text;
}

}  // namespace

Lines::Lines(std::string_view text, std::string_view file)
    : text_(text), file_(file), line_end_(text.find('\n') == text.npos ? '\r' : '\n') {}

bool Lines::next() {
  if (offset_ == text_.size()) {
    return false;
  }
  const std::size_t end = std::min(text_.find(line_end_, offset_), text_.size());
  line_ = text_.substr(offset_, end - offset_);
  offset_ = std::min(end + 1, text_.size());
  if (++number_ % 4096 == 0) {
    report_progress("reading", offset_, text_.size());
  }
  return true;
}

bool Lines::next_words(char comment) {
  words_.clear();
  while (words_.empty() && next()) {
    append_words(line_.substr(0, line_.find(comment)), words_);
  }
  return !words_.empty();
}

void Lines::skip(std::size_t bytes) {
  number_ += static_cast<std::size_t>(std::ranges::count(text_.substr(offset_, bytes), '\n'));
  offset_ += bytes;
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

std::string_view decode_text(std::string_view bytes, std::string_view file, std::string& storage) {
  if (bytes.starts_with("\xef\xbb\xbf")) {
    return bytes.substr(3);
  }
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (!big_endian && !bytes.starts_with("\xff\xfe")) {
    return bytes;
  }
  if (bytes.size() % 2 != 0) {
    throw InputError({file}, "the file is marked as UTF-16, but ends inside a character");
  }
  storage = utf16_to_utf8(bytes.substr(2), big_endian);
  return storage;
}

}  // namespace relucc
