#include <algorithm>
#include <utility>

#include "relucc/verify/blast/blast.hpp"

namespace relucc::verification {
namespace {

/// ±2^exponent · size.
struct Signed {
  Literal negative;
  Bits size;
  int exponent = 0;
};

/// Toward zero, onto another grid.
Signed regridded(Signed number, int exponent) {
  Bits& size = number.size;
  if (exponent < number.exponent) {
    size.insert(size.begin(), static_cast<std::size_t>(number.exponent - exponent), never);
  } else {
    const auto dropped = std::min<std::ptrdiff_t>(exponent - number.exponent, std::ssize(size));
    size.erase(size.begin(), size.begin() + dropped);
  }
  number.exponent = exponent;
  return number;
}

/// The gates that take or give a number. Numbers pass between its functions as sums.
class NumberLogic {
 public:
  NumberLogic(Graph& graph, const Gate& gate, std::span<const Blasted> operands)
      : graph_(graph), gate_(gate), operands_(operands), range_(gate.type.range()) {}

  Bits word() {
    const Blasted& x = operands_[0];
    if (gate_.kind == GateKind::encode) {
      Signed number = split(x.column(), x.type.range().exponent);
      number.size.resize(gate_.type.columns() - 1);
      number.size.push_back(number.negative);
      return number.size;
    }
    if (gate_.kind == GateKind::convert) {
      Signed number = split(x.column(), 0);
      number.size.resize(gate_.type.columns());
      return negate_where(graph_, number.negative, number.size);
    }
    return {test(x.column())};
  }

  Sum number() {
    const Sum a = operands_.front().column();
    const Sum b = operands_.back().column();
    switch (gate_.kind) {
      case GateKind::mux:
        return choose(operands_[0].bits[0], operands_[1].column(), b);
      case GateKind::add:
      case GateKind::affine:
        return total();
      case GateKind::sub:
        return wrapped(difference(a, b));
      case GateKind::neg:
        return scaled(-1, a);
      case GateKind::mul:
        return product();
      case GateKind::div:
        return quotient(split(operands_[0]), split(operands_[1]));
      case GateKind::reciprocal:
        return quotient({never, {always}, 0}, split(operands_[0]));
      case GateKind::abs:
        return from_unsigned(split(a, range_.exponent).size, range_.exponent);
      case GateKind::relu:
        return choose(at_least(graph_, a, 0), {}, a);
      case GateKind::min:
      case GateKind::max:
        return extreme();
      case GateKind::median:
        return median();
      case GateKind::floor:
        return wrapped(floor(a));
      case GateKind::ceil:
        return wrapped(scaled(-1, floor(scaled(-1, a))));
      case GateKind::whole:
        return from_unsigned(split(a, 0).size);
      case GateKind::fraction: {
        Bits size = split(a, range_.exponent).size;
        size.resize(static_cast<std::size_t>(-range_.exponent));
        return from_unsigned(size, range_.exponent);
      }
      case GateKind::decode: {
        const Bits& word = operands_[0].bits;
        return joined({word.back(), {word.begin(), word.end() - 1}, range_.exponent});
      }
      case GateKind::convert:
        return saturated(converted());
      default:
        throw InternalError("the prover does not know a gate that gives a number");
    }
  }

 private:
  /// A range that holds the number, on a grid no coarser than 2^exponent.
  static Range hull(const Sum& number, int exponent) {
    const Range range = reach(number);
    return {range.low, range.high, std::min(range.exponent, exponent)};
  }

  /// Toward zero, onto that grid.
  Signed split(const Sum& number, int exponent) {
    const Range range = hull(number, exponent);
    const Bits bits = to_bits(graph_, number, range);
    const Literal negative = range.low < 0 ? bits.back() : never;
    return regridded({negative, negate_where(graph_, negative, bits), range.exponent}, exponent);
  }

  /// With no more digits than its type needs.
  Signed split(const Blasted& operand) {
    const Range& range = operand.type.range();
    Signed number = split(operand.column(), range.exponent);
    number.size.resize(width_of({0, range.magnitude(), range.exponent}));
    return number;
  }

  Sum joined(Signed number) {
    number.size.push_back(never);
    return from_bits(negate_where(graph_, number.negative, number.size), {-1, 0, number.exponent});
  }

  Sum choose(Literal selector, const Sum& a, const Sum& b) {
    const Range first = hull(a, 0);
    const Range second = hull(b, first.exponent);
    const Range range{std::min(first.low, second.low), std::max(first.high, second.high),
                      second.exponent};
    const Bits otherwise = to_bits(graph_, a, range);
    return from_bits(select_word(graph_, selector, otherwise, to_bits(graph_, b, range)), range);
  }

  Literal is_below(const Sum& a, const Sum& b) { return ~at_least(graph_, difference(a, b), 0); }

  Literal is_equal(const Sum& a, const Sum& b) {
    return ~outside(graph_, difference(a, b), {0, 0, -1074});
  }

  Sum wrapped(Signed number) {
    number.size.resize(2 * static_cast<std::size_t>(gate_.type.fraction()) + 1);
    return joined(std::move(number));
  }

  Sum wrapped(const Sum& number) {
    return gate_.type.kind() == TypeKind::fixed ? wrapped(split(number, range_.exponent)) : number;
  }

  Sum saturated(const Sum& number) {
    const Sum raised = choose(at_least(graph_, number, range_.low), {{always, range_.low}}, number);
    return choose(at_most(graph_, number, range_.high), {{always, range_.high}}, raised);
  }

  Sum floor(const Sum& number) {
    const Range range = reach(number);
    const Range whole{std::floor(range.low), std::floor(range.high), 0};
    return from_bits(to_bits(graph_, number, whole), whole);
  }

