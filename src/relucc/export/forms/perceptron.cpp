#include "relucc/export/forms/perceptron.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/export/forms/activation.hpp"
#include "relucc/export/forms/convolution.hpp"
#include "relucc/export/forms/encoding.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/layer.hpp"

namespace relucc {
namespace {

std::string_view model_name(const DenseForm& form) {
  if (form.activation == Activation::relu) {
    const std::string_view encoded = form.logits ? "a model with logits" : "a one-hot model";
    return form.kernel.empty() ? encoded : "a convolutional model";
  }
  return form.activation == Activation::gelu ? "a model with GELU" : "a model with SiLU";
}

}  // namespace

void require_plain_network(const Network& network, std::string_view form) {
  if (register_count(network.inputs) > 0) {
    throw InputError(fmt::format(
        "a cell cannot become {}, which keeps no state; compile it with --steps T to unroll it",
        form));
  }
  if (!network.certified) {
    throw InputError(fmt::format(
        "an uncertified network cannot become {}, since nothing bounds its neurons' values", form));
  }
}

Network as_perceptron(const Network& network, std::optional<NumberFormat> format) {
  if (count(network).is_mlp) {
    return network;
  }
  Network layered = to_layers(network, format);
  if (!count(layered).is_mlp) {
    throw InternalError("layering left a skip connection");
  }
  return layered;
}

void check_form(const Network& network, const DenseForm& form, NumberFormat format) {
  if (!form.kernel.empty() && (form.one_hot || form.logits)) {
    throw InputError("a convolutional model cannot have one-hot inputs or logits");
  }
  if (!form.kernel.empty()) {
    checked_channels(network, form);
  } else if (form.padding != Padding::zeros) {
    throw InputError("only a convolution is padded; give its neighbourhood with --conv");
  }
  require_plain_network(network, model_name(form));
  if (network.restores && form.activation != Activation::relu) {
    throw InputError(fmt::format(
        "{} is exact only on the grid of valid values, so it cannot restore inputs that are off "
        "it; compile without --restore",
        model_name(form)));
  }
  if (!is_exact_in(network, format)) {
    throw InputError(fmt::format(
        "the network is not exact in {0}, the format of {1}; compile it with --dtype {0}",
        to_string(format), model_name(form)));
  }
}

Network perceptron_for(const Network& network, const DenseForm& form, NumberFormat format) {
  check_form(network, form, format);
  Network perceptron = as_perceptron(network, format);
  if (form.logits) {
    perceptron = with_logits(perceptron, format);
  }
  if (form.activation != Activation::relu) {
    perceptron = saturated(perceptron, form.activation, format);
  }
  if (std::ranges::count(exact_formats_with(perceptron, form.activation), format) == 0) {
    throw InputError(fmt::format(
        "{} scales each neuron up, and {} lacks the range for that; use a wider format, or compile "
        "with --dtype bfloat16 for smaller values",
        model_name(form), to_string(format)));
  }
  return perceptron;
}

}  // namespace relucc
