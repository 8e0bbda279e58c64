#include <algorithm>

#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {

Affine neuron(Context& context, const Affine& form) {
  return form.is_constant() ? Affine(std::max(form.bias(), 0.0)) : context.draft.neuron(form);
}

Word neurons(Context& context, Bits forms) { return carried(context, forms, 1); }

Affine carried(Context& context, Affine value, std::size_t layers) {
  for (std::size_t layer = 0; layer < layers; ++layer) {
    value = neuron(context, value);
  }
  return value;
}

Word carried(Context& context, Bits values, std::size_t layers) {
  return list_of(values, [&](const Affine& value) { return carried(context, value, layers); });
}

Affine claimed(Context& context, const Affine& form, const Range& known) {
  const Affine result = context.draft.claim(form, known);
  return result.is_constant() ? form : result;
}

Affine as_bit(Context& context, const Affine& form) { return claimed(context, form, bit_range); }

Affine identity(Context& context, const Affine& x) {
  const Affine positive = neuron(context, x);
  return claimed(context, positive - neuron(context, -x), context.range(x));
}

Affine constant(Context& context, double value) {
  // A claim of the one value would fold the neuron into its readers' biases.
  const auto part = [&](double bias) {
    return context.draft.neuron(
        bias, {std::min(bias, 0.0) + 0.0, std::max(bias, 0.0) + 0.0, context.range(bias).exponent});
  };
  const Affine positive = part(value);
  return positive - part(-value);
}

}  // namespace relucc::gadgets::paper
