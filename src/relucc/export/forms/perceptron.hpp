#pragma once

#include <optional>
#include <string_view>

#include "relucc/core/number_format.hpp"
#include "relucc/export/form.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// Throws InputError for a cell or an uncertified network, which no other form takes. `form` is
/// what the message calls it, such as "a spiking network".
void require_plain_network(const Network& network, std::string_view form);

/// The network with no skip connections: itself if it has none.
[[nodiscard]] Network as_perceptron(const Network& network, std::optional<NumberFormat> format);

/// Throws InputError if the network cannot take the form in this format. It does no layering, so
/// `perceptron_for` may yet refuse.
void check_form(const Network& network, const DenseForm& form, NumberFormat format);

/// The perceptron whose rows are a model of that form, certified exact in `format` with the form's
/// activation. Throws InputError if there is none. One-hot inputs are left to with_one_hot_inputs,
/// which drops the certificate.
[[nodiscard]] Network perceptron_for(const Network& network, const DenseForm& form,
                                     NumberFormat format);

}  // namespace relucc
