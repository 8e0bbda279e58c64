#include "relucc/io/input_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/gzip.hpp"
#include "relucc/io/text_bytes.hpp"

namespace relucc {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 28;

}  // namespace

void InputFile::Closer::operator()(std::FILE* file) const { std::fclose(file); }

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()),
      file_(path == standard_input ? fdopen(dup(STDIN_FILENO), "rb")
                                   : std::fopen(path.c_str(), "rb")) {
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

std::string InputFile::read_all() {
  std::string bytes;
  for (std::size_t chunk = size_.value_or(65535) + 1;; chunk = std::size_t{1} << 20) {
    const std::size_t filled = bytes.size();
    if (filled + chunk > (size_ ? limits::file_bytes : limits::file_bytes / 8)) {
      throw InputError({name_}, fmt::format("the limit is {} GiB for a file, {} for a stream",
                                            limits::file_bytes >> 30U, limits::file_bytes >> 33U));
    }
    bytes.resize(filled + chunk);
    bytes.resize(filled + read(std::span(bytes).subspan(filled)));
    if (bytes.size() < filled + chunk) {
      return bytes;
    }
  }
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
  std::string start = file_.peek(3);
  if (is_gzip(start)) {
    throw InputError({name()}, "the file is compressed; unpack it first");
  }
  mark_ = byte_order_mark(start);
  file_.read(std::span(start).first(mark_.size()));
}

void LineStream::refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  // Doubling keeps the search for the end of a long line linear.
  const std::size_t wanted = std::max<std::size_t>(std::size_t{1} << 16, buffer_.size() / 2 * 2);
  std::string bytes(wanted, '\0');
  bytes.resize(file_.read(bytes));
  has_more_ = bytes.size() == wanted;
  if (mark_.size() == 2) {
    // The two halves of a surrogate pair are decoded together.
    if (has_more_ && (bytes[wanted - (mark_[0] == '\xff' ? 1 : 2)] & 0xfc) == 0xd8) {
      bytes.resize(wanted + 2);
      bytes.resize(wanted + file_.read(std::span(bytes).last(2)));
    }
    bytes = decode_utf16(bytes, mark_, name());
  }
  buffer_ += bytes;
}

bool LineStream::next(std::string& line) {
  while (true) {
    std::string_view rest = std::string_view(buffer_).substr(position_);
    const TextLine taken = take_line(rest);
    if (taken.text.size() > longest_line) {
      throw InputError({name(), line_number_ + 1},
                       fmt::format("the line is longer than {} bytes", longest_line));
    }
    // The next two bytes may still belong to the line's end.
    if (!has_more_ || rest.size() >= 2) {
      line = taken.text;
      line_end_ = taken.end;
      position_ = buffer_.size() - rest.size();
      break;
    }
    refill();
  }
  if (line.empty() && line_end_.empty()) {
    return false;
  }
  ++line_number_;
  if (std::ranges::any_of(line, [](unsigned char byte) { return byte >= 0x80; })) {
    line = as_utf8(line);
  }
  return true;
}

}  // namespace relucc
