// A gate on limbs costs a few neurons a limb, and two more for each bit that is then read alone. So
// a word stays a number if no reader wants its bits, and a gate whose bits are wanted works on
// limbs if that lets enough of the gates before it stay numbers.

#include <algorithm>

#include "relucc/circuit/properties.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/mapping/arithmetic/word_plan.hpp"

namespace relucc::mapping {
namespace {

class FormChooser {
 public:
  FormChooser(const Circuit& circuit, const Origins& origins, NumberFormat format, WordPlan& plan)
      : circuit_(&circuit),
        origins_(&origins),
        plan_(&plan),
        format_(format),
        words_(circuit.size()) {}

  void run() && {
    std::vector<Wire> wires;
    for (std::size_t gate = 0; gate < circuit_->size(); ++gate) {
      if (plan_->needed[gate]) {
        wires.push_back(wire_at(gate));
        read_operands(wires.back());
      }
    }
    for (const Wire wire : circuit_->output_wires()) {
      read_bits((*origins_)[wire]);
    }
    for (const Wire wire : wires) {
      words_[index(wire)].saving = gives_limbs(wire) ? saving_of(wire) : 0;
    }
    std::for_each(wires.rbegin(), wires.rend(), [&](Wire wire) { choose_form(wire); });
    for (const Wire wire : wires) {
      if (is_test(wire) &&
          std::ranges::any_of(words_[index(wire)].numbers, [&](std::uint32_t gate) {
            return plan_->forms[gate] == WordForm::number;
          })) {
        plan_->forms[index(wire)] = WordForm::limbs;
      }
    }
  }

 private:
  static constexpr std::size_t narrowest = 4;
  /// A carry or a sign is the first digit to be taken, and leaves the others be.
  static constexpr std::size_t cheap_top_bits = 2;

  struct WordUse {
    /// The gates that this one can read as numbers.
    std::vector<std::uint32_t> numbers;
    std::uint32_t number_readers = 0;
    bool needs_bits = false;
    /// About how many neurons it saves if this word stays a number, with its share of earlier ones.
    float saving = 0;
  };

  [[nodiscard]] bool reads_words(Wire wire) const {
    const std::span<const Wire> operands = circuit_->operands(wire);
    return !operands.empty() && (*origins_)[operands.back()].size() >= narrowest;
  }

  [[nodiscard]] bool is_test(Wire wire) const {
    const GateKind kind = circuit_->kind(wire);
    return reads_words(wire) && (has(kind, property::low_end) || has(kind, property::high_end));
  }

  [[nodiscard]] bool gives_limbs(Wire wire) const {
    const GateKind kind = circuit_->kind(wire);
    return circuit_->type(wire).columns() >= narrowest &&
           (is_word_sum(*circuit_, wire) || kind == GateKind::mux || kind == GateKind::min ||
            kind == GateKind::max || kind == GateKind::convert);
  }

  void read_bits(OriginWord bits) {
    for (const Origin& bit : bits) {
      if (!bit.is_constant() &&
          bit.column + cheap_top_bits < circuit_->type(wire_at(bit.gate)).columns()) {
        words_[bit.gate].needs_bits = true;
      }
    }
  }

  /// Limbs cancel only where those of the reader and of the word begin at the same bit, or where
  /// the reader has just one.
  void read_number(Wire reader, OriginWord bits) {
    const bool is_one_limb = number_limb(format_, bits.size()) == bits.size();
    while (!bits.empty()) {
      const std::size_t run = run_length(bits);
      const bool is_number = run > 0 && 2 * run > circuit_->type(wire_at(bits[0].gate)).columns();
      if (is_number) {
        words_[index(reader)].numbers.push_back(bits[0].gate);
        ++words_[bits[0].gate].number_readers;
      }
      const std::size_t end = is_one_limb ? std::max<std::size_t>(run, 1) : bits.size();
      read_bits(bits.first(end).subspan(is_number ? run : 0));
      bits = bits.subspan(end);
    }
  }