  Sum total() {
    const bool is_affine = gate_.kind == GateKind::affine;
    Sum sum{{always, is_affine ? gate_.parameters.back() : 0}};
    for (std::size_t at = 0; at < operands_.size(); ++at) {
      add_scaled(sum, is_affine ? gate_.parameters[at] : 1, operands_[at].column());
      if (at > 0 && gate_.type.kind() == TypeKind::fixed) {
        sum = wrapped(sum);
      }
    }
    return sum;
  }

  Sum product() {
    const Signed a = split(operands_[0]);
    const Signed b = split(operands_[1]);
    const std::size_t width = a.size.size() + b.size.size();
    Sum partial_products;
    for (int place = 0; const Literal digit : a.size) {
      add_scaled(partial_products, 1, gated(graph_, digit, from_unsigned(b.size, place++)));
    }
    Signed whole{graph_.differ(a.negative, b.negative), digits(graph_, partial_products, 0, width),
                 a.exponent + b.exponent};
    if (gate_.type.kind() != TypeKind::fixed) {
      return joined(std::move(whole));
    }
    const Sum raised = scaled(1, from_unsigned(whole.size, whole.exponent), range_.step() / 2);
    return wrapped(
        Signed{whole.negative, digits(graph_, raised, range_.exponent, width), range_.exponent});
  }

  Sum quotient(const Signed& dividend, const Signed& divisor) {
    const Signed a = regridded(dividend, 2 * range_.exponent);
    Signed b = regridded(divisor, range_.exponent);
    // One step stands in for zero, so that what remains is always less than the divisor.
    const Literal is_zero = ~graph_.any(b.size);
    b.size.resize(std::max<std::size_t>(b.size.size(), 1));
    b.size[0] = graph_.either(b.size[0], is_zero);
    const Signed result{graph_.differ(a.negative, b.negative),
                        divide_words(graph_, a.size, b.size).quotient, range_.exponent};
    return choose(~is_zero, {}, saturated(joined(result)));
  }

  Sum extreme() {
    Sum best = operands_[0].column();
    for (const Blasted& operand : operands_.subspan(1)) {
      const Sum next = operand.column();
      best = choose(is_below(best, next) ^ (gate_.kind == GateKind::min), best, next);
    }
    return best;
  }

  Sum median() {
    std::vector<Sum> sorted;
    for (const Blasted& operand : operands_) {
      sorted.push_back(operand.column());
      for (std::size_t at = sorted.size() - 1; at > 0; --at) {
        const Literal swap = is_below(sorted[at], sorted[at - 1]);
        const Sum lower = choose(swap, sorted[at - 1], sorted[at]);
        sorted[at] = choose(swap, sorted[at], sorted[at - 1]);
        sorted[at - 1] = lower;
      }
    }
    Sum mean = scaled(0.5, sorted[(sorted.size() - 1) / 2]);
    add_scaled(mean, 0.5, sorted[sorted.size() / 2]);
    return joined(split(mean, range_.exponent));
  }

  Sum converted() {
    const Blasted& x = operands_[0];
    if (!x.type.is_bits()) {
      return joined(split(x.column(), range_.exponent));
    }
    // No type reaches 2^60, so it matters only whether some bit from there up is set.
    const std::size_t low = std::min<std::size_t>(x.bits.size(), 60);
    Sum value = from_unsigned(std::span(x.bits).first(low));
    value.push_back({graph_.any(std::span(x.bits).subspan(low)), 0x1p60});
    return value;
  }

  Literal between(const Sum& x, bool open_below, bool open_above) {
    const double low = gate_.parameters[0];
    const double high = gate_.parameters[1];
    const Literal past = open_below ? ~at_most(graph_, x, low) : at_least(graph_, x, low);
    return graph_.both(past, open_above ? ~at_least(graph_, x, high) : at_most(graph_, x, high));
  }

  Literal test(const Sum& x) {
    const Sum y =
        gate_.parameters.empty() ? operands_.back().column() : Sum{{always, gate_.parameters[0]}};
    switch (gate_.kind) {
      case GateKind::eq:
        return is_equal(x, y);
      case GateKind::ne:
        return ~is_equal(x, y);
      case GateKind::lt:
      case GateKind::below:
        return is_below(x, y);
      case GateKind::le:
      case GateKind::at_most:
        return ~is_below(y, x);
      case GateKind::gt:
      case GateKind::above:
        return is_below(y, x);
      case GateKind::ge:
      case GateKind::at_least:
        return ~is_below(x, y);
      case GateKind::mod2:
        return digits(graph_, x, 0, 1)[0];
      case GateKind::in_closed:
        return between(x, false, false);
      case GateKind::in_half_open:
        return between(x, false, true);
      case GateKind::in_left_open:
        return between(x, true, false);
      case GateKind::in_open:
        return between(x, true, true);
      case GateKind::outside:
        return ~between(x, false, true);
      case GateKind::is_point: {
        Literal hit = always;
        for (std::size_t at = 0; at < operands_.size(); ++at) {
          hit =
              graph_.both(hit, is_equal(operands_[at].column(), {{always, gate_.parameters[at]}}));
        }
        return hit;
      }
      default:
        throw InternalError("the prover does not know a gate that tests a number");
    }
  }

  Graph& graph_;
  const Gate& gate_;
  std::span<const Blasted> operands_;
  Range range_;
};

}  // namespace

Bits blast_number_gate(Graph& graph, const Gate& gate, std::span<const Blasted> operands) {
  NumberLogic logic(graph, gate, operands);
  return gate.type.is_bits() ? logic.word() : to_bits(graph, logic.number(), gate.type.range());
}

}  // namespace relucc::verification
