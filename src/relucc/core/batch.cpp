#include "relucc/core/batch.hpp"

#include <fmt/format.h>

#include <array>

#include "relucc/core/error.hpp"

namespace relucc {
namespace {

Batch whole_rows(const void* data, Element element, std::size_t count, std::size_t samples) {
  const std::size_t columns = samples == 0 ? 0 : count / samples;
  if (columns * samples != count) {
    throw InputError(fmt::format("{} values do not divide into {} samples", count, samples));
  }
  const auto size = static_cast<std::ptrdiff_t>(size_of(element));
  return {data, element, samples, columns, static_cast<std::ptrdiff_t>(columns) * size, size};
}

}  // namespace

std::size_t size_of(Element element) {
  constexpr std::array<std::size_t, 13> sizes{
      1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, sizeof(long double)};
  return sizes.at(static_cast<std::size_t>(element));
}

Batch row_major(std::span<const std::uint8_t> values, std::size_t samples) {
  return whole_rows(values.data(), Element::uint8, values.size(), samples);
}

Batch row_major(std::span<const double> values, std::size_t samples) {
  return whole_rows(values.data(), Element::float64, values.size(), samples);
}

}  // namespace relucc
