#include "relucc/runtime/batch/bit_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "relucc/runtime/batch/bit_kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relucc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Compilers vectorise a loop of this fixed length even at -O2.
constexpr std::size_t fixed_block = 32;

template <typename From, typename To>
void convert(const From* HWY_RESTRICT from, std::size_t count, To* HWY_RESTRICT to) {
  std::size_t at = 0;
  for (; at + fixed_block <= count; at += fixed_block) {
    for (std::size_t lane = 0; lane < fixed_block; ++lane) {
      to[at + lane] = static_cast<To>(from[at + lane] != 0 ? 1 : 0);
    }
  }
  for (; at < count; ++at) {
    to[at] = static_cast<To>(from[at] != 0 ? 1 : 0);
  }
}

/// Non-zero if an element is neither 0 nor `one`.
template <typename Raw>
HWY_INLINE Raw match_bits(const std::byte* HWY_RESTRICT elements, Raw one, std::size_t count,
                          std::uint8_t* HWY_RESTRICT bits) {
  Raw stray = 0;
  for (std::size_t at = 0; at < count; ++at) {
    Raw raw = 0;
    std::memcpy(&raw, elements + at * sizeof(Raw), sizeof(Raw));
    bits[at] = raw == one ? 1 : 0;
    stray |= raw == one ? 0 : raw;
  }
  return stray;
}

template <typename Raw>
bool read_bits_as(const std::byte* elements, std::uint64_t one, std::size_t count,
                  std::uint8_t* bits) {
  Raw stray = 0;
  std::size_t at = 0;
  for (; at + fixed_block <= count; at += fixed_block) {
    stray |= match_bits(elements + at * sizeof(Raw), static_cast<Raw>(one), fixed_block, bits + at);
  }
  stray |= match_bits(elements + at * sizeof(Raw), static_cast<Raw>(one), count - at, bits + at);
  return stray == 0;
}

bool read_bits(const std::byte* elements, std::size_t size, std::uint64_t one, std::size_t count,
               std::uint8_t* bits) {
  switch (size) {
    case 1:
      return read_bits_as<std::uint8_t>(elements, one, count, bits);
    case 2:
      return read_bits_as<std::uint16_t>(elements, one, count, bits);
    case 4:
      return read_bits_as<std::uint32_t>(elements, one, count, bits);
    case 8:
      return read_bits_as<std::uint64_t>(elements, one, count, bits);
    default:
      return false;
  }
}

/// Calls step(tag, at) on vectors that cover `count` bytes, as wide ones as fit.
template <typename Step>
HWY_INLINE void sweep_bytes(std::size_t count, Step step) {
  std::size_t at = 0;
  const auto sweep = [&](auto tag) HWY_ATTR {
    for (; at + hn::Lanes(tag) <= count; at += hn::Lanes(tag)) {
      step(tag, at);
    }
  };
  sweep(hn::CappedTag<std::uint8_t, slot_alignment>());
  sweep(hn::CappedTag<std::uint8_t, 32>());
  sweep(hn::CappedTag<std::uint8_t, 16>());
  sweep(hn::CappedTag<std::uint8_t, 1>());
}

/// The processor does not look ahead of stores, nor across pages. The address need not be valid.
HWY_INLINE void fetch_ahead(const std::uint8_t* place, std::size_t distance) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(place) + distance;
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-no-int-to-ptr)
}

void put_plane(const std::uint8_t* bits, std::size_t count, int plane, std::uint8_t* packed) {
  sweep_bytes(count, [&](auto tag, std::size_t at) HWY_ATTR {
    const auto moved = hn::ShiftLeftSame(hn::LoadU(tag, bits + at), plane);
    hn::StoreU(hn::Or(hn::LoadU(tag, packed + at), moved), tag, packed + at);
  });
}

void take_plane(const std::uint8_t* packed, std::size_t count, int plane, std::uint8_t* bits) {
  sweep_bytes(count, [&](auto tag, std::size_t at) HWY_ATTR {
    const auto moved = hn::ShiftRightSame(hn::LoadU(tag, packed + at), plane);
    hn::StoreU(hn::And(moved, hn::Set(tag, 1)), tag, bits + at);
  });
}

