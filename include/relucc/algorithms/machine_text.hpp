#pragma once

#include <string_view>

#include "relucc/algorithms/turing.hpp"

namespace relucc {

/// Reads the busy-beaver notation ("1RB1LB_1LA1RZ") or the file form of docs/reference/turing.md.
[[nodiscard]] TuringMachine parse_turing_machine(std::string_view text,
                                                 std::string_view file = "<text>");

}  // namespace relucc
