// Which of the paper's networks stands for which gate.

#include "relucc/gadgets/paper/construction.hpp"

#include "relucc/circuit/properties.hpp"
#include "relucc/gadgets/dictionaries.hpp"
#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

using Found = std::optional<Construction>;

// Builders for the lemmas that take their operands as they stand.
template <auto Lemma>
Word of_word(Context& context, const Site& site) {
  return {Lemma(context, site.operands[0])};
}

template <auto Lemma>
Word of_two_words(Context& context, const Site& site) {
  return Lemma(context, site.operands[0], site.operands[1]);
}

Word build_constant(Context& context, const Site& site) {
  return list_of(site.gate.parameters,
                 [&](const double value) { return constant(context, value); });
}

Word build_identity(Context& context, const Site& site) {
  return list_of(site.operands[0], [&](const Affine& column) { return identity(context, column); });
}

Word build_logic(Context& context, const Site& site) {
  return list_of(site.gate.type.columns(), [&](std::size_t column) {
    return logic_column(context, site.gate.kind, site.column(column));
  });
}

Word build_shift(Context& context, const Site& site) {
  const std::span<const double> given = site.gate.parameters;
  const std::ptrdiff_t distance = given.empty() ? 1 : static_cast<std::ptrdiff_t>(given[0]);
  return shift(context, site.operands[0],
               site.gate.kind == GateKind::lshift ? distance : -distance);
}

Word build_word_sum(Context& context, const Site& site) { return add_all(context, site.operands); }

Word build_word_difference(Context& context, const Site& site) {
  return add(context, site.operands[0], complement(context, site.operands[1]));
}

Word build_encoder(Context& context, const Site& site) {
  return encode(context, site.number(0), site.types[0].fraction());
}

Word build_extremum(Context& context, const Site& site) {
  const bool is_least = site.gate.kind == GateKind::min;
  if (site.is_of_quantifier) {
    return {(is_least ? for_all : exists)(context, site.column(0))};
  }
  return {(is_least ? minimum : maximum)(context, site.column(0))};
}

Word build_magnitude(Context& context, const Site& site) {
  return {magnitude(context, site.number(0))};
}

Word build_mod2(Context& context, const Site& site) { return {mod2(context, site.number(0))}; }

Word build_median(Context& context, const Site& site) { return {median(context, site.column(0))}; }

Word build_fixed_sum(Context& context, const Site& site) {
  const double sign = site.gate.kind == GateKind::sub ? -1 : 1;
  Affine total = site.number(0);
  for (const Word& next : site.operands.subspan(1)) {
    total = modular_add(context, total, sign * next[0], site.gate.type.fraction());
  }
  return {total};
}

Word build_fixed_product(Context& context, const Site& site) {
  return {modular_multiply(context, site.number(0), site.number(1), site.gate.type.fraction())};
}

Word build_rounding(Context& context, const Site& site) {
  const Candidates candidates = Candidates::around(site.types[0]);
  return {site.gate.kind == GateKind::ceil ? ceiling(context, site.number(0), candidates)
                                           : floor(context, site.number(0), candidates)};
}

Word build_part(Context& context, const Site& site) {
  const Candidates candidates = Candidates::around_magnitude(site.types[0]);
  const Affine whole = whole_part(context, site.number(0), candidates);
  return {site.gate.kind == GateKind::whole
              ? whole
              : fractional_part(context, site.number(0), whole, candidates)};
}

Word build_interval(Context& context, const Site& site) { return {interval_gate(context, site)}; }

Word build_point(Context& context, const Site& site) {
  std::vector<int> places;
  for (std::size_t k = 0; k < site.types.size(); ++k) {
    if (!site.types[k].range().contains(site.gate.parameters[k])) {
      return {0};
    }
    places.push_back(site.types[k].fraction());
  }
  return {is_point(context, site.column(0), site.gate.parameters, places)};
}

