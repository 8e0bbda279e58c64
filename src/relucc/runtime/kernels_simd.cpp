// Highway compiles this file once for each instruction set. The sets left out add nothing to these
// loops, or have vectors of no fixed size, which arrays cannot hold.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include "relucc/runtime/kernels.hpp"

#include <algorithm>
#include <cstring>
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
  using Tag = hn::CappedTag<Word, slot_alignment / sizeof(Word)>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag()) * sizeof(Word) / sizeof(Lane);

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

  static HWY_INLINE Vector load(const Lane* source) {
    return hn::Load(Tag(), reinterpret_cast<const Word*>(source));
  }

  static HWY_INLINE Vector add_term(Vector sum, Vector weight, Vector value) {
    if constexpr (std::is_same_v<Lane, float>) {
      return hn::MulAdd(weight, value, sum);
    } else {
      // Doubles may round, and must then round alike on every processor: no fused multiply-add.
      return hn::Add(sum, hn::Mul(weight, value));
    }
  }

  static HWY_INLINE void store(Vector value, Lane* target) {
    hn::Store(value, Tag(), reinterpret_cast<Word*>(target));
  }

  static HWY_INLINE Vector finish(Vector sum, Vector floor) {
    if constexpr (is_bytes) {
      return subtract_bytes(sum, floor);
    } else if constexpr (std::is_integral_v<Lane>) {
      const hn::RebindToSigned<Tag> as_signed;
      return hn::BitCast(Tag(),
                         hn::Max(hn::BitCast(as_signed, sum), hn::BitCast(as_signed, floor)));
    } else if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4) {
      return hn::Max(floor, sum);  // gives the second if it is NaN, as below
    } else {
      return hn::IfThenElse(hn::Lt(sum, floor), floor, sum);
    }
  }
};

/// One instruction of a Program, on the slots that start at `slots`.
template <typename Lane>
struct Instruction {
  const std::uint32_t* code;
  const typename Program<Lane>::Number* numbers;
  Lane* slots;
  std::size_t width;

  [[nodiscard]] std::size_t terms() const { return code[0] / 2; }
  [[nodiscard]] bool is_wide() const { return code[0] % 2 != 0; }
  [[nodiscard]] Lane* target() const { return slots + code[1] * width; }
  [[nodiscard]] const Lane* source(std::size_t term) const {
    return slots + code[2 + term] * width;
  }
  [[nodiscard]] auto floor() const { return numbers[0]; }
  [[nodiscard]] auto bias() const { return numbers[1]; }
  [[nodiscard]] auto weight(std::size_t term) const { return numbers[2 + term]; }
};

/// The sums of this many vectors stay in registers, from the bias to the store.
template <std::size_t Vectors, typename Lane>
HWY_INLINE void execute_row(Instruction<Lane> row) {
  using Math = Arithmetic<Lane>;
  typename Math::Vector sums[Vectors];
  HWY_UNROLL(12)
  for (std::size_t part = 0; part < Vectors; ++part) {
    sums[part] = Math::spread(row.bias());
  }
  for (std::size_t term = 0; term < row.terms(); ++term) {
    const Lane* const source = row.source(term);
    const auto weight = Math::spread(row.weight(term));
    HWY_UNROLL(12)
    for (std::size_t part = 0; part < Vectors; ++part) {
      sums[part] = Math::add_term(sums[part], weight, Math::load(source + part * Math::lanes));
    }
  }
  Lane* const target = row.target();
  const auto floor = Math::spread(row.floor());
  HWY_UNROLL(12)
  for (std::size_t part = 0; part < Vectors; ++part) {
    Math::store(Math::finish(sums[part], floor), target + part * Math::lanes);
  }
}

/// A wide neuron sums the pairs as ever, and the high bytes on their own. Modulo 2^16, the first
/// sum less 256 times the second is that of the low bytes.
template <std::size_t Vectors>
HWY_INLINE void execute_wide_row(Instruction<std::uint8_t> row) {
  using Math = Arithmetic<std::uint8_t>;
  const auto zero = Math::spread(0);
  Math::Vector pairs[Vectors];
  Math::Vector highs[Vectors];
  HWY_UNROLL(4)
  for (std::size_t part = 0; part < Vectors; ++part) {
    pairs[part] = highs[part] = zero;
  }
  for (std::size_t term = 0; term < row.terms(); ++term) {
    const auto weight = Math::spread(row.weight(term));
    HWY_UNROLL(4)
    for (std::size_t part = 0; part < Vectors; ++part) {
      const auto value = Math::load(row.source(term) + part * Math::lanes);
      pairs[part] = Math::add_term(pairs[part], weight, value);
      highs[part] = Math::add_term(highs[part], weight, hn::ShiftRight<8>(value));
    }
  }
  std::uint8_t* const target = row.target();
  const auto bias = Math::spread(row.bias());
  const auto shift = static_cast<int>(row.floor());
  const auto kept_byte = [&](Math::Vector sum) HWY_ATTR {
    const auto result = Arithmetic<std::int16_t>::finish(hn::Add(sum, bias), zero);
    return hn::And(hn::ShiftRightSame(result, shift), Math::spread(0x00ff00ff));
  };
  HWY_UNROLL(4)
  for (std::size_t part = 0; part < Vectors; ++part) {
    const auto lows = hn::Sub(pairs[part], hn::ShiftLeft<8>(highs[part]));
    Math::store(hn::Or(kept_byte(lows), hn::ShiftLeft<8>(kept_byte(highs[part]))),
                target + part * Math::lanes);
  }
}

