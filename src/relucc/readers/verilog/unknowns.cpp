// Most x values in a design can never be seen: the default of a full case, or a temporary outside
// its branch. So each bit gets a second rail that says "unknown", and a SAT solver decides whether
// an output's can be set.

#include "relucc/readers/verilog/unknowns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cadical.hpp>
#include <numeric>

#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/readers/verilog/design.hpp"

namespace relucc::verilog {
namespace {

/// An and-inverter graph that hands the solver only the cones of what is asked about.
class LazyFormula {
 public:
  LazyFormula() { solver_.set("quiet", 1); }

  Bit variable() { return add(low, low); }
  Bit both(Bit a, Bit b) {
    if (a == low || b == low || a == (b ^ true)) {
      return low;
    }
    return a == high || a == b ? b : b == high ? a : add(a, b);
  }
  Bit either(Bit a, Bit b) { return both(a ^ true, b ^ true) ^ true; }
  Bit choose(Bit s, Bit a, Bit b) { return a == b ? a : either(both(s ^ true, a), both(s, b)); }
  Bit differ(Bit a, Bit b) { return choose(a, b, b ^ true); }

  /// a + b or a - b, with the carry on top; a difference has it set where a >= b.
  Bits sum(const Bits& a, const Bits& b, bool subtract) {
    Bits result;
    Bit carry = Bit::constant(subtract);
    for (std::size_t k = 0; k < a.size(); ++k) {
      const Bit half = differ(a[k], b[k] ^ subtract);
      result.push_back(differ(half, carry));
      carry = choose(half, a[k], carry);
    }
    result.push_back(carry);
    return result;
  }

  /// Empty if the solver gives up.
  std::optional<bool> can_all_hold(const Bits& bits) {
    constexpr int rounds = 100;
    for (const Bit bit : bits) {
      encode(bit);
    }
    for (int round = 0; round < rounds; ++round) {
      report_progress("checking for x values", 0, 0);
      for (const Bit bit : bits) {
        solver_.assume(number(bit));
      }
      solver_.limit("conflicts", 5000);
      if (const int answer = solver_.solve(); answer != 0) {
        return answer == 10;
      }
    }
    return std::nullopt;
  }

 private:
  Bit add(Bit a, Bit b) {
    report_turn("checking for x values", nodes_.size(), 0);
    if (nodes_.size() > limits::gates) {
      throw InputError("the design is too large to be checked for x values");
    }
    nodes_.push_back({a, b});
    return Bit::of(nodes_.size() - 1);
  }

  int number(Bit bit) {
    numbers_.resize(nodes_.size());
    int& found = numbers_[bit.signal()];
    if (found == 0) {
      found = ++variables_;
      waiting_.push_back(bit.signal());
    }
    return bit.negated() ? -found : found;
  }

  void clause(std::initializer_list<Bit> bits) {
    for (const Bit bit : bits) {
      solver_.add(number(bit));
    }
    solver_.add(0);
  }

  void encode(Bit root) {
    for (number(root); !waiting_.empty();) {
      const Bit node = Bit::of(waiting_.back());
      waiting_.pop_back();
      const auto [a, b] = nodes_[node.signal()];
      if (node == low) {
        clause({high});
      } else if (a != low) {
        clause({node ^ true, a});
        clause({node ^ true, b});
        clause({node, a ^ true, b ^ true});
      }
    }
  }

  std::vector<std::array<Bit, 2>> nodes_{{low, low}};  // a variable has constant operands
  std::vector<int> numbers_;
  std::vector<std::uint32_t> waiting_;
  int variables_ = 0;
  CaDiCaL::Solver solver_;
};

struct Rails {
  Bits value;  // means nothing where `unknown` is set
  Bits unknown;
};

class UnknownChecker {
 public:
  UnknownChecker(const Circuit& circuit, std::span<const Unknown> unknowns)
      : circuit_(circuit), unknowns_(unknowns) {
    rails_.reserve(circuit.size());
    for (std::size_t k = 0; k < circuit.size(); ++k) {
      if (switches_.size() < unknowns.size() && unknowns[switches_.size()].wire == wire_at(k)) {
        rails_.push_back({{low}, {switches_.emplace_back(formula_.variable())}});
      } else {
        rails_.push_back(evaluate(circuit.gate(wire_at(k))));
      }
    }
  }