bool holds_only_bits(const std::uint8_t* bytes, std::size_t count) {
  const hn::CappedTag<std::uint8_t, slot_alignment> tag;
  auto all = hn::Zero(tag);
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= count; at += hn::Lanes(tag)) {
    all = hn::Or(all, hn::LoadU(tag, bytes + at));
  }
  return hn::AllTrue(tag, hn::Eq(hn::And(all, hn::Set(tag, 1)), all)) &&
         std::all_of(bytes + at, bytes + count, [](std::uint8_t byte) { return byte <= 1; });
}

#if HWY_TARGET != HWY_SCALAR
constexpr std::size_t square = 16;

/// Four perfect shuffles of the rows transpose a square of 16 by 16.
HWY_INLINE void transpose_square(const std::uint8_t* source, std::size_t source_stride,
                                 std::uint8_t* target, std::size_t target_stride) {
  const hn::Full128<std::uint8_t> tag;
  hn::Vec<decltype(tag)> stages[5][square];
  HWY_UNROLL(16)
  for (std::size_t line = 0; line < square; ++line) {
    stages[0][line] = hn::LoadU(tag, source + line * source_stride);
  }
  HWY_UNROLL(4)
  for (std::size_t stage = 0; stage < 4; ++stage) {
    HWY_UNROLL(8)
    for (std::size_t line = 0; line < square / 2; ++line) {
      const auto upper = stages[stage][line];
      const auto lower = stages[stage][line + square / 2];
      stages[stage + 1][2 * line] = hn::InterleaveLower(tag, upper, lower);
      stages[stage + 1][2 * line + 1] = hn::InterleaveUpper(tag, upper, lower);
    }
  }
  HWY_UNROLL(16)
  for (std::size_t line = 0; line < square; ++line) {
    hn::StoreU(stages[4][line], tag, target + line * target_stride);
  }
}
#endif

void transpose(const std::uint8_t* source, std::size_t source_stride, std::size_t rows,
               std::size_t columns, std::uint8_t* target, std::size_t target_stride) {
#if HWY_TARGET != HWY_SCALAR
  if (rows >= square && columns >= square) {
    for (std::size_t left = 0; left < columns; left += square) {
      for (std::size_t top = 0; top < rows; top += square) {
        // At a ragged edge the last square overlaps the one before.
        const std::size_t row = std::min(top, rows - square);
        const std::size_t column = std::min(left, columns - square);
        transpose_square(source + row * source_stride + column, source_stride,
                         target + column * target_stride + row, target_stride);
      }
    }
    return;
  }
#endif
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      target[column * target_stride + row] = source[row * source_stride + column];
    }
  }
}

void copy_planes(Pieces<const std::uint8_t> source, Pieces<std::uint8_t> target, std::size_t count,
                 std::size_t bytes, std::size_t piece_bytes) {
  const std::size_t lead = 32 * slot_alignment / (bytes + 1) + 1;
  for (std::size_t plane = 0; plane < count; ++plane) {
    const std::uint8_t* from = source.first + plane * source.plane_stride;
    std::uint8_t* to = target.first + plane * target.plane_stride;
    for (std::size_t done = 0; done < bytes; done += piece_bytes) {
      sweep_bytes(std::min(piece_bytes, bytes - done), [&](auto tag, std::size_t at) HWY_ATTR {
        fetch_ahead(from + at, lead * source.plane_stride);
        fetch_ahead(to + at, lead * target.plane_stride);
        hn::StoreU(hn::LoadU(tag, from + at), tag, to + at);
      });
      from += source.piece_stride;
      to += target.piece_stride;
    }
  }
}

constexpr int planes = 8;

/// The bytes of a packed array, and how many of the first have a sample in every bit.
struct Packing {
  Packing(std::size_t samples, std::size_t columns)
      : size((samples + planes - 1) / planes * columns),
        full(samples * columns - std::min(samples * columns, (planes - 1) * size)) {}

  std::size_t size;
  std::size_t full;
};

