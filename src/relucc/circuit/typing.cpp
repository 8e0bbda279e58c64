#include "relucc/circuit/typing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "relucc/core/limits.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/text.hpp"

namespace relucc::typing {
namespace {

constexpr std::size_t any_count = std::numeric_limits<std::size_t>::max();

void expect_count(std::size_t given, std::size_t least, std::size_t most, std::string_view noun) {
  if (given < least || given > most) {
    const std::string_view bound = given < least ? "at least " : "at most ";
    throw InputError(fmt::format("takes {}{}, not {}", least == most ? "" : bound,
                                 counted(given < least ? least : most, noun), given));
  }
}

void expect(Signature gate, std::size_t least, std::size_t most, std::size_t parameters = 0) {
  if (parameters == 0 && !gate.parameters.empty() && most > 1) {
    throw InputError("takes wires, not numbers; make a number a wire with 'const TYPE value'");
  }
  expect_count(gate.operands.size(), least, most, "operand");
  expect_count(gate.parameters.size(), parameters, parameters, "parameter");
  if (gate.type) {
    throw InputError("takes no type; its operands decide it");
  }
}

Type declared(Signature gate) {
  if (!gate.type) {
    throw InputError("needs the type of its result");
  }
  return *gate.type;
}

bool is_num(const Type& type) { return type.kind() == TypeKind::num; }

void expect_words(std::span<const Type> types) {
  for (const Type& type : types) {
    if (!type.is_bits()) {
      throw InputError(fmt::format("takes bits<N>, not {}", to_string(type)));
    }
  }
}

void expect_numbers(std::span<const Type> types) {
  for (const Type& type : types) {
    if (type.is_bits()) {
      throw InputError(fmt::format("takes fixed<q> or num, not {}", to_string(type)));
    }
  }
}

// The operands' one type. For num, the least that holds them all.
Type common(std::span<const Type> types) {
  Type result = types[0];
  for (const Type& type : types.subspan(1)) {
    if (type == result) {
      continue;
    }
    if (!is_num(type) || !is_num(result)) {
      throw InputError(fmt::format("operands must have one type, but are {} and {}",
                                   to_string(types[0]), to_string(type)));
    }
    result = Type::num(std::min(result.range().low, type.range().low),
                       std::max(result.range().high, type.range().high),
                       std::max(result.fraction(), type.fraction()));
  }
  return result;
}

std::size_t whole_parameter(double value, std::size_t least, std::size_t most,
                            std::string_view what) {
  if (!Range{static_cast<double>(least), static_cast<double>(most), 0}.contains(value)) {
    throw InputError(fmt::format("{} must be a whole number from {} to {}, not {}", what, least,
                                 most, to_decimal(value)));
  }
  return static_cast<std::size_t>(value);
}

void expect_values(const Type& type, std::span<const double> columns) {
  for (const double column : columns) {
    if (!type.range().contains(column)) {
      throw InputError(fmt::format("{} is not a {} of {}", to_decimal(column),
                                   type.is_bits() ? "bit" : "value", to_string(type)));
    }
  }
}

// Σ weight(k) · operand k + bias, as a num.
template <typename Weight>
Type weighted_sum(std::span<const Type> types, Weight weight, double bias) {
  double low = bias;
  double high = bias;
  int places = std::max(0, -grid_exponent(bias));
  for (std::size_t k = 0; k < types.size(); ++k) {
    const double a = exact_product(weight(k), types[k].range().low);
    const double b = exact_product(weight(k), types[k].range().high);
    low = exact_sum(low, std::min(a, b));
    high = exact_sum(high, std::max(a, b));
    places = std::max(places, types[k].fraction() - grid_exponent(weight(k)));
  }
  return Type::num(low, high, places);
}

// A fixed<q> keeps its type; a num takes the one that `narrow` makes of it.
template <typename Narrow>
Type one_number(Signature gate, Narrow narrow) {
  expect(gate, 1, 1);
  expect_numbers(gate.operands);
  const Type& type = gate.operands[0];
  return is_num(type) ? narrow(type.range(), type.fraction()) : type;
}

double least_magnitude(const Range& range) { return std::max({range.low, -range.high, 0.0}); }

// An order statistic is monotone, so its ends are that statistic of the operands' ends.
template <typename Statistic>
Type order_statistic(Signature gate, int extra_places, Statistic statistic) {
  expect(gate, 1, any_count);
  const Type type = common(gate.operands);
  if (!is_num(type)) {
    return type;
  }
  auto lows = list_of(gate.operands, [](const Type& operand) { return operand.range().low; });
  auto highs = list_of(gate.operands, [](const Type& operand) { return operand.range().high; });
  std::ranges::sort(lows);
  std::ranges::sort(highs);
  return Type::num(statistic(lows), statistic(highs), type.fraction() + extra_places);
}

}  // namespace

Type constant(Signature gate) {
  const Type type = declared(gate);
  expect({gate.operands, gate.parameters, {}}, 0, 0, type.columns());
  expect_values(type, gate.parameters);
  return type;
}

Type identity(Signature gate) {
  expect(gate, 1, 1);
  return gate.operands[0];
}

Type mux(Signature gate) {
  expect(gate, 3, 3);
  if (!gate.operands[0].is_bit()) {
    throw InputError(
        fmt::format("the selector must be bits<1>, not {}", to_string(gate.operands[0])));
  }
  return common(gate.operands.subspan(1));
}

Type table(Signature gate) {
  const Type type = declared(gate);
  double entries = 1;
  for (const Type& operand : gate.operands) {
    entries *= operand.value_count();
  }
  if (entries * static_cast<double>(type.columns()) > static_cast<double>(limits::table_values)) {
    throw InputError(fmt::format("{:.3g} entries of {} pass the limit of {} columns in a table",
                                 entries, to_string(type), limits::table_values));
  }
  const auto count = static_cast<std::size_t>(entries);
  if (gate.parameters.size() != count * type.columns()) {
    throw InputError(fmt::format("its operands call for {}, but there are {}",
                                 counted(count, "value"), gate.parameters.size() / type.columns()));
  }
  expect_values(type, gate.parameters);
  return type;
}

Type comparison(Signature gate) {
  expect(gate, 2, 2);
  common(gate.operands);
  return Type::bit();
}

Type convert(Signature gate) {
  expect({gate.operands, gate.parameters, {}}, 1, 1);
  return declared(gate);
}

Type one_word(Signature gate) {
  expect_words(gate.operands);
  return identity(gate);
}

Type two_words(Signature gate) {
  expect(gate, 2, 2);
  return many_words(gate);
}

Type many_words(Signature gate) {
  expect(gate, 2, any_count);
  const Type type = common(gate.operands);
  expect_words(gate.operands);
  return type;
}

Type word_to_bit(Signature gate) {
  one_word(gate);
  return Type::bit();
}

Type shift(Signature gate) {
  expect_count(gate.parameters.size(), 0, 1, "parameter");
  for (const double distance : gate.parameters) {
    whole_parameter(distance, 0, limits::columns, "the distance");
  }
  return one_word({gate.operands, {}, gate.type});
}

Type slice(Signature gate) {
  expect(gate, 1, 1, 2);
  expect_words(gate.operands);
  const std::size_t width = gate.operands[0].columns();
  const std::size_t low = whole_parameter(gate.parameters[0], 0, width - 1, "the lowest bit");
  return Type::bits(whole_parameter(gate.parameters[1], 1, width - low, "the count"));
}

Type concat(Signature gate) {
  expect(gate, 1, any_count);
  expect_words(gate.operands);
  return Type::bits(sum_of<std::size_t>(gate.operands, &Type::columns));
}

Type decode(Signature gate) {
  const Type word = one_word(gate);
  if (word.columns() % 2 != 0 || word.columns() < 4) {
    throw InputError(fmt::format("takes bits<2q+2> with q at least 1, not {}", to_string(word)));
  }
  return Type::fixed(static_cast<int>(word.columns() / 2 - 1));
}

Type signed_word(Signature gate) {
  const Type word = one_word(gate);
  if (word.is_bit()) {
    throw InputError("takes a sign and at least one more bit, not bits<1>");
  }
  return word;
}

Type signed_add(Signature gate) { return Type::bits(two_words(gate).columns() + 1); }

Type signed_comparison(Signature gate) {
  two_words(gate);
  return Type::bit();
}

Type sign_extend(Signature gate) {
  expect(gate, 1, 1, 1);
  expect_words(gate.operands);
  return Type::bits(whole_parameter(gate.parameters[0], gate.operands[0].columns(), limits::columns,
                                    "the width"));
}

Type add(Signature gate) {
  expect(gate, 2, any_count);
  const Type type = common(gate.operands);
  return is_num(type) ? weighted_sum(gate.operands, [](std::size_t) { return 1.0; }, 0) : type;
}

Type sub(Signature gate) {
  expect(gate, 2, 2);
  const Type type = common(gate.operands);
  const auto sign = [](std::size_t k) { return k == 0 ? 1.0 : -1.0; };
  return is_num(type) ? weighted_sum(gate.operands, sign, 0) : type;
}

Type neg(Signature gate) {
  const Type type = identity(gate);
  return is_num(type) ? Type::num(-type.range().high, -type.range().low, type.fraction()) : type;
}

Type mul(Signature gate) {
  expect(gate, 2, 2);
  if (const Type type = common(gate.operands); !is_num(type)) {
    return type;
  }
  const Range& a = gate.operands[0].range();
  const Range& b = gate.operands[1].range();
  const auto [low, high] =
      std::minmax({exact_product(a.low, b.low), exact_product(a.low, b.high),
                   exact_product(a.high, b.low), exact_product(a.high, b.high)});
  return Type::num(low, high, -a.exponent - b.exponent);
}

Type div(Signature gate) {
  expect(gate, 2, 2);
  const Type type = common(gate.operands);
  if (!is_num(type)) {
    return type;
  }
  const Range& a = gate.operands[0].range();
  const Range& b = gate.operands[1].range();
  // Dividing by a power of two keeps the bound exact.
  const double divisor = power_of_two(std::ilogb(std::max(least_magnitude(b), b.step())));
  const double step = type.range().step();
  const double bound = std::floor(a.magnitude() / divisor / step) * step;
  const bool negative = (a.low < 0 && b.high > 0) || (a.high > 0 && b.low < 0);
  const bool positive = (a.high > 0 && b.high > 0) || (a.low < 0 && b.low < 0);
  return Type::num(negative ? -bound : 0, positive ? bound : 0, type.fraction());
}

Type min(Signature gate) {
  return order_statistic(gate, 0, [](const auto& sorted) { return sorted.front(); });
}

Type max(Signature gate) {
  return order_statistic(gate, 0, [](const auto& sorted) { return sorted.back(); });
}

Type median(Signature gate) {
  expect_numbers(gate.operands);
  const std::size_t count = gate.operands.size();
  return order_statistic(gate, count % 2 == 0 ? 1 : 0, [count](const auto& sorted) {
    return exact_sum(sorted[(count - 1) / 2], sorted[count / 2]) / 2;
  });
}

Type abs(Signature gate) {
  return one_number(gate, [](const Range& range, int places) {
    return Type::num(least_magnitude(range), range.magnitude(), places);
  });
}

Type relu(Signature gate) {
  return one_number(gate, [](const Range& range, int places) {
    return Type::num(rectified(range).low, rectified(range).high, places);
  });
}

Type floor(Signature gate) {
  return one_number(gate, [](const Range& range, int) {
    return Type::num(std::floor(range.low), std::floor(range.high));
  });
}

Type ceil(Signature gate) {
  return one_number(gate, [](const Range& range, int) {
    return Type::num(std::ceil(range.low), std::ceil(range.high));
  });
}

Type whole(Signature gate) {
  return one_number(gate, [](const Range& range, int) {
    return Type::num(std::floor(least_magnitude(range)), std::floor(range.magnitude()));
  });
}

Type fraction(Signature gate) {
  return one_number(gate, [](const Range& range, int places) {
    return Type::num(0, range.magnitude() < 1 ? range.magnitude() : 1 - range.step(), places);
  });
}

Type one_fixed(Signature gate) {
  const Type type = identity(gate);
  if (type.kind() != TypeKind::fixed) {
    throw InputError(fmt::format("takes fixed<q>, not {}; convert it first", to_string(type)));
  }
  return type;
}

Type encode(Signature gate) {
  number_to_bit(gate);
  const Range& range = gate.operands[0].range();
  const auto largest = static_cast<std::uint64_t>(range.magnitude() / range.step());
  return Type::bits(static_cast<std::size_t>(std::bit_width(largest | 1U)) + 1);
}

Type affine(Signature gate) {
  expect(gate, 1, any_count, gate.operands.size() + 1);
  for (const Type& type : gate.operands) {
    if (type.columns() != 1) {
      throw InputError(fmt::format("takes numbers and single bits, not {}", to_string(type)));
    }
  }
  const auto weight = [&](std::size_t k) { return gate.parameters[k]; };
  return weighted_sum(gate.operands, weight, gate.parameters.back());
}

Type number_to_bit(Signature gate) {
  expect(gate, 1, 1);
  expect_numbers(gate.operands);
  return Type::bit();
}

Type half_line(Signature gate) {
  expect(gate, 1, 1, 1);
  expect_numbers(gate.operands);
  return Type::bit();
}

Type interval(Signature gate) {
  expect(gate, 1, 1, 2);
  expect_numbers(gate.operands);
  if (gate.parameters[0] > gate.parameters[1]) {
    throw InputError(fmt::format("the interval starts at {}, above its end {}",
                                 to_decimal(gate.parameters[0]), to_decimal(gate.parameters[1])));
  }
  return Type::bit();
}

Type point(Signature gate) {
  expect(gate, 1, any_count, gate.operands.size());
  expect_numbers(gate.operands);
  return Type::bit();
}

}  // namespace relucc::typing