  void check(bool has_state) {
    constexpr std::string_view from_zero = ", and registers with no initial value start at 0";
    for (std::size_t k = 0; k < circuit_.outputs().size(); ++k) {
      const Bit seen = any_of(rails_[index(circuit_.output_wires()[k])].unknown);
      const std::optional<bool> possible = seen == low ? false : formula_.can_all_hold({seen});
      const std::string output = in_quotes(circuit_.outputs()[k].name);
      if (!possible) {
        throw InputError(
            fmt::format("the solver could not rule out that an x, z or undriven value "
                        "reaches output {}; give every case a value",
                        output));
      }
      if (*possible) {
        const Unknown& origin = culprit(seen);
        fail_at(origin.source, fmt::format("output {} can depend on {}; a network needs 0 or 1 on "
                                           "every input{}",
                                           output, origin.cause, has_state ? from_zero : ""));
      }
    }
  }

 private:
  /// The unknown bit that ends the shortest prefix of them that still shows in `seen`.
  const Unknown& culprit(Bit seen) {
    std::size_t too_few = 0;
    std::size_t enough = switches_.size();
    while (enough - too_few > 1) {
      const std::size_t middle = (too_few + enough) / 2;
      Bits asked{seen};
      for (std::size_t k = middle; k < switches_.size(); ++k) {
        asked.push_back(switches_[k] ^ true);
      }
      (formula_.can_all_hold(asked).value_or(false) ? enough : too_few) = middle;
    }
    return unknowns_[enough - 1];
  }

  Bit any_of(const Bits& bits) {
    Bit result = low;
    for (const Bit bit : bits) {
      result = formula_.either(result, bit);
    }
    return result;
  }

  /// An OR is known where one operand is a known 1; an AND is the same with everything negated.
  Rails junction(const Rails& all, bool negated) {
    Bit decided = low;
    for (std::size_t k = 0; k < all.value.size(); ++k) {
      decided =
          formula_.either(decided, formula_.both(all.value[k] ^ negated, all.unknown[k] ^ true));
    }
    return {{decided ^ negated}, {formula_.both(decided ^ true, any_of(all.unknown))}};
  }

  Rails mux(const Rails& all) {
    const Bits& v = all.value;
    const Bits& u = all.unknown;
    const Bit clash = u[0] == low ? low : any_of({u[1], u[2], formula_.differ(v[1], v[2])});
    return {{formula_.choose(v[0], v[1], v[2])},
            {formula_.choose(u[0], formula_.choose(v[0], u[1], u[2]), clash)}};
  }

  Bits product(const Bits& a, const Bits& b) {
    Bits total(a.size(), low);
    for (std::size_t k = 0; k < b.size(); ++k) {
      Bits row(a.size(), low);
      for (std::size_t j = k; j < a.size(); ++j) {
        row[j] = formula_.both(a[j - k], b[k]);
      }
      total = resized(formula_.sum(total, row, false), a.size());
    }
    return total;
  }

  Bits division(const Bits& a, const Bits& b, bool wants_quotient) {
    Bits quotient(a.size());
    Bits rest(a.size(), low);
    for (std::size_t k = a.size(); k-- > 0;) {
      rest.insert(rest.begin(), a[k]);
      const Bits less = formula_.sum(rest, resized(b, rest.size()), true);
      quotient[k] = less.back();
      rest.pop_back();
      for (std::size_t j = 0; j < rest.size(); ++j) {
        rest[j] = formula_.choose(quotient[k], rest[j], less[j]);
      }
    }
    return wants_quotient ? quotient : rest;
  }

