// No solver can match a tree of adders with a sum that is built in another way, but algebra can.
// The witness defines the digits through small truth tables. Multiplied out, the products in an
// adder's sum cancel those in its carry, and what remains must be the recovered sum's own terms.
//
// That identity is about the tables alone, so it is all that merging the digits rests on. That the
// tables are the source's wires is shown separately, by the sweeper.

#include "relucc/verify/words.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "relucc/core/big.hpp"
#include "relucc/core/lists.hpp"

namespace relucc::verification {
namespace {

/// A polynomial that is to be shown a multiple of 2^N, for a sum of N digits.
class SumIdentity {
 public:
  SumIdentity(const Witness::Sum& sum, const Circuit& recovered, Deadline& deadline)
      : sum_(sum), circuit_(recovered), deadline_(deadline) {
    const auto digits = [](const Witness::Limb& limb) { return limb.digits.size(); };
    modulus_ = Big(1) << sum_of<std::size_t>(sum.limbs, digits);
  }

  // A limb's bits spell its total, so its digits are the total less the bits that it carries.
  [[nodiscard]] bool holds() && {
    const auto is_negated_leaf = [](const Witness::Signal& signal) {
      return signal.leaf && signal.leaf->negated;
    };
    if (std::ranges::any_of(sum_.signals, is_negated_leaf)) {
      return false;
    }
    Big unit = 1;
    for (const Witness::Limb& limb : sum_.limbs) {
      if (limb.digits.size() > circuit_.type(limb.bits).columns() || !add_limb(limb.bits, unit)) {
        return false;
      }
      for (std::size_t column = limb.digits.size(); column < circuit_.type(limb.bits).columns();
           ++column) {
        add({variable(limb.bits, column)}, -(unit << column));
      }
      for (const auto& [signal, negated] : limb.digits) {
        add({variable(signal)}, negated ? unit : -unit);
        add({}, negated ? -unit : 0);
        unit *= 2;
      }
    }
    const std::size_t most_terms = terms_.size() + 64 + 16 * sum_.signals.size();
    while (!terms_.empty() && terms_.size() <= most_terms) {
      const auto term = terms_.extract(std::prev(terms_.end()));
      if (term.key().empty() || term.key()[0].first != of_table) {
        return false;
      }
      replace(term.key(), term.mapped());
    }
    return terms_.empty();
  }

 private:
  /// A bit of the recovered circuit, or a signal that is a table.
  using Variable = std::pair<std::size_t, std::size_t>;
  /// The latest first, so the tables are.
  using Factors = std::vector<Variable>;

  static constexpr std::size_t of_table = SIZE_MAX;

  [[nodiscard]] Variable variable(Wire wire, std::size_t column) const {
    if (circuit_.kind(wire) != GateKind::slice) {
      return {index(wire), column};
    }
    return {index(circuit_.operands(wire)[0]),
            column + static_cast<std::size_t>(circuit_.parameters(wire)[0])};
  }

  [[nodiscard]] Variable variable(std::uint32_t signal) const {
    const std::optional<WireBit>& leaf = sum_.signals[signal].leaf;
    return leaf ? variable(leaf->wire, leaf->column) : Variable{of_table, signal};
  }

  void add(Factors factors, const Big& weight) {
    deadline_.tick();
    std::ranges::sort(factors, std::greater());
    factors.erase(std::ranges::unique(factors).begin(), factors.end());
    const auto term = terms_.try_emplace(std::move(factors)).first;
    term->second += weight;
    term->second %= modulus_;
    if (term->second == 0) {
      terms_.erase(term);
    }
  }

  /// Whether what a word loses by wrapping is a multiple of 2^N, at that scale.
  [[nodiscard]] bool may_wrap(Wire word, const Big& scale) const {
    return (scale << circuit_.type(word).columns()) % modulus_ == 0;
  }

