#include <algorithm>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

double count_of_values(const Range& range) { return (range.high - range.low) / range.step() + 1; }

// With a = low + g Σ 2^k d_k: a b = low b + g Σ 2^k (d_k b), and each d_k b is one neuron.
Affine exact_number_product(Context& context, const Affine& a, const Affine& b) {
  const Range first = context.range(a);
  const Range second = context.range(b);
  if (count_of_values(first) > count_of_values(second)) {
    return exact_number_product(context, b, a);
  }
  const double unit = context.unit(a);
  Word rows = divide_by(context, a - first.low, unit).quotient;
  for (Affine& row : rows) {
    row = gated(context, row, b);
  }
  const auto [low, high] =
      std::minmax({exact_product(first.low, second.low), exact_product(first.low, second.high),
                   exact_product(first.high, second.low), exact_product(first.high, second.high)});
  return context.between(first.low * b + unit * joined(rows), low, high);
}

// The magnitude of a product on fixed<q>: digits q to 3q of a b + half a step, counted in 2^-2q.
Affine fixed_product_size(Context& context, const Affine& a, const Affine& b, const Type& type) {
  const auto q = static_cast<std::size_t>(type.fraction());
  const double step = type.range().step();
  const double most = context.range(a).high * context.range(b).high + step;
  const double unit = std::min(context.unit(a) * context.unit(b), step / 2);
  if (2 * most <= context.capacity() * unit) {
    const Affine product = exact_number_product(context, a, b);
    const bool is_on_grid = context.range(product).step() >= step;
    if (is_on_grid) {
      return divide_by(context, product, type.range().high + step).remainder;
    }
    return step *
           joined(part_of(divide_by(context, product + step / 2, step).quotient, 0, 2 * q + 1));
  }
  // The format cannot hold the whole product, so it is added up in limbs.
  const Word first = divide_by(context, a, step).quotient;
  const Word second = divide_by(context, b, step).quotient;
  const Word one{1};
  std::vector<Addend> addends = partial_products(first, second);
  addends.push_back({one, q - 1});
  return step * joined(part_of(sum_words(context, std::move(addends), 3 * q + 1), q, 2 * q + 1));
}

// The digits of a / b on the grid `step`, for a ≥ 0, and b > 0 or else 0 and taken as one step.
Word quotient_digits(Context& context, const Affine& a, const Affine& b, const Affine& b_is_zero,
                     const Type& type) {
  const double step = type.range().step();
  if (b.is_constant()) {
    const double finest = std::min(context.unit(a), context.unit(b) * step);
    if (2 * std::max(context.range(a).high, b.bias() * step) <= context.capacity() * finest) {
      return divide_by(context, a, b.bias() * step).quotient;
    }
  }
  Word numerator(static_cast<std::size_t>(type.fraction()));
  std::ranges::move(divide_by(context, a, step).quotient, std::back_inserter(numerator));
  const double most = context.range(b).high / step;
  return quotient_by_number(context, numerator,
                            context.between((1 / step) * b + b_is_zero, 1, most));
}

// Folds constants, which `differ` would give a claim of their own.
Affine signs_differ(Context& context, const SignedNumber& a, const SignedNumber& b) {
  return a.negative == b.negative ? 0 : differ(context, a.negative, b.negative);
}

}  // namespace

Affine number_product(Context& context, const Affine& a, const Affine& b, const Type& type) {
  if (type.kind() != TypeKind::fixed) {
    return exact_number_product(context, a, b);
  }
  // A whole constant needs no rounding, and if it cannot double the range, no sign either.
  for (const auto& [factor, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const double most = std::abs(factor->bias()) * context.range(*other).magnitude();
    if (factor->is_constant() && grid_exponent(factor->bias()) >= 0 &&
        most <= 2 * type.range().high) {
      return wrapped(context, factor->bias() * *other, type);
    }
  }
  if (a == b) {
    const Affine size = magnitude(context, a);
    return fixed_product_size(context, size, size, type);
  }
  const SignedNumber first = split_sign(context, a);
  const SignedNumber second = split_sign(context, b);
  const Affine size = fixed_product_size(context, first.size, second.size, type);
  return with_sign(context, {signs_differ(context, first, second), context.single(size)});
}

Affine number_quotient(Context& context, const Affine& a, const Affine& b, const Type& type) {
  const double step = type.range().step();
  const double most = type.range().magnitude();
  if (context.range(b).magnitude() == 0 || context.range(a).magnitude() == 0 || most == 0) {
    return 0;
  }
  const SignedNumber first = split_sign(context, a);
  const SignedNumber second = split_sign(context, b);
  const Affine is_zero = context.relu(1 - (1 / context.unit(second.size)) * second.size);
  const Word digits = quotient_digits(context, first.size, second.size, is_zero, type);
  const auto kept =
      static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(most / step)));
  Affine size = context.single(step * joined(part_of(digits, 0, kept)));
  // A num's type holds every true quotient; only fixed<q> saturates.
  if (type.kind() == TypeKind::fixed && digits.size() > kept) {
    size = choose_number(context, any_of(context, Bits(digits).subspan(kept)), size, most);
  }
  size = context.between(gated(context, 1 - is_zero, size), 0, most);
  return with_sign(context, {signs_differ(context, first, second), size});
}

}  // namespace relucc::gadgets
