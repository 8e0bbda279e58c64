// Highway compiles this file once for each instruction set. The sets left out add nothing to these
// loops, or have vectors of no fixed size, which arrays cannot hold.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include "relucc/runtime/kernels.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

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
  using Tag = hn::CappedTag<Word, slot_alignment / sizeof(Word)>;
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
      HWY_UNROLL(4)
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

/// Rows of bytes at a fixed distance.
template <typename Byte>
struct EvenRows {
  Byte* first;
  std::ptrdiff_t stride;
  HWY_INLINE Byte* operator[](std::size_t row) const {
    return first + static_cast<std::ptrdiff_t>(row) * stride;
  }
};

struct ChosenRows {
  const std::uint8_t* slots;
  std::size_t width;
  const std::uint32_t* chosen;
  HWY_INLINE const std::uint8_t* operator[](std::size_t row) const {
    return slots + chosen[row] * width;
  }
};

#if HWY_TARGET != HWY_SCALAR
constexpr std::size_t square = 16;
using SquareTag = hn::Full128<std::uint8_t>;

/// Four perfect shuffles of the rows transpose a square of 16 by 16. Returns the OR of its rows.
template <typename Source>
HWY_INLINE hn::Vec<SquareTag> transpose_square(Source source, std::size_t row, std::size_t column,
                                               EvenRows<std::uint8_t> target) {
  const SquareTag tag;
  auto all = hn::Zero(tag);
  hn::Vec<SquareTag> stages[5][square];
  HWY_UNROLL(16)
  for (std::size_t line = 0; line < square; ++line) {
    stages[0][line] = hn::LoadU(tag, source[row + line] + column);
    all = hn::Or(all, stages[0][line]);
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
    hn::StoreU(stages[4][line], tag, target[column + line] + row);
  }
  return all;
}

template <typename Source>
bool transpose_by_squares(Source source, std::size_t rows, std::size_t columns,
                          EvenRows<std::uint8_t> target) {
  // Patches of one cache line each way, so that no line is fetched twice.
  constexpr std::size_t patch = 64;
  const SquareTag tag;
  auto all = hn::Zero(tag);
  for (std::size_t top = 0; top < rows; top += patch) {
    for (std::size_t column = 0; column < columns; column += square) {
      for (std::size_t row = top; row < std::min(top + patch, rows); row += square) {
        // At a ragged edge the last square overlaps the one before.
        all = hn::Or(all, transpose_square(source, std::min(row, rows - square),
                                           std::min(column, columns - square), target));
      }
    }
  }
  return hn::AllTrue(tag, hn::Eq(hn::And(all, hn::Set(tag, 1)), all));
}
#endif

/// False unless every byte is 0 or 1.
template <typename Source>
bool transpose(Source source, std::size_t rows, std::size_t columns,
               EvenRows<std::uint8_t> target) {
#if HWY_TARGET != HWY_SCALAR
  if (rows >= square && columns >= square) {
    return transpose_by_squares(source, rows, columns, target);
  }
#endif
  unsigned all = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint8_t* const line = source[row];
    for (std::size_t column = 0; column < columns; ++column) {
      all |= target[column][row] = line[column];
    }
  }
  return all <= 1;
}

bool rows_to_slots(const std::uint8_t* rows, std::ptrdiff_t stride, std::size_t samples,
                   std::size_t columns, std::uint8_t* slots, std::size_t width) {
  return transpose(EvenRows<const std::uint8_t>{rows, stride}, samples, columns,
                   {slots, static_cast<std::ptrdiff_t>(width)});
}

void slots_to_rows(const std::uint8_t* slots, std::size_t width,
                   std::span<const std::uint32_t> chosen, std::size_t samples, std::uint8_t* rows) {
  transpose(ChosenRows{slots, width, chosen.data()}, chosen.size(), samples,
            {rows, std::ssize(chosen)});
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
