#include "relucc/network/imported/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"

namespace relucc::imported {
namespace {

constexpr std::size_t most_elements = 100'000'000;

void check_size(double count) {
  if (count > most_elements) {
    throw InputError(fmt::format("the model has more than {} weights or sums", most_elements));
  }
}

}  // namespace

ModelBuilder::ModelBuilder(std::size_t inputs) : model_{.inputs = inputs}, sums_(1) {
  check_size(static_cast<double>(inputs));
  for (std::uint32_t input = 0; input < inputs; ++input) {
    static_cast<void>(plain(input));
  }
}

std::vector<Element> ModelBuilder::inputs() const {
  return list_of(model_.inputs, [](std::size_t input) { return static_cast<Element>(input + 1); });
}

Element ModelBuilder::constant(double value) {
  if (!std::isfinite(value)) {
    throw InputError(fmt::format("a weight is {}, which is not a finite number", value));
  }
  return make({}, value);
}

std::optional<double> ModelBuilder::value_of(Element element) const {
  const Sum& known = sums_.at(element);
  return element != other_sample && known.count == 0 ? std::optional(known.bias) : std::nullopt;
}

void ModelBuilder::compute_in(NumberFormat format) {
  // bfloat16 has fewer digits and float16 less range, so neither's rounding bounds the other's.
  if (std::minmax({format, model_.format}) ==
      std::pair(NumberFormat::bfloat16, NumberFormat::float16)) {
    throw InputError("the model mixes float16 and bfloat16");
  }
  model_.format = std::min(model_.format, format);
}

std::span<const Term> ModelBuilder::terms_of(Element element) const {
  return std::span(terms_).subspan(sums_.at(element).first, sums_[element].count);
}

Element ModelBuilder::make(std::span<const Term> terms, double bias) {
  check_size(static_cast<double>(std::max(sums_.size(), (terms_.size() + terms.size()) / 3)));
  report_turn("reading", sums_.size(), 0);
  const bool is_plain = terms.size() == 1 && terms[0].weight == 1 && bias == 0;
  sums_.push_back({terms_.size(), static_cast<std::uint32_t>(terms.size()),
                   is_plain ? terms[0].source : unsettled, bias + 0.0});
  terms_.insert(terms_.end(), terms.begin(), terms.end());
  return static_cast<Element>(sums_.size() - 1);
}

Element ModelBuilder::plain(std::uint32_t value) { return make(std::array{Term{value, 1}}, 0); }

Element ModelBuilder::gathered(std::vector<Term> terms, double bias) {
  std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
  std::ranges::stable_sort(terms, {}, &Term::source);
  for (std::size_t at = terms.size(); at-- > 1;) {
    if (terms[at].source == terms[at - 1].source) {
      terms[at].source = model_.append(std::array{Term{terms[at].source, 1}}, 0, false);
    }
  }
  std::ranges::stable_sort(terms, {}, &Term::source);
  return make(terms, bias);
}

std::uint32_t ModelBuilder::settle(Element element) {
  Sum& known = sums_.at(element);
  if (known.value == unsettled) {
    // A constant is most often a neuron whose weights are all zero, so it stays one.
    const bool is_neuron = known.count == 0 && known.bias >= 0;
    known.value = model_.append(terms_of(element), known.bias, is_neuron);
  }
  return known.value;
}

Element ModelBuilder::add(Element a, Element b) {
  if (a == other_sample || b == other_sample) {
    return other_sample;
  }
  const auto x = value_of(a);
  const auto y = value_of(b);
  if (x && y && sum_error(*x, *y) == 0 && fits(*x + *y, model_.format)) {
    return constant(*x + *y);
  }
  std::vector<Term> terms;
  double bias = 0;
  for (const Element part : {a, b}) {
    const Sum known = sums_[part];
    if ((known.value != unsettled && known.count != 0) || (bias != 0 && known.bias != 0)) {
      terms.push_back({settle(part), 1});
    } else {
      terms.insert(terms.end(), terms_of(part).begin(), terms_of(part).end());
      bias += known.bias;
    }
  }
  return gathered(std::move(terms), bias);
}

Element ModelBuilder::scale(Element element, double factor) {
  if (element == other_sample || factor == 1) {
    return element;
  }
  if (factor != -1) {
    return multiply(element, constant(factor));
  }
  const auto negated = [](const Term& term) { return Term{term.source, -term.weight}; };
  return make(list_of(terms_of(element), negated), -sums_[element].bias);
}

Term ModelBuilder::term_of_product(Element a, Element b) {
  if (const auto weight = value_of(b)) {
    return {settle(a), *weight};
  }
  if (const auto weight = value_of(a)) {
    return {settle(b), *weight};
  }
  throw InputError("it multiplies two values that both vary, which is not linear");
}

Element ModelBuilder::multiply(Element a, Element b) {
  if (a == other_sample || b == other_sample) {
    return other_sample;
  }
  const auto x = value_of(a);
  const auto y = value_of(b);
  if (x && y && product_is_exact(*x, *y) && fits(*x * *y, model_.format)) {
    return constant(*x * *y);
  }
  return gathered({term_of_product(a, b)}, 0);
}

Element ModelBuilder::divide(Element a, Element b) {
  const double divisor = value_of(b).value_or(0);
  if (std::abs(divisor) != power_of_two(grid_exponent(divisor)) || !std::isfinite(1 / divisor)) {
    throw InputError(
        "it divides by something other than a constant power of two, which no weight does exactly; "
        "multiply by a constant instead");
  }
  return scale(a, 1 / divisor);
}

Element ModelBuilder::relu(Element element) {
  if (const auto value = value_of(element)) {
    return constant(std::max(*value, 0.0));
  }
  return element == other_sample
             ? element
             : plain(model_.append(terms_of(element), sums_[element].bias, true));
}

Element ModelBuilder::maximum(Element a, Element b) {
  if (value_of(a) != 0.0 && value_of(b) != 0.0) {
    throw InputError("it is supported only as a ReLU, with a lower limit of 0");
  }
  return relu(value_of(b) == 0.0 ? a : b);
}

Element ModelBuilder::rounded(Element element) {
  return element == other_sample
             ? element
             : plain(model_.append(std::array{Term{settle(element), 1}}, 0, false));
}

std::vector<Element> ModelBuilder::product(std::span<const Element> left,
                                           std::span<const Element> right, std::size_t inner) {
  if (inner == 0) {
    throw InputError("it multiplies matrices that are empty");
  }
  const std::size_t height = left.size() / inner;
  const std::size_t width = right.size() / inner;
  check_size(static_cast<double>(height) * static_cast<double>(width));
  return list_of(height * width, [&](std::size_t place) {
    std::vector<Term> terms;
    for (std::size_t at = 0; at < inner; ++at) {
      const Element a = left[place / width * inner + at];
      const Element b = right[at * width + place % width];
      if (a == other_sample || b == other_sample) {
        return other_sample;
      }
      terms.push_back(term_of_product(a, b));
    }
    return gathered(std::move(terms), 0);
  });
}

Element ModelBuilder::sum(std::span<const Element> elements) {
  return product(elements, std::vector(elements.size(), constant(1)), elements.size())[0];
}

std::vector<Element> ModelBuilder::apply(const Model& model, std::span<const Element> inputs) {
  std::vector<std::uint32_t> values = list_of(inputs, [&](Element input) { return settle(input); });
  const Rows& rows = model.rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<Term> terms;
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      terms.push_back({values[rows.source[at]], rows.weight[at]});
    }
    const Element total = gathered(std::move(terms), rows.bias[row]);
    values.push_back(model_.append(terms_of(total), rows.bias[row], model.rectified[row]));
  }
  return list_of(model.outputs, [&](std::uint32_t output) { return plain(values[output]); });
}

Model ModelBuilder::finish(std::span<const Element> outputs) && {
  for (const Element output : outputs) {
    if (output == other_sample) {
      throw InputError("the model mixes the samples of a batch, which lie along the first axis");
    }
    model_.outputs.push_back(settle(output));
  }
  return std::move(model_);
}

}  // namespace relucc::imported
