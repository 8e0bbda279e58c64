// A solver cannot match two multipliers of 32 bits, but algebra can. Take the result minus what it
// should be, and multiply out. If all that remains is a multiple of 2^N, the words of N bits are
// equal.

#include <array>
#include <optional>
#include <utility>

#include "relucc/verify/bounds/assume.hpp"
#include "relucc/verify/bounds/cases.hpp"
#include "relucc/verify/bounds/polynomial.hpp"
#include "relucc/verify/lemmas/lemma.hpp"

namespace relucc::verification {
namespace {

/// One column of an operand, worth `weight`.
struct Digit {
  Dyadic weight;
  Affine value;
};

Dyadic signed_power(double sign, std::size_t exponent) {
  return Dyadic(sign, static_cast<int>(exponent));
}

std::vector<std::vector<Digit>> operand_digits(const Lemma& lemma) {
  std::vector<std::vector<Digit>> words;
  std::size_t next = 0;
  for (const Type& type : lemma.operand_types) {
    words.emplace_back();
    for (std::size_t place = 0; place < type.columns(); ++place) {
      const bool is_sign = lemma.gate.kind == GateKind::signed_add && place + 1 == type.columns();
      words.back().push_back(
          {signed_power(is_sign ? -1 : 1, place), lemma.operands[next++].form()});
    }
  }
  return words;
}

/// Adds a sum of words and of products of words, less some multiple of 2^width.
void add_parts(std::span<const SumPart> parts, std::span<const std::vector<Digit>> words,
               std::size_t width, Polynomial& polynomial) {
  const std::vector<Digit> one{{Dyadic(1), 1}};
  for (const SumPart& part : parts) {
    const std::vector<Digit>& a = words[0];
    const std::vector<Digit>& b = part.is_product ? words[1] : one;
    words = words.subspan(part.is_product ? 2 : 1);
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < b.size() && part.shift + i + j < width; ++j) {
        polynomial.add(signed_power(part.negative ? -1 : 1, part.shift + i + j), {}, a[i].value,
                       b[j].value);
      }
    }
  }
}

/// Adds the gate's value, before it wraps.
bool add_meaning(const Lemma& lemma, Polynomial& polynomial) {
  const std::vector<std::vector<Digit>> words = operand_digits(lemma);
  if (!lemma.parts.empty()) {
    add_parts(lemma.parts, words, lemma.gate.type.columns(), polynomial);
    return true;
  }
  const auto add_word = [&](std::size_t operand, double factor) {
    for (const Digit& digit : words[operand]) {
      polynomial.add(digit.weight, {}, digit.value, factor);
    }
  };
  const GateKind kind = lemma.gate.kind;
  const bool is_fixed = lemma.gate.type.kind() == TypeKind::fixed;
  switch (kind) {
    case GateKind::identity:
    case GateKind::add:
    case GateKind::signed_add:
    case GateKind::sub:
    case GateKind::neg:
      for (std::size_t operand = 0; operand < words.size(); ++operand) {
        add_word(operand,
                 kind == GateKind::neg || (kind == GateKind::sub && operand == 1) ? -1 : 1);
      }
      return !is_fixed || kind != GateKind::add || words.size() == 2;
    case GateKind::affine:
      for (std::size_t operand = 0; operand < words.size(); ++operand) {
        add_word(operand, lemma.gate.parameters[operand]);
      }
      polynomial.add(Dyadic(1), {}, lemma.gate.parameters.back());
      return true;
    case GateKind::mul:
      add_parts(std::array{SumPart{.is_product = true}}, words, words[0].size(), polynomial);
      return true;
    case GateKind::mux:
      add_word(1, 1);
      for (std::size_t place = 0; place < words[1].size(); ++place) {
        polynomial.add(words[1][place].weight, {}, words[0][0].value,
                       words[2][place].value - words[1][place].value);
      }
      return true;
    default:
      return false;
  }
}

// Of the values that differ from a sum by multiples of the modulus, the type has one of each sign.
bool keeps_sign_of_sum(const Lemma& lemma, const Facts& facts) {
  Affine total = lemma.operands[0].form();
  total.add(lemma.operands[1].form(), lemma.gate.kind == GateKind::sub ? -1 : 1);
  const Affine result = Affine::of(lemma.program.outputs[0]);
  return prove_by_cases(facts, -result, no_gate, {total}) &&
         prove_by_cases(facts, result, no_gate, {-total});
}

