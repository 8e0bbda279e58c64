#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/port.hpp"
#include "relucc/network/record.hpp"

// Names come from users' files, and must stay text wherever they are written.

namespace relucc {

/// A JSON string that is also safe inside an HTML script element.
[[nodiscard]] std::string json_text(std::string_view text);
/// An exact decimal, or null for what JSON cannot hold.
[[nodiscard]] std::string json_number(double value);
/// For a terminal: control characters become \xNN.
[[nodiscard]] std::string visible_text(std::string_view text);
/// A quoted Graphviz label, with a line for each text.
[[nodiscard]] std::string dot_label(std::span<const std::string> lines);

[[nodiscard]] std::string_view to_string(Role role);
/// "a[0]", "a[1]" and so on; a port of one column has just its name.
[[nodiscard]] std::vector<std::string> column_names(std::span<const Port> ports);

/// "[first, second]", with `write` giving the JSON of each of `count` elements.
template <typename Write>
[[nodiscard]] std::string json_array(std::size_t count, const Write& write,
                                     std::string_view separator = ", ") {
  std::string text = "[";
  for (std::size_t element = 0; element < count; ++element) {
    text += element == 0 ? "" : separator;
    text += write(element);
  }
  text += ']';
  return text;
}

/// The same with an element on each line, for the members of a top-level object.
template <typename Write>
[[nodiscard]] std::string json_lines(std::size_t count, const Write& write) {
  std::string text =
      json_array(count, [&](std::size_t element) { return "\n    " + write(element); }, ",");
  return text.insert(text.size() - 1, count == 0 ? "" : "\n  ");
}

}  // namespace relucc
