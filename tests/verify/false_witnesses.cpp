#include "verify/false_witnesses.hpp"

#include <random>

#include "relucc/circuit/copy.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/mapping/gates.hpp"
#include "relucc/mapping/words/recover.hpp"

namespace relucc::testing {
namespace {

/// A gate that can be changed.
struct Spelling {
  GateKind kind;
  std::vector<Wire> operands;
  std::vector<double> parameters;
};

class Forger {
 public:
  Forger(mapping::RecoveredWords& words, std::uint64_t seed) : words_(words), random_(seed) {}

  void change_circuit(std::uint64_t kind) {
    switch (kind) {
      case 0:
        return respell(GateKind::affine, [&](Spelling& gate) { pick(gate.parameters) += 1; });
      case 1:  // the total then passes what its bits can spell
        return respell(GateKind::affine, [&](Spelling& gate) {
          pick(gate.parameters) += power_of_two(6 + static_cast<int>(random_() % 6));
        });
      case 2:
        return respell(GateKind::affine, [&](Spelling& gate) { pick(gate.parameters) -= 0.5; });
      case 3:
        return respell(GateKind::mux,
                       [](Spelling& gate) { std::swap(gate.operands[1], gate.operands[2]); });
      case 4:
        return respell(GateKind::mux, [&](Spelling& gate) {
          gate.operands[0] = pick(words_.circuit.input_wires());
        });
      case 5:
        return respell(GateKind::mux, [](Spelling& gate) { gate.operands[1] = gate.operands[2]; });
      case 6:
        return respell(GateKind::concat, [&](Spelling& gate) {
          Wire& first = pick(gate.operands);
          std::swap(first, pick(gate.operands));
        });
      case 7:
        return respell(GateKind::add,
                       [&](Spelling& gate) { gate.operands.back() = gate.operands.front(); });
      case 8:
        return respell(GateKind::add, [](Spelling& gate) { gate.kind = GateKind::bit_xor; });
      default:
        return respell(GateKind::slice, [](Spelling& gate) {
          gate.parameters[0] = gate.parameters[0] == 0 ? 1 : 0;
        });
    }
  }

  void change_witness(std::uint64_t kind) {
    Witness& witness = words_.witness;
    Witness::Sum& sum = pick(witness.sums);
    Witness::Signal& signal = pick(sum.signals);
    Witness::Limb& limb = pick(sum.limbs);
    switch (kind) {
      case 0:
        signal.truth ^= std::uint64_t{1} << (random_() % (1U << signal.operands.size()));
        return;
      case 1:
        signal = {.leaf = WireBit{pick(words_.circuit.input_wires()), 0, random_() % 2 == 0}};
        return;
      case 2:
        return std::swap(pick(limb.digits), pick(limb.digits));
      case 3:
        pick(limb.digits).negated ^= true;
        return;
      case 4:
        return limb.digits.pop_back();
      case 5:
        limb.bits = wire_at(random_() % words_.circuit.size());
        return;
      case 6:
        return sum.limbs.resize(sum.limbs.size() + 1, Witness::Limb(limb));
      case 7:
        return std::swap(limb.bits, pick(pick(witness.sums).limbs).bits);
      case 8:
        return std::swap(pick(witness.matches).source, pick(witness.matches).source);
      default:
        return std::swap(signal.source, pick(sum.signals).source);
    }
  }

  /// Says that each output equals the source's, which is what a careless prover would like to hear.
  void claim_outputs(const Circuit& source) {
    for (std::size_t port = 0; port < source.outputs().size(); ++port) {
      words_.witness.matches.push_back(
          {{words_.circuit.output_wires()[port]}, {source.output_wires()[port]}});
    }
    words_.witness.twins.push_back({{pick(source.output_wires())}, std::nullopt});
  }

