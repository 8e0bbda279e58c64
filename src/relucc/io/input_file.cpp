#include "relucc/io/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/core/text.hpp"

namespace relucc {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 28;

void append_code_point(std::string& text, std::uint32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  const unsigned tail = point < 0x800 ? 1 : (point < 0x10000 ? 2 : 3);
  text += static_cast<char>((0xff80U >> tail) | (point >> (6 * tail)));
  for (unsigned left = tail; left-- > 0;) {
    text += static_cast<char>(0x80U | ((point >> (6 * left)) & 0x3fU));
  }
}

}  // namespace

void InputFile::Closer::operator()(std::FILE* file) const { std::fclose(file); }

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), file_(std::fopen(path.c_str(), "rb")) {
  if (!file_) {
    fail();
  }
  std::error_code error;
  if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error) {
    size_ = size;
  }
}

void InputFile::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw InputError({name_}, fmt::format("cannot read the file: {}", reason));
}

std::size_t InputFile::read(std::span<char> bytes) {
  if (bytes.empty()) {
    return 0;
  }
  std::size_t count = peeked_.copy(bytes.data(), bytes.size());
  peeked_.erase(0, count);
  count += std::fread(bytes.data() + count, 1, bytes.size() - count, file_.get());
  if (std::ferror(file_.get()) != 0) {
    fail();
  }
  return count;
}

std::string InputFile::peek(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(bytes));
  peeked_.insert(0, bytes);
  return bytes;
}

void InputFile::seek(std::uint64_t offset) {
  peeked_.clear();
  if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) {
    fail();
  }
}

LineStream::LineStream(InputFile file) : file_(std::move(file)) {
  std::string mark = file_.peek(3);
  if (mark.starts_with("\xff\xfe") || mark.starts_with("\xfe\xff")) {
    encoding_ = mark.starts_with('\xff') ? Encoding::utf16_little : Encoding::utf16_big;
    file_.read(std::span(mark).first(2));
  } else if (mark == "\xef\xbb\xbf") {
    file_.read(mark);
  }
}

void LineStream::decode_utf16() {
  if (buffer_.size() % 2 != 0) {
    throw InputError({name()}, "the file is UTF-16, but ends inside a character");
  }
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  std::string text;
  for (std::size_t at = 0; at < buffer_.size(); at += 2) {
    const std::uint32_t unit = 256U * static_cast<unsigned char>(buffer_[at + high]) +
                               static_cast<unsigned char>(buffer_[at + 1 - high]);
    const std::uint32_t before = std::exchange(high_surrogate_, 0);
    if (unit >> 10U == 0x36) {
      high_surrogate_ = unit;
    } else if (unit >> 10U == 0x37 && before != 0) {
      append_code_point(text, 0x10000 + ((before & 0x3ffU) << 10U) + (unit & 0x3ffU));
    } else {
      append_code_point(text, unit);
    }
  }
  buffer_ = std::move(text);
}

bool LineStream::refill() {
  position_ = 0;
  buffer_.resize(std::size_t{1} << 16);
  buffer_.resize(file_.read(buffer_));
  if (encoding_ != Encoding::bytes) {
    decode_utf16();
  }
  return !buffer_.empty();
}

bool LineStream::next(std::string& line) {
  line.clear();
  bool ended = false;
  while (!ended && (position_ < buffer_.size() || refill())) {
    if (std::exchange(after_return_, false) && buffer_[position_] == '\n') {
      ++position_;
      continue;
    }
    const auto first = buffer_.begin() + static_cast<std::ptrdiff_t>(position_);
    const auto last =
        std::find_if(first, buffer_.end(), [](char byte) { return byte == '\n' || byte == '\r'; });
    line.append(first, last);
    ended = last != buffer_.end();
    after_return_ = ended && *last == '\r';
    position_ += static_cast<std::size_t>(last - first) + (ended ? 1 : 0);
    if (line.size() > longest_line) {
      throw InputError({name(), line_number_ + 1},
                       fmt::format("the line is longer than {} bytes", longest_line));
    }
  }
  if (!ended && line.empty()) {
    return false;
  }
  ++line_number_;
  if (std::ranges::any_of(line, [](unsigned char byte) { return byte >= 0x80; })) {
    line = as_utf8(line);
  }
  return true;
}

}  // namespace relucc