/// Runs the whole program on one strip of the slots after another, while a strip of this many
/// vectors fits. Returns the first lane that is left.
template <std::size_t Vectors, typename Lane>
HWY_NOINLINE std::size_t execute_strips(const Program<Lane>& program, Lane* slots,
                                        std::size_t width, std::size_t lane) {
  constexpr std::size_t lanes = Arithmetic<Lane>::lanes;
  constexpr std::size_t wide_vectors = std::min<std::size_t>(Vectors, 4);
  const std::uint32_t* const end = program.code.data() + program.code.size();
  for (; lane + Vectors * lanes <= width; lane += Vectors * lanes) {
    Instruction<Lane> row{program.code.data(), program.numbers.data(), slots + lane, width};
    while (row.code != end) {
      const std::size_t length = 2 + row.terms();
      if (!Arithmetic<Lane>::is_bytes || !row.is_wide()) {
        execute_row<Vectors>(row);
      } else if constexpr (Arithmetic<Lane>::is_bytes) {
        for (std::size_t part = 0; part < Vectors; part += wide_vectors) {
          execute_wide_row<wide_vectors>({row.code, row.numbers, row.slots + part * lanes, width});
        }
      }
      row.code += length;
      row.numbers += length;
    }
  }
  return lane;
}

template <typename Lane>
void execute(const Program<Lane>& program, Lane* slots, std::size_t width) {
  // Twelve sums, a weight and a product fit the sixteen registers of AVX2.
  std::size_t lane = execute_strips<12>(program, slots, width, 0);
  lane = execute_strips<8>(program, slots, width, lane);
  lane = execute_strips<4>(program, slots, width, lane);
  execute_strips<1>(program, slots, width, lane);
}

/// `Blocks` is the size of a slot in units of its alignment, or 0 if only `slot_bytes` says.
template <std::size_t Blocks>
HWY_NOINLINE void run_adders_on(std::span<const Adder> adders, std::uint8_t* slots,
                                std::size_t slot_bytes) {
  const hn::CappedTag<std::uint32_t, slot_alignment / sizeof(std::uint32_t)> tag;
  const std::size_t width =
      (Blocks == 0 ? slot_bytes : Blocks * slot_alignment) / sizeof(std::uint32_t);
  auto* const words = reinterpret_cast<std::uint32_t*>(slots);
  for (const Adder& adder : adders) {
    const std::uint32_t* const first = words + adder.sources[0] * width;
    const std::uint32_t* const second = words + adder.sources[1] * width;
    const std::uint32_t* const third = words + adder.sources[2] * width;
    std::uint32_t* const sum = words + adder.sum * width;
    std::uint32_t* const carry = words + adder.carry * width;
    const auto inversion = hn::Set(tag, adder.inversion);
    HWY_UNROLL(12)
    for (std::size_t at = 0; at < width; at += hn::Lanes(tag)) {
      const auto a = hn::Load(tag, first + at);
      const auto b = hn::Load(tag, second + at);
      const auto c = hn::Xor(hn::Load(tag, third + at), inversion);
      const auto differ = hn::Xor(a, b);
      hn::Store(hn::Xor(differ, c), tag, sum + at);
      hn::Store(hn::Or(hn::And(differ, c), hn::AndNot(differ, a)), tag, carry + at);
    }
  }
}

void run_adders(std::span<const Adder> adders, std::uint8_t* slots, std::size_t slot_bytes) {
  if (slot_bytes == best_plane_bytes) {
    run_adders_on<best_plane_bytes / slot_alignment>(adders, slots, slot_bytes);
  } else {
    run_adders_on<0>(adders, slots, slot_bytes);
  }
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
  sweep(hn::CappedTag<std::uint8_t, slot_alignment>());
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
  const std::size_t size = Packing(samples, columns).size;
  int plane = 0;
  for (std::size_t first = 0; first < samples * columns; first += size) {
    take_plane(packed, std::min(size, samples * columns - first), plane++, rows + first);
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
constexpr LaneKernels<Lane> lane_kernels{execute<Lane>, convert<std::uint8_t, Lane>,
                                         convert<Lane, std::uint8_t>};

const Kernels* target_kernels() {
  static const Kernels kernels{hwy::TargetName(HWY_TARGET),
                               {lane_kernels<std::uint8_t>, lane_kernels<std::int16_t>,
                                lane_kernels<float>, lane_kernels<double>},
                               read_bits,
                               rows_to_slots,
                               slots_to_rows,
                               pack,
                               unpack,
                               transpose,
                               run_adders};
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
