// A solver cannot match two multipliers of 32 bits, but algebra can. Take the result minus what it
// should be, and replace steps by what they are, latest first. A carry leaves one sum and enters
// the next, so it cancels before its turn comes. A ReLU that is left must gate a number by a bit,
// which makes it a product. If all that remains is a multiple of 2^N, the words of N bits are
// equal.

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "relucc/verify/cases.hpp"
#include "relucc/verify/dyadic.hpp"
#include "relucc/verify/lemma.hpp"

namespace relucc::verification {
namespace {

/// A product of steps, latest first.
using Monomial = std::vector<std::uint32_t>;

/// relu(form) as bit · number, if fixing one step of two values decides the form's sign.
std::optional<std::pair<Affine, Affine>> as_product(const Facts& facts, const Affine& form) {
  for (const Term& term : form.terms()) {
    const Range range = facts.value(term.source);
    if (!is_two_valued(range)) {
      continue;
    }
    const double off = term.weight > 0 ? range.low : range.high;
    const double on = term.weight > 0 ? range.high : range.low;
    Affine number = substituted(form, term.source, on);
    if (interval_of(facts, number).low >= 0 &&
        interval_of(facts, substituted(form, term.source, off)).high <= 0 &&
        is_power_of_two(on - off)) {
      return std::pair(1 / (on - off) * (Affine::of(term.source) - off), std::move(number));
    }
  }
  return std::nullopt;
}

class Polynomial {
 public:
  explicit Polynomial(const Facts& facts) : facts_(facts) {}

  /// Adds coefficient · monomial · a · b.
  void add(const Dyadic& coefficient, const Monomial& monomial, const Affine& a,
           const Affine& b = 1) {
    for_each_term(a, monomial, [&](double first, const Monomial& partial) {
      Dyadic scaled_once;
      scaled_once.add(first, coefficient);
      for_each_term(b, partial, [&](double second, const Monomial& whole) {
        terms_[whole].add(second, scaled_once);
      });
    });
  }

  /// Whether it is always a multiple of 2^places, or with none given, zero.
  [[nodiscard]] bool vanishes(std::optional<int> places, Deadline& deadline) {
    constexpr std::size_t most_terms = 1 << 20;
    while (!terms_.empty()) {
      deadline.tick();
      auto node = terms_.extract(terms_.begin());
      int exponent = 0;
      for (const std::uint32_t step : node.key()) {
        exponent += std::min(facts_.value(step).exponent, coarsest_exponent);
      }
      if (node.mapped().sign() == 0 ||
          (places && node.mapped().is_multiple_of_power(*places - exponent))) {
        continue;
      }
      if (node.key().empty() || node.key().size() > 4 || terms_.size() > most_terms ||
          !open_latest(node.mapped(), node.key())) {
        return false;
      }
    }
    return true;
  }

 private:
  template <typename Visit>
  void for_each_term(const Affine& form, const Monomial& monomial, const Visit& visit) const {
    if (form.bias() != 0) {
      visit(form.bias(), monomial);
    }
    for (const Term& term : form.terms()) {
      Monomial product = monomial;
      const auto place = std::ranges::lower_bound(product, term.source, std::greater());
      if (place == product.end() || *place != term.source ||
          !lies_within(facts_.value(term.source), bit_range)) {
        product.insert(place, term.source);
      }
      visit(term.weight, product);
    }
  }

  bool open_latest(const Dyadic& coefficient, const Monomial& monomial) {
    const std::uint32_t step = monomial[0];
    const Monomial rest(monomial.begin() + 1, monomial.end());
    if (const Range range = facts_.value(step); range.low == range.high) {
      add(coefficient, rest, range.low);
      return true;
    }
    if (step < facts_.program.inputs) {
      return false;
    }
    const Affine form = form_of(facts_.program, step);
    if (facts_.program.steps.kind[step] == StepKind::sum || facts_.known[step].low >= 0) {
      add(coefficient, rest, form);
      return true;
    }
    const auto product = as_product(facts_, form);
    if (product) {
      add(coefficient, rest, product->first, product->second);
    }
    return product.has_value();
  }

  const Facts& facts_;
  std::map<Monomial, Dyadic, std::greater<>> terms_;
};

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
  Polynomial polynomial(facts);
  if (lemma.result_columns.back() + std::size_t{1} != results ||
      lemma.gate.type.columns() > widest || !add_meaning(lemma, polynomial)) {
    return false;
  }
  for (std::size_t place = 0; place < results; ++place) {
    polynomial.add(signed_power(-1, place), {}, Affine::of(lemma.program.outputs[place]));
  }
  const bool wraps = lemma.gate.type.is_bits();
  return polynomial.vanishes(wraps ? std::optional(static_cast<int>(results)) : std::nullopt,
                             deadline);
}

}  // namespace relucc::verification
