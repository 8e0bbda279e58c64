#include "relucc/gadgets/dictionaries.hpp"
#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/tables.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

Affine affine_form(const Site& site) {
  Word terms{site.gate.parameters.back()};
  for (std::size_t k = 0; k < site.operands.size(); ++k) {
    terms.push_back(site.gate.parameters[k] * site.number(k));
  }
  return sum(terms);
}

}  // namespace

Word lean_gate(Context& context, const Site& site) {
  const Gate& gate = site.gate;
  switch (gate.kind) {
    case GateKind::constant:
      return {gate.parameters.begin(), gate.parameters.end()};
    case GateKind::identity:
      return site.operands[0];
    case GateKind::mux:
      return gate.type.is_bits()
                 ? choose_word(context, site.number(0), site.operands[1], site.operands[2])
                 : Word{choose_number(context, site.number(0), site.number(1), site.number(2))};
    case GateKind::table:
      return lean_table(context, site);
    case GateKind::affine:
      return {affine_form(site)};
    case GateKind::convert:
      return converted(context, site.operands[0], site.types[0], gate.type);
    default:
      return site.types[0].is_bits() ? lean_word_gate(context, site)
                                     : lean_number_gate(context, site);
  }
}

}  // namespace relucc::gadgets
