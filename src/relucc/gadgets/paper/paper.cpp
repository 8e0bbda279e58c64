#include "relucc/gadgets/dictionaries.hpp"
#include "relucc/gadgets/paper/construction.hpp"

namespace relucc::gadgets {

std::optional<Word> paper_gate(Context& context, const Site& site) {
  // Lemma 9 puts the variable's value into the biases of each copy.
  if (site.is_of_quantifier && site.gate.kind == GateKind::constant) {
    return std::nullopt;
  }
  const std::optional<paper::Construction> found = paper::construction(site.gate, site.types);
  return found ? std::optional(found->build(context, site)) : std::nullopt;
}

}  // namespace relucc::gadgets
