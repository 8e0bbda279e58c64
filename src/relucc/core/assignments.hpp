#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/port.hpp"

namespace relucc {

/// As parse_value, but a signed port also takes -2^(N-1) to -1.
[[nodiscard]] std::vector<double> parse_port_value(const Port& port, std::string_view text);
/// As format_value, but the top bit of a signed port counts as negative.
[[nodiscard]] std::string format_port_value(const Port& port, std::span<const double> columns);
/// "bits<8>", or "bits<8> signed".
[[nodiscard]] std::string port_type_text(const Port& port);

/// For each port, the columns that the "name=value" texts give it, or none.
[[nodiscard]] std::vector<std::vector<double>> parse_some_assignments(
    std::span<const Port> ports, std::span<const std::string> assignments);

/// How many samples the ports have between them; possibly infinite.
[[nodiscard]] double sample_count(std::span<const Port> ports);
/// The columns of `count` of those samples from number `first` on, the first port varying fastest.
[[nodiscard]] std::vector<double> samples_from(std::span<const Port> ports, std::size_t first,
                                               std::size_t count);

/// "the inputs are a : bits<8>, b : bit", cut short if there are many.
[[nodiscard]] std::string list_inputs(std::span<const Port> ports);

}  // namespace relucc
