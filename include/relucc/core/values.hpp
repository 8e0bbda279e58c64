#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace relucc {

/// Values by name: {{"a", 200}, {"x", -1.25}}. A number stands for itself, or for the word whose
/// unsigned value it is. A word of any width can be given as its bits, lowest first.
///
/// Functions that take these are templates only so that a list such as {}, which suits their
/// overloads for "name=value" texts too, is not ambiguous.
using NamedValues = std::map<std::string, std::variant<std::int64_t, double, std::vector<bool>>>;

/// The same as "name=value" texts, with nothing rounded.
[[nodiscard]] std::vector<std::string> to_assignments(const NamedValues& values);

}  // namespace relucc
