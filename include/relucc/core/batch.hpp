#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace relucc {

/// The types that a batch may hold, in the machine's byte order. A boolean is one byte, 0 or 1.
enum class Element : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  long_double,
};

[[nodiscard]] std::size_t size_of(Element element);

/// A view of [samples, columns] values. Strides count bytes and may be zero or negative, and
/// nothing need be aligned. Rows of contiguous bytes are the fastest to read.
struct Batch {
  const void* data = nullptr;
  Element element = Element::float64;
  std::size_t samples = 0;
  std::size_t columns = 0;
  std::ptrdiff_t sample_stride = 0;
  std::ptrdiff_t column_stride = 0;
};

/// Values in row-major order. Throws InputError unless they divide into that many samples.
[[nodiscard]] Batch row_major(std::span<const std::uint8_t> values, std::size_t samples);
[[nodiscard]] Batch row_major(std::span<const double> values, std::size_t samples);

}  // namespace relucc
