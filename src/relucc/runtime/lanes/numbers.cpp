#include "relucc/runtime/lanes/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "relucc/runtime/batch/inputs.hpp"

namespace relucc {
namespace {

/// Some samples of one column of a batch.
struct StridedColumn {
  const std::byte* first;
  std::ptrdiff_t stride;
  std::size_t samples;

  template <typename Value>
  [[nodiscard]] Value at(std::size_t sample) const {
    Value value{};
    std::memcpy(&value, first + static_cast<std::ptrdiff_t>(sample) * stride, sizeof value);
    return value;
  }
};

// A port's grid has every whole number, and its ends are below 2^53.
template <typename Value, typename Lane>
bool load_integer_column(StridedColumn column, const Range& range, int offset, Lane* lanes) {
  const double low = std::ceil(std::is_signed_v<Value> ? range.low : std::max(range.low, 0.0));
  const auto least = static_cast<std::uint64_t>(static_cast<std::int64_t>(low));
  std::uint64_t farthest = 0;
  for (std::size_t sample = 0; sample < column.samples; ++sample) {
    const auto value = column.at<Value>(sample);
    farthest = std::max(farthest, static_cast<std::uint64_t>(value) - least);
    lanes[sample] = static_cast<Lane>(static_cast<Lane>(value) + static_cast<Lane>(offset));
  }
  const auto most = static_cast<std::int64_t>(std::floor(range.high));
  return low <= range.high && farthest <= static_cast<std::uint64_t>(most) - least;
}

template <typename Value, typename Lane>
bool load_float_column(StridedColumn column, const Range& range, int offset, Lane* lanes) {
  const double step = range.step();
  const double steps_in_one = 1 / step;
  const double low = range.low;
  const double high = range.high;
  for (std::size_t sample = 0; sample < column.samples; ++sample) {
    const auto value = static_cast<double>(column.at<Value>(sample));
    const bool is_within = value >= low && value <= high;  // which a NaN is not
    if (!is_within ||
        static_cast<double>(static_cast<std::int64_t>(value * steps_in_one)) * step != value) {
      return false;
    }
    lanes[sample] = static_cast<Lane>(value + offset);
  }
  return true;
}

template <typename Value, typename Lane>
bool load_columns_of(const Batch& batch, std::size_t first, std::span<const Range> ranges,
                     int offset, const LaneSlots<Lane>& slots) {
  // The cache lines of so many rows stay at hand from one column to the next.
  constexpr std::size_t most_rows = 128;
  for (std::size_t done = 0; done < slots.samples; done += most_rows) {
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      const StridedColumn column{address_of(batch, first + done, index), batch.sample_stride,
                                 std::min(most_rows, slots.samples - done)};
      Lane* const lanes = slots.lanes + index * slots.width + done;
      if constexpr (std::is_integral_v<Value>) {
        if (!load_integer_column<Value>(column, ranges[index], offset, lanes)) {
          return false;
        }
      } else if (!load_float_column<Value>(column, ranges[index], offset, lanes)) {
        return false;
      }
    }
  }
  return true;
}

/// Fills `Samples` rows from left to right, and meanwhile fetches the memory of as many `next`.
template <std::size_t Samples, typename Lane>
void store_rows(const Lane* lanes, std::size_t width, std::span<const std::uint32_t> chosen,
                double shift, double* rows, const double* next) {
  for (std::size_t column = 0; column < chosen.size(); ++column) {
    __builtin_prefetch(next + column * Samples, 1);
    std::array<Lane, Samples> values{};
    std::copy_n(lanes + chosen[column] * width, Samples, values.begin());
    for (std::size_t sample = 0; sample < Samples; ++sample) {
      rows[sample * chosen.size() + column] = values[sample] + shift;
    }
  }
}

}  // namespace

template <typename Lane>
bool load_valid_numbers(const Batch& batch, std::size_t first, std::span<const Range> ranges,
                        int offset, const LaneSlots<Lane>& slots) {
  if (batch.element == Element::float16 || batch.element == Element::long_double) {
    return false;
  }
  return with_stored_type(batch.element, [&]<typename Value>(Value) {
    return load_columns_of<Value>(batch, first, ranges, offset, slots);
  });
}

template <typename Lane>
void store_numbers(const LaneSlots<Lane>& slots, std::span<const std::uint32_t> chosen, int offset,
                   double* rows) {
  constexpr std::size_t together = 8;
  // Adding, even +0, also turns -0 into 0.
  const double shift = -offset;
  std::size_t done = 0;
  for (; done + together <= slots.samples; done += together) {
    const std::size_t next = std::min(done + together, slots.samples - together);
    store_rows<together>(slots.lanes + done, slots.width, chosen, shift,
                         rows + done * chosen.size(), rows + next * chosen.size());
  }
  for (; done < slots.samples; ++done) {
    double* const row = rows + done * chosen.size();
    store_rows<1>(slots.lanes + done, slots.width, chosen, shift, row, row);
  }
}

template bool load_valid_numbers(const Batch&, std::size_t, std::span<const Range>, int,
                                 const LaneSlots<std::uint8_t>&);
template bool load_valid_numbers(const Batch&, std::size_t, std::span<const Range>, int,
                                 const LaneSlots<std::int16_t>&);
template bool load_valid_numbers(const Batch&, std::size_t, std::span<const Range>, int,
                                 const LaneSlots<float>&);
template bool load_valid_numbers(const Batch&, std::size_t, std::span<const Range>, int,
                                 const LaneSlots<double>&);
template void store_numbers(const LaneSlots<std::uint8_t>&, std::span<const std::uint32_t>, int,
                            double*);
template void store_numbers(const LaneSlots<std::int16_t>&, std::span<const std::uint32_t>, int,
                            double*);
template void store_numbers(const LaneSlots<float>&, std::span<const std::uint32_t>, int, double*);
template void store_numbers(const LaneSlots<double>&, std::span<const std::uint32_t>, int, double*);

}  // namespace relucc
