#pragma once

#include <string>
#include <string_view>

#include "relucc/network/network.hpp"

namespace relucc {

/// One self-contained page that shows the circuit beside the network, and runs the network.
/// A network with no record of its circuit is shown alone.
[[nodiscard]] std::string to_html(const Network& network, std::string_view title = "network");

/// The same two graphs for Graphviz.
[[nodiscard]] std::string to_dot(const Network& network);

}  // namespace relucc
