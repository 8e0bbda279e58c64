#include "relucc/gadgets/dictionaries.hpp"
#include "relucc/gadgets/logic.hpp"

namespace relucc::gadgets {

Word lean_gate(Context& context, const Site& site) {
  const Gate& gate = site.gate;
  Word result;
  if (is_bitwise(gate.kind)) {
    for (std::size_t column = 0; column < gate.type.columns(); ++column) {
      result.push_back(logic_gate(context, gate.kind, site.column(column)));
    }
  } else if (gate.kind == GateKind::constant) {
    result.assign(gate.parameters.begin(), gate.parameters.end());
  } else if (gate.kind == GateKind::slice) {
    const Bits part =
        Bits(site.operands[0])
            .subspan(static_cast<std::size_t>(gate.parameters[0]), gate.type.columns());
    result.assign(part.begin(), part.end());
  } else if (gate.kind == GateKind::concat || gate.kind == GateKind::identity) {
    for (const Word& part : site.operands) {
      result.insert(result.end(), part.begin(), part.end());
    }
  } else if (gate.kind == GateKind::mux && gate.type.is_bits()) {
    result = choose_word(context, site.number(0), site.operands[1], site.operands[2]);
  } else {
    throw InputError("this gate has no gadget yet");
  }
  return result;
}

}  // namespace relucc::gadgets