  /// Adds 1 to a sum, in its circuit and in its witness alike, so that only the tables are false.
  void forge_sum() {
    Witness::Sum& sum = words_.witness.sums[0];
    const Wire total = words_.circuit.operands(sum.limbs[0].bits)[0];
    if (words_.circuit.kind(total) != GateKind::affine) {
      return forge_operand(sum, total);
    }
    respell_at(total, [](Spelling& gate) { gate.parameters.back() += 1; });
    const auto add = [&](std::vector<std::uint32_t> operands, std::uint64_t truth) {
      sum.signals.push_back({.operands = std::move(operands), .truth = truth});
      return static_cast<std::uint32_t>(sum.signals.size() - 1);
    };
    std::uint32_t carry = add({}, 1);
    for (Witness::Limb& limb : sum.limbs) {
      for (Witness::Digit& digit : limb.digits) {
        const std::optional<WireBit> name = sum.signals[digit.signal].source;
        const std::uint32_t next = add({digit.signal, carry}, digit.negated ? 0b0100 : 0b1000);
        digit.signal = add({digit.signal, carry}, 0b0110);
        sum.signals.back().source = name;
        carry = next;
      }
    }
  }

  void change_byte(std::string& bytes) { pick(bytes) = static_cast<char>(random_()); }

 private:
  template <typename Items>
  auto pick(Items& items) -> decltype(items[0]) {
    return items[random_() % items.size()];
  }

  /// Likewise puts an input in the place of one bit of a word that is added.
  void forge_operand(Witness::Sum& sum, Wire word) {
    const Wire input = pick(words_.circuit.input_wires());
    respell_at(word, [&](Spelling& gate) {
      for (Witness::Signal& signal : sum.signals) {
        if (signal.leaf && signal.leaf->wire == gate.operands[0]) {
          signal.leaf->wire = gate.operands[0] = input;
          return;
        }
      }
    });
  }

  void respell(GateKind kind, const std::function<void(Spelling&)>& change) {
    std::vector<Wire> wires = list_of(words_.circuit.size(), wire_at);
    std::erase_if(wires, [&](Wire wire) { return words_.circuit.kind(wire) != kind; });
    if (!wires.empty()) {
      respell_at(pick(wires), change);
    }
  }

  void respell_at(Wire changed, const std::function<void(Spelling&)>& change) {
    const Circuit& circuit = words_.circuit;
    const std::vector<Wire> same = list_of(circuit.size(), wire_at);
    CircuitBuilder builder;
    for (const Wire wire : same) {
      if (wire != changed) {
        copy_gate(builder, circuit, wire, same);
        continue;
      }
      const Gate old = circuit.gate(wire);
      Spelling gate{old.kind,
                    {old.operands.begin(), old.operands.end()},
                    {old.parameters.begin(), old.parameters.end()}};
      change(gate);
      builder.gate(gate.kind, gate.operands, gate.parameters);
    }
    copy_outputs(builder, circuit, same);
    words_.circuit = std::move(builder).finish();
  }

  mapping::RecoveredWords& words_;
  std::mt19937_64 random_;
};

}  // namespace

std::optional<Pair> with_false_witness(const Circuit& source, std::uint64_t kind,
                                       std::uint64_t seed, mapping::Recovery recovery) {
  // A narrow format gives several limbs.
  const NumberFormat narrow =
      recovery == mapping::Recovery::sums_and_choices ? NumberFormat::float16 : NumberFormat::int8;
  const NumberFormat format =
      seed % 2 == 0 && recovery != mapping::Recovery::shallow_sums ? NumberFormat::float32 : narrow;
  std::optional<mapping::RecoveredWords> words = mapping::recover_words(source, format, recovery);
  if (!words || words->witness.sums.empty()) {
    return std::nullopt;
  }
  constexpr std::uint64_t each = 10;
  Forger forger(*words, seed * kinds_of_falsehood + kind);
  if (kind < each) {
    forger.change_circuit(kind);
  } else if (kind < 2 * each) {
    forger.change_witness(kind - each);
  } else if (kind == 2 * each) {
    forger.forge_sum();
  } else if (kind + 1 < kinds_of_falsehood) {
    forger.change_circuit((seed + kind) % each);
    kind % 2 == 0 ? forger.claim_outputs(source) : forger.change_witness((seed + kind / 2) % each);
  }
  Pair pair{mapping::map_gates(words->circuit, {.merge = true}, {.trusts_plan = true}), source};
  Record& record = pair.network.record;
  words->relabel(record);
  record.source = pack_circuit(source);
  if (kind + 1 == kinds_of_falsehood) {
    forger.change_byte(seed % 3 == 0 ? record.words.circuit : record.words.witness);
  }
  return pair;
}

}  // namespace relucc::testing