  /// Adds scale · (a gate that converts a whole total to bits).
  bool add_converted(Wire wire, const Big& scale) {
    constexpr std::size_t widest = 52;
    const Gate gate = circuit_.gate(wire);
    if (gate.kind != GateKind::convert || !gate.type.is_bits() || gate.type.columns() > widest) {
      return false;
    }
    const std::size_t room = may_wrap(wire, scale) ? widest : gate.type.columns();
    const double most = power_of_two(static_cast<int>(room)) - 1;
    return lies_within(circuit_.type(gate.operands[0]).range(), {0, most, 0}) &&
           add_total(gate.operands[0], scale);
  }

  /// Adds scale · (a word that is put together from bits and converted totals).
  bool add_word(Wire wire, Big scale) {
    const bool is_joined = circuit_.kind(wire) == GateKind::concat;
    for (const Wire part : is_joined ? circuit_.operands(wire) : std::span(&wire, 1)) {
      const GateKind kind = circuit_.kind(part);
      if (kind == GateKind::constant && circuit_.type(part).is_bit()) {
        add({}, circuit_.parameters(part)[0] == 0 ? 0 : scale);
      } else if (!(kind == GateKind::convert ? add_converted(part, scale)
                                             : add_bit(part, scale, {}))) {
        return false;
      }
      scale <<= circuit_.type(part).columns();
    }
    return true;
  }

  /// Adds scale · (the value of a limb's gate).
  bool add_limb(Wire wire, const Big& scale) {
    if (circuit_.kind(wire) != GateKind::add) {
      return add_converted(wire, scale);
    }
    return circuit_.type(wire).is_bits() && circuit_.type(wire).columns() <= Witness::widest_sum &&
           may_wrap(wire, scale) && std::ranges::all_of(circuit_.operands(wire), [&](Wire word) {
             return add_word(word, scale);
           });
  }

  /// Adds scale · factors · (an affine gate with whole weights), through `add_operand`.
  bool add_affine(Wire wire, const Big& scale, const Factors& factors, const auto& add_operand) {
    const Gate gate = circuit_.gate(wire);
    const auto is_whole = [](double value) { return Range{-0x1p53, 0x1p53, 0}.contains(value); };
    if (gate.kind != GateKind::affine || !std::ranges::all_of(gate.parameters, is_whole)) {
      return false;
    }
    const auto weight = [&](std::size_t k) {
      return scale * static_cast<std::int64_t>(gate.parameters[k]);
    };
    add(factors, weight(gate.operands.size()));
    for (std::size_t k = 0; k < gate.operands.size(); ++k) {
      if (!add_operand(gate.operands[k], weight(k))) {
        return false;
      }
    }
    return true;
  }

  bool add_bit(Wire wire, const Big& weight, Factors factors) {
    factors.push_back(variable(wire, 0));
    add(std::move(factors), weight);
    return circuit_.type(wire).is_bit();
  }

  /// A sum of bits behind a few gates, each a choice between 0 and what it gates.
  bool add_row(Wire wire, const Big& scale) {
    Factors gates;
    for (; circuit_.kind(wire) == GateKind::mux; wire = circuit_.operands(wire)[2]) {
      const Range& otherwise = circuit_.type(circuit_.operands(wire)[1]).range();
      if (otherwise.low != 0 || otherwise.high != 0 || gates.size() == Witness::most_operands) {
        return false;
      }
      gates.push_back(variable(circuit_.operands(wire)[0], 0));
    }
    return add_affine(wire, scale, gates,
                      [&](Wire bit, const Big& weight) { return add_bit(bit, weight, gates); });
  }

  bool add_total(Wire wire, const Big& scale) {
    return add_affine(wire, scale, {}, [&](Wire part, const Big& weight) {
      return circuit_.type(part).is_bit() ? add_bit(part, weight, {}) : add_row(part, weight);
    });
  }

  // Adds a product with its first factor replaced by that table's polynomial. There, the weight of
  // a set of operands is the alternating sum of the table over its subsets.
  void replace(const Factors& product, const Big& weight) {
    const Witness::Signal& signal = sum_.signals[product[0].second];
    for (unsigned set = 0; set < 1U << signal.operands.size(); ++set) {
      int times = 0;
      for (unsigned subset = 0; subset <= set; ++subset) {
        if ((subset & ~set) == 0 && ((signal.truth >> subset) & 1U) != 0) {
          times += std::popcount(set ^ subset) % 2 == 0 ? 1 : -1;
        }
      }
      Factors factors(product.begin() + 1, product.end());
      for (unsigned rest = set; rest != 0; rest &= rest - 1) {
        factors.push_back(variable(signal.operands[std::countr_zero(rest)]));
      }
      if (times != 0) {
        add(std::move(factors), weight * times);
      }
    }
  }