// With the signs fixed, the size of the result is |a b| + half a step, less under a step, less a
// multiple of the modulus.
bool multiplies_with_signs(const Lemma& lemma, const Facts& claims, std::array<bool, 2> negative,
                           Deadline& deadline) {
  const Range& range = lemma.gate.type.range();
  Facts facts = claims;
  const auto assume_sign = [&](std::size_t operand) {
    return negative[operand]
               ? assume_between(facts, lemma.operands[operand], -infinity, -range.step())
               : assume_between(facts, lemma.operands[operand], 0, infinity);
  };
  if (!assume_sign(0) || !assume_sign(1) || !narrow_through_relus(facts, deadline)) {
    return true;
  }
  const double sign = negative[0] == negative[1] ? 1 : -1;
  const Affine size = sign * Affine::of(lemma.program.outputs[0]);
  const Range sizes{0, range.high, no_grid};
  Polynomial alone(facts, deadline);
  alone.add(Dyadic(1), {}, size);
  if (!lies_within(std::move(alone).bound(sizes, width_of(range)), sizes)) {
    return false;
  }
  Polynomial dropped(facts, deadline);
  dropped.add(Dyadic(sign), {}, lemma.operands[0].form(), lemma.operands[1].form());
  dropped.add(Dyadic(1), {}, range.step() / 2 - size);
  const std::optional<Range> residue =
      std::move(dropped).residue(lemma.gate.type.fraction() + 1, range.step());
  return residue && residue->low >= 0 && residue->high < range.step();
}

bool multiplies_fixed(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  for (const bool first : {false, true}) {
    for (const bool second : {false, true}) {
      if (!multiplies_with_signs(lemma, facts, {first, second}, deadline)) {
        return false;
      }
    }
  }
  return true;
}

// Some neighbouring digits of a whole number: taking them off leaves less than the lowest of them,
// and a multiple of twice the highest.
bool takes_digits(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  constexpr std::uint32_t widest = 52;
  const std::uint32_t lowest = lemma.result_columns.front();
  const std::uint32_t end = lemma.result_columns.back() + 1;
  const Type& from = lemma.operand_types[0];
  if (from.is_bits() || from.fraction() != 0 || end > widest ||
      end - lowest != lemma.result_columns.size()) {
    return false;
  }
  Polynomial rest(facts, deadline);
  rest.add(Dyadic(1), {}, lemma.operands[0].form());
  for (std::uint32_t place = lowest; place < end; ++place) {
    rest.add(signed_power(-1, place), {}, Affine::of(lemma.program.outputs[place - lowest]));
  }
  const std::optional<Range> residue = std::move(rest).residue(static_cast<int>(end));
  return residue && residue->low >= 0 && residue->high < power_of_two(static_cast<int>(lowest));
}

}  // namespace

bool prove_by_algebra(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  const GateKind kind = lemma.gate.kind;
  if (kind == GateKind::convert && lemma.gate.type.is_bits()) {
    return takes_digits(lemma, facts, deadline);
  }
  if (kind == GateKind::mul && lemma.gate.type.kind() == TypeKind::fixed) {
    return multiplies_fixed(lemma, facts, deadline);
  }
  const std::size_t results = lemma.result_columns.size();
  const std::size_t widest = kind == GateKind::mul ? 1024 : 16384;
  Polynomial polynomial(facts, deadline);
  if (lemma.result_columns.back() + std::size_t{1} != results ||
      lemma.gate.type.columns() > widest || !add_meaning(lemma, polynomial)) {
    return false;
  }
  for (std::size_t place = 0; place < results; ++place) {
    polynomial.add(signed_power(-1, place), {}, Affine::of(lemma.program.outputs[place]));
  }
  const Type& type = lemma.gate.type;
  if (type.kind() == TypeKind::fixed && (kind == GateKind::add || kind == GateKind::sub)) {
    return std::move(polynomial).is_multiple(type.fraction() + 1) &&
           keeps_sign_of_sum(lemma, facts);
  }
  return std::move(polynomial)
      .is_multiple(type.is_bits() ? std::optional(static_cast<int>(results)) : std::nullopt);
}

}  // namespace relucc::verification
