// Highway compiles this file once for each instruction set. The sets left out add nothing to these
// loops, or have vectors of no fixed size, which arrays cannot hold.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include "relucc/runtime/kernels.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "relucc/runtime/kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relucc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// How one instruction works on one vector of lanes: see Program.
template <typename Lane>
struct Arithmetic {
  static constexpr bool is_bytes = std::is_same_v<Lane, std::uint8_t>;
  // Unsigned, so that sums wrap.
  using Word = std::conditional_t<std::is_integral_v<Lane>, std::uint16_t, Lane>;
  using Number = typename Program<Lane>::Number;
  using Tag = hn::ScalableTag<Word>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t bytes = hn::MaxLanes(Tag()) * sizeof(Word);

#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE Vector spread(Number number) {
    return hn::Set(Tag(), static_cast<Word>(number));
  }
  static HWY_INLINE Vector subtract_bytes(Vector sum, Vector floor) {
    const int amount = hn::GetLane(floor) & 0xff;
    const int low = std::max((hn::GetLane(sum) & 0xff) - amount, 0);
    const int high = std::max((hn::GetLane(sum) >> 8) - amount, 0);
    return hn::Set(Tag(), static_cast<Word>(high << 8 | low));
  }
#else
  static HWY_INLINE Vector spread(Number number) {
    return hn::BitCast(Tag(), hn::Set(hn::Repartition<Number, Tag>(), number));
  }
  static HWY_INLINE Vector subtract_bytes(Vector sum, Vector floor) {
    const hn::Repartition<std::uint8_t, Tag> as_bytes;
    return hn::BitCast(Tag(),
                       hn::SaturatedSub(hn::BitCast(as_bytes, sum), hn::BitCast(as_bytes, floor)));
  }
#endif

  static HWY_INLINE Vector add_term(Vector sum, Vector weight, const Lane* source) {
    const Vector value = hn::Load(Tag(), reinterpret_cast<const Word*>(source));
    if constexpr (std::is_same_v<Lane, float>) {
      return hn::MulAdd(weight, value, sum);
    } else {
      // Doubles may round, and must then round alike on every processor: no fused multiply-add.
      return hn::Add(sum, hn::Mul(weight, value));
    }
  }

  static HWY_INLINE void finish(Vector sum, Vector floor, Lane* target) {
    if constexpr (is_bytes) {
      sum = subtract_bytes(sum, floor);
    } else if constexpr (std::is_integral_v<Lane>) {
      const hn::RebindToSigned<Tag> as_signed;
      sum = hn::BitCast(Tag(), hn::Max(hn::BitCast(as_signed, sum), hn::BitCast(as_signed, floor)));
    } else if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4) {
      sum = hn::Max(floor, sum);  // gives the second if it is NaN, as below
    } else {
      sum = hn::IfThenElse(hn::Lt(sum, floor), floor, sum);
    }
    hn::Store(sum, Tag(), reinterpret_cast<Word*>(target));
  }
};

template <typename Lane>
struct Cursor {
  const std::uint32_t* slots;
  const typename Program<Lane>::Number* numbers;
};

/// Weights and addresses stay in registers while an instruction sweeps the tile.
template <typename Lane, std::size_t... Term>
HWY_INLINE void execute_run(Cursor<Lane>& at, std::size_t instructions, Lane* slots,
                            std::size_t width, std::index_sequence<Term...> /*terms*/) {
  using Math = Arithmetic<Lane>;
  constexpr std::size_t terms = sizeof...(Term);
  do {
    Lane* const target = slots + at.slots[0] * width;
    const auto floor = Math::spread(at.numbers[0]);
    const auto bias = Math::spread(at.numbers[1]);
    [[maybe_unused]] const Lane* const sources[terms + 1] = {slots + at.slots[1 + Term] * width...};
    [[maybe_unused]] const typename Math::Vector weights[terms + 1] = {
        Math::spread(at.numbers[2 + Term])..., bias};
    at.slots += 1 + terms;
    at.numbers += 2 + terms;
    std::size_t block = 0;
    do {
      HWY_UNROLL(8)
      for (std::size_t byte = 0; byte < slot_alignment; byte += Math::bytes) {
        const std::size_t lane = block + byte / sizeof(Lane);
        auto sum = bias;
        ((sum = Math::add_term(sum, weights[Term], sources[Term] + lane)), ...);
        Math::finish(sum, floor, target + lane);
      }
      block += slot_alignment / sizeof(Lane);
    } while (block != width);
  } while (--instructions != 0);
}

