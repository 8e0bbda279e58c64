#pragma once

#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace relucc {

/// These paths stand for the open streams themselves.
inline constexpr std::string_view standard_input = "/dev/stdin";
inline constexpr std::string_view standard_output = "/dev/stdout";

/// The whole file. Throws InputError with the path and the system's reason.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// Whether the bytes start as a safetensors file does, with the length of a header in JSON.
[[nodiscard]] inline bool looks_like_tensors(std::string_view bytes) {
  return bytes.size() > 8 && bytes[7] == '\0' && bytes[8] == '{';
}

/// A file that appears under its name only once it is whole. Until `commit`, bytes go to a
/// temporary file beside it, which the destructor removes. Failures throw InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Replaces bytes already written, for a header whose contents are known last.
  void overwrite(std::size_t offset, std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty for a device or pipe, which is written in place
  std::FILE* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The bytes of an array, as the machine holds them.
template <typename Element>
[[nodiscard]] std::string_view bytes_of(std::span<const Element> elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

}  // namespace relucc