bool pack(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
          std::uint8_t* packed) {
  const Packing packing(samples, columns);
  bool are_bits = true;
  sweep_bytes(packing.full, [&](auto tag, std::size_t at) HWY_ATTR {
    auto byte = hn::Zero(tag);
    auto seen = hn::Zero(tag);
    HWY_UNROLL(8)
    for (std::size_t plane = planes; plane != 0; --plane) {
      const auto bit = hn::LoadU(tag, rows + (plane - 1) * packing.size + at);
      byte = hn::Add(hn::Add(byte, byte), bit);
      seen = hn::Or(seen, bit);
    }
    hn::StoreU(byte, tag, packed + at);
    are_bits &= hn::AllTrue(tag, hn::Eq(hn::And(seen, hn::Set(tag, 1)), seen));
  });
  std::fill(packed + packing.full, packed + packing.size, 0);
  int plane = 0;
  for (std::size_t first = packing.full; first < samples * columns; first += packing.size) {
    const std::size_t count = std::min(packing.size - packing.full, samples * columns - first);
    are_bits &= holds_only_bits(rows + first, count);
    put_plane(rows + first, count, plane++, packed + packing.full);
  }
  return are_bits;
}

void unpack(const std::uint8_t* packed, std::size_t samples, std::size_t columns,
            std::uint8_t* rows) {
  const Packing packing(samples, columns);
  sweep_bytes(packing.full, [&](auto tag, std::size_t at) HWY_ATTR {
    auto byte = hn::LoadU(tag, packed + at);
    HWY_UNROLL(8)
    for (std::size_t plane = 0; plane < planes; ++plane) {
      std::uint8_t* const target = rows + plane * packing.size + at;
      fetch_ahead(target, 8 * slot_alignment);
      hn::StoreU(hn::And(byte, hn::Set(tag, 1)), tag, target);
      byte = hn::ShiftRight<1>(byte);
    }
  });
  int plane = 0;
  for (std::size_t first = packing.full; first < samples * columns; first += packing.size) {
    const std::size_t count = std::min(packing.size - packing.full, samples * columns - first);
    take_plane(packed + packing.full, count, plane++, rows + first);
  }
}

// Packing first leaves an eighth as much to transpose.
bool rows_to_slots(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
                   std::uint8_t* slots, std::size_t width, std::vector<std::uint8_t>& scratch) {
  const std::size_t groups = (samples + planes - 1) / planes;
  const std::size_t size = groups * columns;
  scratch.resize(2 * size);
  std::uint8_t* const by_group = scratch.data();
  std::uint8_t* const by_column = by_group + size;
  if (!pack(rows, samples, columns, by_group)) {
    return false;
  }
  transpose(by_group, columns, groups, columns, by_column, groups);
  for (std::size_t column = 0; column < columns; ++column) {
    std::uint8_t* bits = slots + column * width;
    for (int plane = 0; plane < planes; ++plane, bits += groups) {
      take_plane(by_column + column * groups, groups, plane, bits);
    }
  }
  return true;
}

void slots_to_rows(const std::uint8_t* slots, std::size_t width,
                   std::span<const std::uint32_t> chosen, std::size_t samples, std::uint8_t* rows,
                   std::vector<std::uint8_t>& scratch) {
  const std::size_t groups = (samples + planes - 1) / planes;
  const std::size_t columns = chosen.size();
  const std::size_t size = groups * columns;
  scratch.resize(2 * size);
  std::uint8_t* const by_group = scratch.data();
  std::uint8_t* const by_column = by_group + size;
  std::fill_n(by_column, size, 0);
  for (std::size_t column = 0; column < columns; ++column) {
    const std::uint8_t* bits = slots + chosen[column] * width;
    for (int plane = 0; plane < planes; ++plane, bits += groups) {
      put_plane(bits, groups, plane, by_column + column * groups);
    }
  }
  transpose(by_column, groups, columns, groups, by_group, columns);
  unpack(by_group, samples, columns, rows);
}

template <typename Lane>
constexpr LaneConversions<Lane> conversions{convert<std::uint8_t, Lane>,
                                            convert<Lane, std::uint8_t>};

const BitKernels* target_bit_kernels() {
  static const BitKernels kernels{
      {conversions<std::int16_t>, conversions<float>, conversions<double>},
      read_bits,
      rows_to_slots,
      slots_to_rows,
      pack,
      unpack,
      transpose,
      copy_planes};
  return &kernels;
}

}  // namespace
}  // namespace relucc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relucc {

HWY_EXPORT(target_bit_kernels);

const BitKernels& best_bit_kernels() { return *HWY_DYNAMIC_DISPATCH(target_bit_kernels)(); }

}  // namespace relucc
#endif
