#include <algorithm>

#include "relucc/core/limits.hpp"
#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// The addend's bits from column `first` on, as a number, before its gate.
Affine window(const Addend& addend, std::size_t first, std::size_t count) {
  if (first >= addend.shift) {
    return joined(part_of(addend.bits, first - addend.shift, count));
  }
  const std::size_t gap = addend.shift - first;
  return gap >= count
             ? Affine()
             : power_of_two(static_cast<int>(gap)) * joined(part_of(addend.bits, 0, count - gap));
}

// A limb of every addend is a number, gated by one neuron, and their sum is free. Its low digits
// are the result's, and the others are carried into the next limb.
Word sum_by_limbs(Context& context, std::span<const Addend> addends, std::size_t width,
                  WordForm form) {
  const auto spare = static_cast<std::size_t>(std::bit_width(addends.size() - 1));
  const std::size_t room = limb_bits(context, std::max<std::size_t>(spare, 1));
  const std::size_t wanted = number_limb(context.options.format, width);
  const std::size_t limb =
      form != WordForm::usual && wanted <= room ? wanted : even_block(width, room);
  Word result;
  Affine carry;
  for (std::size_t first = 0; first < width; first += limb) {
    const std::size_t count = std::min(limb, width - first);
    Word parts{carry};
    for (const Addend& addend : addends) {
      parts.push_back(gated(context, addend.gate, window(addend, first, count)));
    }
    const Word digits = digits_of(context, sum(parts));
    std::ranges::move(resized(digits, count), std::back_inserter(result));
    // Rounding the carry's bound up to a power of two would take room that the next limb needs.
    const double most = std::ldexp(context.range(sum(parts)).high, -static_cast<int>(count));
    carry = context.between(joined(part_of(digits, count, digits.size())), 0, std::floor(most));
  }
  return result;
}

// The bits that stand in each column, with the gates applied.
std::vector<Word> bit_columns(Context& context, std::span<const Addend> addends,
                              std::size_t width) {
  std::vector<Word> columns(width);
  for (const Addend& addend : addends) {
    for (std::size_t k = 0; k < addend.bits.size() && addend.shift + k < width; ++k) {
      if (Affine bit = gated(context, addend.gate, addend.bits[k]); bit != Affine()) {
        columns[addend.shift + k].push_back(std::move(bit));
      }
    }
  }
  return columns;
}

// One layer of counters, each from up to seven bits of a column to the digits of their sum.
std::vector<Word> count_columns(Context& context, const std::vector<Word>& columns) {
  constexpr std::size_t counter = 7;
  std::vector<Word> next(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (std::size_t first = 0; first < columns[column].size(); first += counter) {
      const Word digits = digits_of(context, sum(part_of(columns[column], first, counter)));
      for (std::size_t k = 0; k < digits.size() && column + k < columns.size(); ++k) {
        if (digits[k] != Affine()) {
          next[column + k].push_back(digits[k]);
        }
      }
    }
  }
  return next;
}

Word sum_by_columns(Context& context, std::span<const Addend> addends, std::size_t width) {
  std::vector<Word> columns = bit_columns(context, addends, width);
  // The lowest column has room for a third bit, as the carry into the addition.
  const auto is_tall = [&](const Word& column) {
    return column.size() > (&column == columns.data() ? 3 : 2);
  };
  while (std::ranges::any_of(columns, is_tall)) {
    columns = count_columns(context, columns);
  }
  const Affine carry = columns[0].size() == 3 ? columns[0][2] : Affine();
  Word a;
  Word b;
  for (Word& column : columns) {
    column.resize(2);
    a.push_back(column[0]);
    b.push_back(column[1]);
  }
  return add_two(context, a, b, carry, width);
}

// Before the work, which for a product is the square of the operands' size.
void check_sum_size(std::span<const Addend> addends, std::size_t width) {
  const auto terms = sum_of<std::size_t>(addends, [&](const Addend& addend) {
    return std::min(addend.bits.size(), width - std::min(width, addend.shift));
  });
  if (terms > limits::weights / 8) {
    throw InputError("it has more than " + std::to_string(limits::weights / 8) +
                     " bits to add up, which would pass the limit on weights");
  }
}

}  // namespace

Word sum_words(Context& context, std::vector<Addend> addends, std::size_t width, WordForm form) {
  std::erase_if(addends,
                [&](const Addend& addend) { return addend.gate == 0 || addend.shift >= width; });
  check_sum_size(addends, width);
  const auto is_plain = [](const Addend& addend) { return addend.gate == 1; };
  const bool ripples =
      form == WordForm::usual && addends.size() <= 2 && std::ranges::all_of(addends, is_plain);
  if (context.options.shallow || ripples || addends.empty()) {
    return sum_by_columns(context, addends, width);
  }
  // Half of a row's bits count the addends, and the other half are the limb.
  const std::size_t most = std::size_t{1} << (limb_bits(context, 0) / 2);
  if (addends.size() <= most) {
    return sum_by_limbs(context, addends, width, form);
  }
  const std::size_t group = even_block(addends.size(), most);
  std::vector<Word> totals;
  for (std::size_t first = 0; first < addends.size(); first += group) {
    const auto part = std::span(addends).subspan(first, std::min(group, addends.size() - first));
    totals.push_back(sum_words(context, {part.begin(), part.end()}, width));
  }
  return sum_words(context, list_of(totals, [](const Word& total) { return Addend{total}; }), width,
                   form);
}

std::vector<Addend> partial_products(Bits a, Bits b) {
  // Constant gates cost nothing, and the zeros among them drop their addends.
  const auto constants = [](Bits bits) {
    return std::ranges::count_if(bits, &Affine::is_constant);
  };
  if (constants(a) > constants(b)) {
    std::swap(a, b);
  }
  return list_of(b.size(), [&](std::size_t shift) { return Addend{a, shift, b[shift]}; });
}

}  // namespace relucc::gadgets
