// What each arithmetic gate means. Numbers are doubles, which hold every value of every type; where
// a product or quotient could round, they are first turned into whole numbers of grid steps.

#include "relucc/circuit/interpreter/meaning.hpp"

#include <algorithm>
#include <vector>

#include "relucc/core/big.hpp"
#include "relucc/core/exponential.hpp"

namespace relucc {
namespace {

Big in_steps(double value, int places) { return Big(std::ldexp(value, places)); }

// The value with that many steps, or the type's nearer end.
double saturated(const Big& steps, const Type& type) {
  const int places = type.fraction();
  const Big inside =
      std::clamp(steps, in_steps(type.range().low, places), in_steps(type.range().high, places));
  return std::ldexp(static_cast<double>(inside.convert_to<std::int64_t>()), -places);
}

// fixed<q> keeps the sign, and the magnitude modulo 2^(q+1).
double wrapped(double value, const Type& type) {
  return type.kind() == TypeKind::fixed ? std::fmod(value, power_of_two(type.fraction() + 1))
                                        : value;
}

Big signed_value(std::span<const double> word) {
  return word_value(word) - (word.back() != 0 ? Big(1) << word.size() : Big(0));
}

template <typename Number>
bool compares(GateKind kind, const Number& a, const Number& b) {
  switch (kind) {
    case GateKind::eq:
      return a == b;
    case GateKind::ne:
      return a != b;
    case GateKind::lt:
    case GateKind::signed_lt:
    case GateKind::below:
      return a < b;
    case GateKind::le:
    case GateKind::signed_le:
    case GateKind::at_most:
      return a <= b;
    case GateKind::gt:
    case GateKind::above:
      return a > b;
    case GateKind::ge:
    case GateKind::at_least:
      return a >= b;
    default:
      throw InternalError("a gate has no meaning");
  }
}

Big fold_words(GateKind kind, std::span<const Operand> operands) {
  Big total = word_value(operands[0].columns);
  for (const Operand& operand : operands.subspan(1)) {
    const Big next = word_value(operand.columns);
    if (kind == GateKind::add) {
      total += next;
    } else if ((kind == GateKind::min) == (next < total)) {
      total = next;
    }
  }
  return total;
}

// A gate from words to a word, before it is taken modulo 2^N.
Big word_meaning(const Gate& gate, std::span<const Operand> operands) {
  const std::span<const double> first = operands.front().columns;
  Big a = word_value(first);
  const Big b = word_value(operands.back().columns);
  const auto ones = [&] { return static_cast<std::size_t>(std::ranges::count(first, 1.0)); };
  switch (gate.kind) {
    case GateKind::add:
    case GateKind::min:
    case GateKind::max:
      return fold_words(gate.kind, operands);
    case GateKind::sub:
      return a - b;
    case GateKind::neg:
      return -a;
    case GateKind::mul:
      return a * b;
    case GateKind::div:
      return b == 0 ? Big(-1) : a / b;
    case GateKind::rem:
      return b == 0 ? a : a % b;
    case GateKind::majority:
      return 2 * ones() >= first.size() ? 1 : 0;
    case GateKind::parity:
      return ones() % 2;
    case GateKind::to_twos:
      return word_value(first.first(first.size() - 1)) * (first.back() != 0 ? -1 : 1);
    case GateKind::from_twos:
      return first.back() != 0 ? (Big(1) << (first.size() - 1)) - signed_value(first) : a;
    case GateKind::signed_add:
      return signed_value(first) + signed_value(operands[1].columns);
    case GateKind::signed_lt:
    case GateKind::signed_le:
      return compares(gate.kind, signed_value(first), signed_value(operands[1].columns)) ? 1 : 0;
    case GateKind::convert:
      return a;
    default:
      return compares(gate.kind, a, b) ? 1 : 0;
  }
}

// A gate from numbers to a bit.
bool test_meaning(const Gate& gate, std::span<const Operand> operands) {
  const double x = operands[0].columns[0];
  const std::span<const double> ends = gate.parameters;
  switch (gate.kind) {
    case GateKind::mod2:
      return std::fmod(std::floor(x), 2) != 0;
    case GateKind::in_closed:
      return ends[0] <= x && x <= ends[1];
    case GateKind::in_half_open:
      return ends[0] <= x && x < ends[1];
    case GateKind::in_left_open:
      return ends[0] < x && x <= ends[1];
    case GateKind::in_open:
      return ends[0] < x && x < ends[1];
    case GateKind::outside:
      return x < ends[0] || ends[1] <= x;
    case GateKind::is_point:
      return std::ranges::equal(operands, ends, {}, [](const Operand& o) { return o.columns[0]; });
    default:
      return compares(gate.kind, x, ends.empty() ? operands[1].columns[0] : ends[0]);
  }
}

double fixed_product(double a, double b, const Type& type) {
  const int q = type.fraction();
  const Big rounded = (abs(in_steps(a, q) * in_steps(b, q)) + (Big(1) << (q - 1))) >> q;
  const double size = saturated(rounded % (Big(1) << (2 * q + 1)), type);
  return (a < 0) != (b < 0) ? -size : size;
}

double quotient(double a, double b, const Type& type) {
  const int places = type.fraction();
  return b == 0 ? 0 : saturated(in_steps(a, 2 * places) / in_steps(b, places), type);
}

double median_of(std::span<const Operand> operands, const Type& type) {
  std::vector<double> sorted;
  for (const Operand& operand : operands) {
    sorted.push_back(operand.columns[0]);
  }
  std::ranges::sort(sorted);
  const double mean = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  return std::trunc(mean / type.range().step()) * type.range().step();
}

double fold_numbers(const Gate& gate, std::span<const Operand> operands) {
  double total = operands[0].columns[0];
  for (const Operand& operand : operands.subspan(1)) {
    const double next = operand.columns[0];
    if (gate.kind == GateKind::add) {
      total = wrapped(exact_sum(total, next), gate.type);
    } else {
      total = gate.kind == GateKind::min ? std::min(total, next) : std::max(total, next);
    }
  }
  return total;
}

double affine_value(const Gate& gate, std::span<const Operand> operands) {
  double total = gate.parameters.back();
  for (std::size_t k = 0; k < operands.size(); ++k) {
    total = exact_sum(total, exact_product(gate.parameters[k], operands[k].columns[0]));
  }
  return total;
}

// A gate that gives a number.
double number_meaning(const Gate& gate, std::span<const Operand> operands) {
  const std::span<const double> first = operands.front().columns;
  const double a = first[0];
  const double b = operands.back().columns[0];
  const Type& type = gate.type;
  const int places = type.fraction();
  switch (gate.kind) {
    case GateKind::add:
    case GateKind::min:
    case GateKind::max:
      return fold_numbers(gate, operands);
    case GateKind::sub:
      return wrapped(a - b, type);
    case GateKind::neg:
      return -a;
    case GateKind::mul:
      return type.kind() == TypeKind::fixed ? fixed_product(a, b, type) : a * b;
    case GateKind::div:
      return quotient(a, b, type);
    case GateKind::reciprocal:
      return quotient(1, a, type);
    case GateKind::abs:
      return std::abs(a);
    case GateKind::relu:
      return std::max(a, 0.0);
    case GateKind::median:
      return median_of(operands, type);
    case GateKind::floor:
      return wrapped(std::floor(a), type);
    case GateKind::ceil:
      return wrapped(std::ceil(a), type);
    case GateKind::whole:
      return std::floor(std::abs(a));
    case GateKind::fraction:
      return std::fmod(std::abs(a), 1);
    case GateKind::exp:
      return saturated(fixed_exp(static_cast<std::int64_t>(std::ldexp(a, places)), places), type);
    case GateKind::log:
      return saturated(fixed_log(static_cast<std::int64_t>(std::ldexp(a, places)), places), type);
    case GateKind::affine:
      return affine_value(gate, operands);
    case GateKind::decode:
      return saturated(word_value(first.first(first.size() - 1)) * (first.back() != 0 ? -1 : 1),
                       type);
    case GateKind::convert:
      return saturated(operands[0].type.is_bits() ? word_value(first) << places
                                                  : Big(std::trunc(std::ldexp(a, places))),
                       type);
    default:
      throw InternalError("a gate has no meaning");
  }
}

std::span<const double> table_entry(const Gate& gate, std::span<const Operand> operands) {
  std::size_t entry = 0;
  for (std::size_t k = operands.size(); k-- > 0;) {
    entry = entry * static_cast<std::size_t>(operands[k].type.value_count()) +
            value_rank(operands[k].type, operands[k].columns);
  }
  return gate.parameters.subspan(entry * gate.type.columns(), gate.type.columns());
}

}  // namespace

void evaluate_gate(const Gate& gate, std::span<const Operand> operands, std::span<double> result) {
  if (gate.kind == GateKind::constant) {
    std::ranges::copy(gate.parameters, result.begin());
  } else if (gate.kind == GateKind::table) {
    std::ranges::copy(table_entry(gate, operands), result.begin());
  } else if (gate.kind == GateKind::identity) {
    std::ranges::copy(operands[0].columns, result.begin());
  } else if (gate.kind == GateKind::mux) {
    std::ranges::copy(operands[operands[0].columns[0] != 0 ? 2 : 1].columns, result.begin());
  } else if (!gate.type.is_bits()) {
    result[0] = number_meaning(gate, operands) + 0.0;
  } else if (operands[0].type.is_bits()) {
    write_word(word_meaning(gate, operands), result);
  } else if (gate.kind == GateKind::encode) {
    write_word(abs(in_steps(operands[0].columns[0], operands[0].type.fraction())), result);
    result.back() = operands[0].columns[0] < 0 ? 1 : 0;
  } else if (gate.kind == GateKind::convert) {
    write_word(Big(std::trunc(operands[0].columns[0])), result);
  } else {
    result[0] = test_meaning(gate, operands) ? 1 : 0;
  }
}

}  // namespace relucc
