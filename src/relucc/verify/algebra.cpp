// A solver cannot match two multipliers of 32 bits, but algebra can. Take the result minus what it
// should be, and multiply out. If all that remains is a multiple of 2^N, the words of N bits are
// equal.

#include <optional>
#include <utility>

#include "relucc/verify/lemma.hpp"
#include "relucc/verify/polynomial.hpp"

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

/// Adds the gate's value. On fixed<q>, a sum of two that stays in range has not wrapped.
bool add_meaning(const Lemma& lemma, Polynomial& polynomial) {
  const std::vector<std::vector<Digit>> words = operand_digits(lemma);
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
      return !is_fixed || words.size() <= 2;
    case GateKind::affine:
      for (std::size_t operand = 0; operand < words.size(); ++operand) {
        add_word(operand, lemma.gate.parameters[operand]);
      }
      polynomial.add(Dyadic(1), {}, lemma.gate.parameters.back());
      return true;
    case GateKind::mul:
      for (std::size_t i = 0; i < words[0].size(); ++i) {
        for (std::size_t j = 0; i + j < words[0].size(); ++j) {
          polynomial.add(signed_power(1, i + j), {}, words[0][i].value, words[1][j].value);
        }
      }
      return !is_fixed;
    default:
      return false;
  }
}

}  // namespace

bool prove_by_algebra(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  const std::size_t results = lemma.result_columns.size();
  const std::size_t widest = lemma.gate.kind == GateKind::mul ? 1024 : 16384;
  Polynomial polynomial(facts, deadline);
  if (lemma.result_columns.back() + std::size_t{1} != results ||
      lemma.gate.type.columns() > widest || !add_meaning(lemma, polynomial)) {
    return false;
  }
  for (std::size_t place = 0; place < results; ++place) {
    polynomial.add(signed_power(-1, place), {}, Affine::of(lemma.program.outputs[place]));
  }
  const bool wraps = lemma.gate.type.is_bits();
  return std::move(polynomial)
      .vanishes(wraps ? std::optional(static_cast<int>(results)) : std::nullopt);
}

}  // namespace relucc::verification