  void read_operands(Wire wire) {
    const GateKind kind = circuit_->kind(wire);
    const bool takes_limbs =
        (gives_limbs(wire) && kind != GateKind::mul) || is_test(wire) || kind == GateKind::convert;
    const auto read = [&](OriginWord bits, bool as_number) {
      as_number ? read_number(wire, bits) : read_bits(bits);
    };
    if (const auto sum = plan_->sums.find(wire); sum != plan_->sums.end()) {
      for (const Summand<Origin>& summand : sum->second) {
        read(summand.bits, takes_limbs && summand.factor.empty() && summand.shift == 0);
        read_bits(summand.factor);
      }
      return;
    }
    const std::span<const Wire> operands = circuit_->operands(wire);
    for (std::size_t k = 0; k < operands.size(); ++k) {
      read((*origins_)[operands[k]], takes_limbs && (kind != GateKind::mux || k > 0));
    }
  }

  /// About what the gate's usual gadget spends on bits. A product spends more, but on limbs too.
  [[nodiscard]] std::size_t usual_neurons(Wire wire) const {
    const Gate gate = circuit_->gate(wire);
    const auto varying = [](OriginWord bits) {
      return bits.size() -
             static_cast<std::size_t>(std::ranges::count_if(bits, &Origin::is_constant));
    };
    const auto varying_in = [&](Wire operand) { return varying((*origins_)[operand]); };
    if (const auto sum = plan_->sums.find(wire); sum != plan_->sums.end()) {
      return sum_of<std::size_t>(sum->second, [&](const Summand<Origin>& summand) {
        return varying(summand.bits) + varying(summand.factor);
      });
    }
    switch (gate.kind) {
      case GateKind::mux:
        return most_of<std::size_t>(gate.operands.last(2), varying_in);
      case GateKind::min:
      case GateKind::max:
        return (gate.operands.size() - 1) * gate.type.columns();
      case GateKind::convert:
        return 2 * gate.type.columns();
      default:
        return sum_of<std::size_t>(gate.operands, varying_in);
    }
  }

  [[nodiscard]] float saving_of(Wire wire) const {
    const std::size_t width = circuit_->type(wire).columns();
    const std::size_t limb = number_limb(format_, width);
    const std::size_t limbs = (width + limb - 1) / limb;
    const std::size_t each = circuit_->kind(wire) == GateKind::mux ? 2 : 3;
    float saving = static_cast<float>(usual_neurons(wire)) - static_cast<float>(each * limbs);
    for (const std::uint32_t gate : words_[index(wire)].numbers) {
      const WordUse& operand = words_[gate];
      if (!operand.needs_bits && operand.saving > 0) {
        saving += operand.saving / static_cast<float>(operand.number_readers);
      }
    }
    return saving;
  }

  void choose_form(Wire wire) {
    // Two neurons a digit, and their long rows.
    constexpr float neurons_a_bit = 2.25;
    if (!gives_limbs(wire)) {
      return;
    }
    const WordUse& word = words_[index(wire)];
    WordForm& form = plan_->forms[index(wire)];
    const auto width = static_cast<float>(circuit_->type(wire).columns());
    if (circuit_->kind(wire) == GateKind::convert) {
      form = !word.needs_bits && word.number_readers > 0 ? WordForm::number : WordForm::usual;
    } else if (!word.needs_bits && word.saving > 0) {
      form = WordForm::number;
    } else if (word.saving > neurons_a_bit * width) {
      form = WordForm::limbs;
    } else {
      for (const std::uint32_t gate : word.numbers) {
        words_[gate].needs_bits = true;
      }
    }
  }

  const Circuit* circuit_;
  const Origins* origins_;
  WordPlan* plan_;
  NumberFormat format_;
  std::vector<WordUse> words_;
};

}  // namespace

void choose_forms(const Circuit& circuit, const Origins& origins, NumberFormat format,
                  WordPlan& plan) {
  FormChooser(circuit, origins, format, plan).run();
}

}  // namespace relucc::mapping