  Bits table(const Gate& gate, const Bits& index) {
    Bits hits{high};
    for (const Bit bit : index) {
      const std::size_t half = hits.size();
      for (std::size_t k = 0; k < half; ++k) {
        hits.push_back(formula_.both(hits[k], bit));
        hits[k] = formula_.both(hits[k], bit ^ true);
      }
    }
    Bits result(gate.type.columns(), low);
    for (std::size_t k = 0; k < gate.parameters.size(); ++k) {
      Bit& bit = result[k % result.size()];
      bit = gate.parameters[k] == 0 ? bit : formula_.either(bit, hits[k / result.size()]);
    }
    return result;
  }

  Bits free_bits(std::size_t count) {
    Bits bits(count);
    std::ranges::generate(bits, [&] { return formula_.variable(); });
    return bits;
  }

  /// The value of a gate whose result is unknown as soon as one bit of an operand is.
  Bits strict_value(const Gate& gate, const Bits& all) {
    // Wider products are taken to be anything at all, which can only lead to a refusal.
    constexpr std::size_t widest_product = 64;
    const auto middle = all.begin() + (std::ssize(all) / 2);
    Bits a(all.begin(), middle);
    Bits b(middle, all.end());
    Bits result;
    switch (gate.kind) {
      case GateKind::constant:
        for (const double column : gate.parameters) {
          result.push_back(Bit::constant(column != 0));
        }
        return result;
      case GateKind::bit_not:
        return {all[0] ^ true};
      case GateKind::bit_xor:
        return {std::accumulate(all.begin(), all.end(), low,
                                [&](Bit x, Bit y) { return formula_.differ(x, y); })};
      case GateKind::eq:
        std::ranges::transform(a, b, a.begin(),
                               [&](Bit x, Bit y) { return formula_.differ(x, y); });
        return {any_of(a) ^ true};
      case GateKind::signed_lt:
        std::swap(a.back(), b.back());
        [[fallthrough]];
      case GateKind::lt:
        return {formula_.sum(a, b, true).back() ^ true};
      case GateKind::add:
      case GateKind::sub:
        return resized(formula_.sum(a, b, gate.kind == GateKind::sub), a.size());
      case GateKind::mul:
        return a.size() > widest_product ? free_bits(a.size()) : product(a, b);
      case GateKind::div:
      case GateKind::rem:
        return a.size() > widest_product ? free_bits(a.size())
                                         : division(a, b, gate.kind == GateKind::div);
      case GateKind::table:
        return table(gate, all);
      default:
        return free_bits(gate.type.columns());
    }
  }

  Rails evaluate(const Gate& gate) {
    if (gate.kind == GateKind::slice) {
      const Rails& word = rails_[index(gate.operands[0])];
      const auto bit = static_cast<std::size_t>(gate.parameters[0]);
      return {{word.value[bit]}, {word.unknown[bit]}};
    }
    Rails all;
    for (const Wire operand : gate.operands) {
      const Rails& part = rails_[index(operand)];
      all.value.insert(all.value.end(), part.value.begin(), part.value.end());
      all.unknown.insert(all.unknown.end(), part.unknown.begin(), part.unknown.end());
    }
    switch (gate.kind) {
      case GateKind::concat:
        return all;
      case GateKind::bit_and:
      case GateKind::bit_or:
        return junction(all, gate.kind == GateKind::bit_and);
      case GateKind::mux:
        return mux(all);
      default:
        return {strict_value(gate, all.value), Bits(gate.type.columns(), any_of(all.unknown))};
    }
  }

  const Circuit& circuit_;
  std::span<const Unknown> unknowns_;
  LazyFormula formula_;
  std::vector<Rails> rails_;  // by wire
  Bits switches_;             // for each unknown bit, whether it counts as one
};

}  // namespace

void require_known_outputs(const Circuit& circuit, std::span<const Unknown> unknowns,
                           bool has_state) {
  UnknownChecker(circuit, unknowns).check(has_state);
}

}  // namespace relucc::verilog
