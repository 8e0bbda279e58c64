#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "relucc/readers/netlist/netlist.hpp"

namespace relucc {

/// A sum of products. A row has one character for each input: '1', '0', or '-' for either.
struct Cover {
  std::span<const Literal> inputs;
  std::string_view rows;  // one after another
  std::size_t row_count = 0;
  /// The function's value on the rows; it has the other everywhere else.
  bool value = true;
};

/// The AND of a row's literals, which is a new cell only if there are several.
[[nodiscard]] Literal add_product(Netlist& netlist, std::span<const Literal> inputs,
                                  std::string_view row, std::size_t line);

/// Drives `output` with the cover. One that spells out a parity or a multiplexer becomes that gate.
void drive_cover(Netlist& netlist, Literal output, const Cover& cover, std::size_t line);

}  // namespace relucc
