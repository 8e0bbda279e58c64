#include <limits>

#include "relucc/circuit/properties.hpp"
#include "relucc/gadgets/lean/numbers.hpp"

namespace relucc::gadgets {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

Affine at_point(Context& context, const Site& site) {
  const std::span<const double> point = site.gate.parameters;
  if (point.size() == 1) {
    return within(context, site.number(0), {point[0]}, {point[0]});
  }
  Word differences;
  for (std::size_t k = 0; k < point.size(); ++k) {
    if (!context.range(site.number(k)).contains(point[k])) {
      return 0;
    }
    differences.push_back(site.number(k) - point[k]);
  }
  return all_zero(context, differences);
}

// Every test of numbers asks whether one lies in an interval.
Affine number_test(Context& context, const Site& site) {
  const std::span<const double> ends = site.gate.parameters;
  const Affine x = ends.empty() ? site.number(0) - site.number(1) : site.number(0);
  const auto is = [&](property::Flag flag) { return has(site.gate.kind, flag); };
  if (!is(property::low_end) && !is(property::high_end)) {
    throw InternalError("a gate on numbers has no gadget");
  }
  const double a = ends.empty() ? 0 : ends.front();
  const double b = ends.empty() ? 0 : ends.back();
  const Affine inside =
      within(context, x, {is(property::low_end) ? a : -endless, is(property::open_low)},
             {is(property::high_end) ? b : endless, is(property::open_high)});
  return is(property::negates) ? 1 - inside : inside;
}

// From the left, since a sum that wraps is not associative.
Affine number_sum(Context& context, const Site& site) {
  if (site.gate.type.kind() != TypeKind::fixed) {
    return sum(site.column(0));
  }
  Affine total = site.number(0);
  for (std::size_t k = 1; k < site.operands.size(); ++k) {
    total = wrapped(context, total + site.number(k), site.gate.type);
  }
  return total;
}

Word encoded(Context& context, const Site& site) {
  const SignedNumber number = split_sign(context, site.number(0));
  Word bits = resized(divide_by(context, number.size, site.types[0].range().step()).quotient,
                      site.gate.type.columns());
  bits.back() = number.negative;
  return bits;
}

Affine number_result(Context& context, const Site& site) {
  const Type& type = site.gate.type;
  const Affine& a = site.operands.front()[0];
  const Affine& b = site.operands.back()[0];
  switch (site.gate.kind) {
    case GateKind::add:
      return number_sum(context, site);
    case GateKind::sub:
      return wrapped(context, a - b, type);
    case GateKind::neg:
      return -a;
    case GateKind::mul:
      return number_product(context, a, b, type);
    case GateKind::div:
      return number_quotient(context, a, b, type);
    case GateKind::reciprocal:
      return number_quotient(context, 1, a, type);
    case GateKind::abs:
      return magnitude(context, a);
    case GateKind::relu:
      return context.relu(a);
    case GateKind::min:
      return least_number(context, site.column(0));
    case GateKind::max:
      return greatest_number(context, site.column(0));
    case GateKind::median:
      return median_number(context, site.column(0), type);
    case GateKind::floor:
      return wrapped(context, rounded_down(context, a, 1), type);
    case GateKind::ceil:
      return wrapped(context, -rounded_down(context, -a, 1), type);
    case GateKind::whole:
      return rounded_down(context, magnitude(context, a), 1);
    case GateKind::fraction:
      return context.range(a).step() >= 1 ? 0
                                          : divide_by(context, magnitude(context, a), 1).remainder;
    case GateKind::mod2:
      return is_odd(context, a);
    case GateKind::exp:
      return exponential(context, a, type);
    case GateKind::log:
      return logarithm(context, a, type);
    case GateKind::is_point:
      return at_point(context, site);
    default:
      return number_test(context, site);
  }
}

}  // namespace

Word lean_number_gate(Context& context, const Site& site) {
  return site.gate.kind == GateKind::encode ? encoded(context, site)
                                            : Word{number_result(context, site)};
}

}  // namespace relucc::gadgets
