#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace relucc {

/// A file or pipe that is read in pieces. Failures throw InputError with the path and the reason.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Empty for a pipe or device.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }
  /// How many bytes it filled: fewer than all only at the end of the file.
  std::size_t read(std::span<char> bytes);
  [[nodiscard]] std::string read_all();
  /// The next bytes, up to `count`, which a later `read` still gives.
  [[nodiscard]] std::string peek(std::size_t count);
  void seek(std::uint64_t offset);

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::optional<std::uint64_t> size_;
  std::string peeked_;
};

/// The lines of a text file as UTF-8, in bounded memory, as take_line cuts them. A byte-order
/// mark selects UTF-8 or UTF-16, and bytes that are not UTF-8 are read as Latin-1.
class LineStream {
 public:
  explicit LineStream(InputFile file);

  /// False at the end of the file.
  bool next(std::string& line);
  /// Of the last line given, from 1.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  [[nodiscard]] const std::string& line_end() const { return line_end_; }
  [[nodiscard]] const std::string& name() const { return file_.name(); }

 private:
  void refill();

  InputFile file_;
  std::string_view mark_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_number_ = 0;
  std::string line_end_;
  bool has_more_ = true;
};

}  // namespace relucc