Found on_words(GateKind kind, double operands, double bits) {
  if (has(kind, property::bitwise)) {
    return {{bits * logic_column_neurons(kind, operands), build_logic}};
  }
  switch (kind) {
    case GateKind::lshift:
    case GateKind::rshift:
      return {{bits, build_shift}};
    case GateKind::add:
      return {{std::ceil(std::log2(operands)) * add_neurons(bits), build_word_sum}};
    case GateKind::sub:
      return {{complement_neurons(bits) + add_neurons(bits), build_word_difference}};
    case GateKind::neg:
      return {{complement_neurons(bits), of_word<complement>}};
    case GateKind::mul:
      return {{multiply_neurons(bits), of_two_words<multiply>}};
    case GateKind::to_twos:
    case GateKind::from_twos:
      return {{switch_signing_neurons(bits), of_word<switch_signing>}};
    case GateKind::signed_add:
      return {{add_neurons(bits + 1), of_two_words<signed_add>}};
    case GateKind::majority:
      return {{median_neurons(bits) + 2, of_word<majority>}};
    case GateKind::decode:
      return {{2, of_word<decode>}};
    case GateKind::min:
    case GateKind::max:
      return bits == 1 ? Found({operands + minimum_neurons(operands), build_extremum}) : Found();
    default:
      return {};
  }
}

Found on_fixed_alone(GateKind kind, double operands, int q) {
  switch (kind) {
    case GateKind::add:
    case GateKind::sub:
      return {{(operands - 1) * modular_add_neurons(q), build_fixed_sum}};
    case GateKind::mul:
      return {{modular_multiply_neurons(q), build_fixed_product}};
    case GateKind::encode:
      return {{encode_neurons(q), build_encoder}};
    default:
      return {};
  }
}

// A whole number needs no rounding, and so no network.
Found rounding(GateKind kind, const Type& type) {
  if (type.fraction() == 0) {
    return {};
  }
  if (kind == GateKind::floor || kind == GateKind::ceil) {
    return {{Candidates::around(type).neurons(), build_rounding}};
  }
  const Candidates candidates = Candidates::around_magnitude(type);
  return {{candidates.neurons() + static_cast<double>(candidates.depth()) + 4, build_part}};
}

Found on_numbers(GateKind kind, std::span<const Type> types) {
  const auto operands = static_cast<double>(types.size());
  const Type& type = types[0];
  const bool is_fixed = type.kind() == TypeKind::fixed;
  if (has(kind, property::fixed_ends)) {
    return {{has(kind, property::both_ends) ? 4.0 : 2.0, build_interval}};
  }
  switch (kind) {
    case GateKind::relu:
      return {{1, of_word<neurons>}};
    case GateKind::abs:
      return {{2, build_magnitude}};
    case GateKind::min:
    case GateKind::max:
      return {{minimum_neurons(operands), build_extremum}};
    case GateKind::median:  // the paper has no network that rounds a mean back into R_q
      return is_fixed && types.size() % 2 == 0 ? Found()
                                               : Found({median_neurons(operands), build_median});
    case GateKind::floor:
    case GateKind::ceil:
    case GateKind::whole:
    case GateKind::fraction:
      return rounding(kind, type);
    case GateKind::mod2:
      return type.fraction() == 0 && type.range().magnitude() <= 2 ? Found({9, build_mod2})
                                                                   : Found();
    case GateKind::is_point:
      return {{point_neurons(operands), build_point}};
    default:
      return is_fixed ? on_fixed_alone(kind, operands, type.fraction()) : Found();
  }
}

}  // namespace

std::optional<Construction> construction(const Gate& gate, std::span<const Type> types) {
  const auto columns = static_cast<double>(gate.type.columns());
  if (gate.kind == GateKind::constant) {
    return gate.type.kind() == TypeKind::num ? Found() : Found({2 * columns, build_constant});
  }
  if (gate.kind == GateKind::identity) {
    return {{2 * columns, build_identity}};
  }
  if (gate.kind == GateKind::table) {
    return {{table_neurons(types), table}};
  }
  if (types.empty()) {
    return {};
  }
  return types[0].is_bits() ? on_words(gate.kind, static_cast<double>(types.size()),
                                       static_cast<double>(types[0].columns()))
                            : on_numbers(gate.kind, types);
}

}  // namespace relucc::gadgets::paper

relucc::Word relucc::gadgets::build_gate(Context& context, const Site& site) {
  // Lemma 9 puts the variable's value into the biases of each copy.
  const bool is_bias = site.is_of_quantifier && site.gate.kind == GateKind::constant;
  const auto found =
      context.options.paper && !is_bias ? paper::construction(site.gate, site.types) : std::nullopt;
  return found ? found->build(context, site) : lean_gate(context, site);
}
