#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/batch.hpp"
#include "relucc/io/input_file.hpp"

namespace relucc {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads a NumPy array of [samples, columns], some rows at a time. Throws InputError.
class NpyReader {
 public:
  /// A flat array is taken as one sample of `columns` values, or as many samples of one.
  NpyReader(InputFile file, std::size_t columns);

  [[nodiscard]] std::size_t samples() const { return samples_; }
  [[nodiscard]] Element element() const { return element_; }
  /// The next rows, at most `most`, as a view of `storage`. No rows at the end.
  [[nodiscard]] Batch read(std::size_t most, std::vector<char>& storage);

 private:
  void set_shape(const std::vector<std::uint64_t>& shape);
  void read_exactly(std::span<char> bytes);

  InputFile file_;
  Element element_ = Element::uint8;
  bool is_swapped_ = false;
  bool is_column_major_ = false;
  std::size_t samples_ = 0;
  std::size_t columns_;
  std::size_t done_ = 0;
  std::uint64_t data_start_ = 0;
};

/// What precedes a row-major array of uint8 or float64. Its length does not depend on the shape.
[[nodiscard]] std::string npy_header(Element element, std::size_t samples, std::size_t columns);

}  // namespace relucc
