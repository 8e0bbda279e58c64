#include "relucc/core/type.hpp"

#include <fmt/format.h>

#include <vector>

#include "relucc/core/limits.hpp"

namespace relucc {
namespace {

constexpr int most_fraction_bits = 120;

// The numbers between the angle brackets of "name<1, 2>"; empty if the text is not of that form.
std::vector<double> type_arguments(std::string_view text, std::string_view name) {
  if (!text.starts_with(name) || !text.substr(name.size()).starts_with('<') ||
      !text.ends_with('>')) {
    return {};
  }
  std::vector<double> numbers;
  for (text.remove_prefix(name.size() + 1); !text.empty();) {
    const std::size_t end = text.find_first_of(",>");
    std::string_view item = text.substr(0, end);
    item.remove_prefix(std::min(item.find_first_not_of(" \t"), item.size()));
    const auto number = parse_exact(item.substr(0, item.find_last_not_of(" \t") + 1));
    if (!number || (text[end] == '>') != (end + 1 == text.size())) {
      return {};
    }
    numbers.push_back(*number);
    text.remove_prefix(end + 1);
  }
  return numbers;
}

int small_count(double value) {
  if (!Range{0, 1e9, 0}.contains(value)) {
    throw InputError(fmt::format("{} cannot be a number of bits", to_decimal(value)));
  }
  return static_cast<int>(value);
}

}  // namespace

Type Type::bits(std::size_t width) {
  if (width == 0 || width > limits::columns) {
    throw InputError(fmt::format("bits<{}>: a word has from 1 to {} bits", width, limits::columns));
  }
  return {TypeKind::bits, width, bit_range};
}

Type Type::fixed(int q) {
  if (q < 1 || q > limits::precision) {
    throw InputError(
        fmt::format("fixed<{}>: q must be from 1 to {}, past which float64 is not exact", q,
                    limits::precision));
  }
  const double largest = power_of_two(q + 1) - power_of_two(-q);
  return {TypeKind::fixed, 1, {-largest, largest, -q}};
}

Type Type::num(double low, double high, int fraction) {
  const Type type(TypeKind::num, 1, {low + 0.0, high + 0.0, fraction < 0 ? 0 : -fraction});
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("{}: {}", to_string(type), reason));
  };
  if (fraction < 0 || fraction > most_fraction_bits) {
    refuse(fmt::format("it may have from 0 to {} binary places", most_fraction_bits));
  }
  if (!(low <= high)) {
    refuse("the low end is above the high end");
  }
  if (type.range().magnitude() >= power_of_two(53 - fraction)) {
    refuse("its values need more than the 53 bits of float64; use bits<N> for wider numbers");
  }
  if (!type.range().contains(low) || !type.range().contains(high)) {
    refuse(fmt::format("its ends must be multiples of {}; num<lo,hi,f> has steps of 2^-f",
                       to_decimal(type.range().step())));
  }
  return type;
}

double Type::value_count() const {
  return is_bits() ? power_of_two(static_cast<int>(columns_))
                   : (range_.high - range_.low) / range_.step() + 1;
}

std::string to_string(const Type& type) {
  if (type.is_bits()) {
    return fmt::format("bits<{}>", type.columns());
  }
  if (type.kind() == TypeKind::fixed) {
    return fmt::format("fixed<{}>", type.fraction());
  }
  return fmt::format("num<{},{}{}>", to_decimal(type.range().low), to_decimal(type.range().high),
                     type.fraction() == 0 ? "" : fmt::format(",{}", type.fraction()));
}

Type parse_type(std::string_view text) {
  if (text == "bit") {
    return Type::bit();
  }
  if (const auto numbers = type_arguments(text, "bits"); numbers.size() == 1) {
    return Type::bits(static_cast<std::size_t>(small_count(numbers[0])));
  }
  if (const auto numbers = type_arguments(text, "fixed"); numbers.size() == 1) {
    return Type::fixed(small_count(numbers[0]));
  }
  if (const auto numbers = type_arguments(text, "num"); numbers.size() / 2 == 1) {
    return Type::num(numbers[0], numbers[1], numbers.size() == 3 ? small_count(numbers[2]) : 0);
  }
  throw InputError(
      fmt::format("{} is not a type; expected bit, bits<N>, fixed<q>, num<lo,hi> or num<lo,hi,f>",
                  in_quotes(text)));
}

std::uint64_t value_rank(const Type& type, std::span<const double> columns) {
  if (!type.is_bits()) {
    return static_cast<std::uint64_t>((columns[0] - type.range().low) / type.range().step());
  }
  std::uint64_t rank = 0;
  for (std::size_t bit = columns.size(); bit-- > 0;) {
    rank = 2 * rank + (columns[bit] != 0 ? 1 : 0);
  }
  return rank;
}

std::vector<double> value_at_rank(const Type& type, std::uint64_t rank) {
  if (!type.is_bits()) {
    return {type.range().low + static_cast<double>(rank) * type.range().step()};
  }
  std::vector<double> columns(type.columns());
  for (double& column : columns) {
    column = static_cast<double>(rank % 2);
    rank /= 2;
  }
  return columns;
}

}  // namespace relucc