  const Witness::Sum& sum_;
  const Circuit& circuit_;
  Deadline& deadline_;
  Big modulus_;
  std::map<Factors, Big> terms_;
};

class WitnessFollower {
 public:
  WitnessFollower(const Circuit& recovered, Blaster& recovered_logic, Blaster& source_logic,
                  Analysis& analysis)
      : recovered_(recovered), ours_(recovered_logic), theirs_(source_logic), analysis_(analysis) {}

  void follow(const Witness::Twin& twin) {
    const Literal earlier = twin.earlier ? literal(theirs_, *twin.earlier) : never;
    compare(literal(theirs_, twin.later), earlier);
  }

  void follow(const Witness::Match& match) {
    const Literal wanted = literal(theirs_, match.source);
    compare(literal(ours_, match.recovered), wanted);
  }

  bool follow(const Witness::Sum& sum) {
    if (!SumIdentity(sum, recovered_, analysis_.deadline).holds()) {
      analysis_.deadline.blame("a sum does not follow the file's witness");
      return false;
    }
    Bits signals;
    for (const Witness::Signal& signal : sum.signals) {
      signals.push_back(signal.leaf ? literal(ours_, *signal.leaf) : build(signal, signals));
    }
    for (const Witness::Limb& limb : sum.limbs) {
      const Bits& bits = ours_.bits(limb.bits);
      for (std::size_t column = 0; const auto& [signal, negated] : limb.digits) {
        analysis_.graph.merge(bits[column++], signals[signal] ^ negated);
      }
    }
    return true;
  }

 private:
  static Literal literal(Blaster& blaster, const WireBit& bit) {
    return blaster.bits(bit.wire)[bit.column] ^ bit.negated;
  }

  void compare(Literal a, Literal b) {
    if (analysis_.sweeper.compare(a, b, effort::firm) != Answer::same) {
      analysis_.deadline.blame("a wire does not follow the file's witness");
    }
  }

  // The source's nodes come first, so that they are the ones that stay.
  Literal build(const Witness::Signal& signal, const Bits& earlier) {
    const Literal wanted = signal.source ? literal(theirs_, *signal.source) : never;
    const Literal built = from_table(
        analysis_.graph, list_of(signal.operands, [&](std::uint32_t at) { return earlier[at]; }),
        list_of(std::size_t{1} << signal.operands.size(),
                [&](std::size_t point) { return ((signal.truth >> point) & 1U) != 0; }));
    if (signal.source) {
      compare(built, wanted);
    }
    return built;
  }

  const Circuit& recovered_;
  Blaster& ours_;
  Blaster& theirs_;
  Analysis& analysis_;
};

}  // namespace

std::size_t follow_witness(const Witness& witness, const Circuit& recovered,
                           Blaster& recovered_logic, Blaster& source_logic, Analysis& analysis) {
  WitnessFollower follower(recovered, recovered_logic, source_logic, analysis);
  for (std::size_t at = 0; at < witness.twins.size(); ++at) {
    analysis.deadline.set_progress("merging equal wires", at, witness.twins.size());
    follower.follow(witness.twins[at]);
  }
  std::size_t next = 0;
  const auto follow_matches_before = [&](Wire end) {
    for (; next < witness.matches.size() && witness.matches[next].recovered.wire < end; ++next) {
      analysis.deadline.set_progress("following the witness", next, witness.matches.size());
      follower.follow(witness.matches[next]);
    }
  };
  std::size_t proved = 0;
  for (const Witness::Sum& sum : witness.sums) {
    follow_matches_before(sum.limbs[0].bits);
    proved += follower.follow(sum) ? 1 : 0;
  }
  follow_matches_before(wire_at(recovered.size()));
  return proved;
}

}  // namespace relucc::verification