template <typename Lane, std::size_t... Terms>
HWY_INLINE void execute_runs(const Program<Lane>& program, Lane* slots, std::size_t width,
                             std::index_sequence<Terms...> /*lengths*/) {
  Cursor<Lane> at{program.slots.data(), program.numbers.data()};
  for (const auto run : program.runs) {
    // Compilers make a jump table of this.
    (void)((run.terms == Terms &&
            (execute_run(at, run.instructions, slots, width, std::make_index_sequence<Terms>()),
             true)) ||
           ...);
  }
}

template <typename Lane>
void execute(const Program<Lane>& program, Lane* slots, std::size_t width) {
  execute_runs(program, slots, width, std::make_index_sequence<longest_instruction + 1>());
}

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
  sweep(hn::ScalableTag<std::uint8_t>());
  sweep(hn::CappedTag<std::uint8_t, 16>());
  sweep(hn::CappedTag<std::uint8_t, 1>());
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
  const hn::ScalableTag<std::uint8_t> tag;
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

void transpose(const std::uint8_t* source, std::size_t rows, std::size_t columns,
               std::uint8_t* target) {
#if HWY_TARGET != HWY_SCALAR
  if (rows >= square && columns >= square) {
    for (std::size_t left = 0; left < columns; left += square) {
      for (std::size_t top = 0; top < rows; top += square) {
        // At a ragged edge the last square overlaps the one before.
        const std::size_t row = std::min(top, rows - square);
        const std::size_t column = std::min(left, columns - square);
        transpose_square(source + row * columns + column, columns, target + column * rows + row,
                         rows);
      }
    }
    return;
  }
#endif
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      target[column * rows + row] = source[row * columns + column];
    }
  }
}

// Eight samples are packed into each byte first, which leaves an eighth as much to transpose.
// With g groups, sample s is bit s / g of group s % g, so that each plane is a run of samples.
constexpr int planes = 8;

bool rows_to_slots(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
                   std::uint8_t* slots, std::size_t width, std::vector<std::uint8_t>& scratch) {
  const std::size_t groups = (samples + planes - 1) / planes;
  const std::size_t size = groups * columns;
  scratch.resize(2 * size);
  std::uint8_t* const by_group = scratch.data();
  std::uint8_t* const by_column = by_group + size;
  std::fill_n(by_group, size, 0);
  int next_plane = 0;
  for (std::size_t first = 0; first < samples * columns; first += size) {
    const std::size_t count = std::min(size, samples * columns - first);
    if (!holds_only_bits(rows + first, count)) {
      return false;
    }
    put_plane(rows + first, count, next_plane++, by_group);
  }
  transpose(by_group, groups, columns, by_column);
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
  transpose(by_column, columns, groups, by_group);
  int next_plane = 0;
  for (std::size_t first = 0; first < samples * columns; first += size) {
    take_plane(by_group, std::min(size, samples * columns - first), next_plane++, rows + first);
  }
}

template <typename Lane>
constexpr LaneKernels<Lane> lane_kernels{execute<Lane>, convert<std::uint8_t, Lane>,
                                         convert<Lane, std::uint8_t>};

const Kernels* target_kernels() {
  static const Kernels kernels{hwy::TargetName(HWY_TARGET),
                               {lane_kernels<std::uint8_t>, lane_kernels<std::int16_t>,
                                lane_kernels<float>, lane_kernels<double>},
                               read_bits,
                               rows_to_slots,
                               slots_to_rows};
  return &kernels;
}

}  // namespace
}  // namespace relucc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relucc {

HWY_EXPORT(target_kernels);

const Kernels& best_kernels() { return *HWY_DYNAMIC_DISPATCH(target_kernels)(); }

}  // namespace relucc
#endif
