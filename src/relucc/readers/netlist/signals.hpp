#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "relucc/core/index_table.hpp"
#include "relucc/readers/netlist/netlist.hpp"

// From the way a file refers to a signal to the signal itself, which is added on first mention.

namespace relucc {

/// Keeps no copy of the names: ten million take 256 MB.
class NamedSignals {
 public:
  Literal get(Netlist& netlist, std::string_view name);
  [[nodiscard]] std::optional<Literal> find(const Netlist& netlist, std::string_view name) const;

 private:
  IndexTable signals_;
};

/// Takes memory for the numbers in use, however large a header says that they may be.
class NumberedSignals {
 public:
  /// Numbers below `dense` are looked up in an array.
  explicit NumberedSignals(std::size_t dense) : dense_(dense) {}
  Literal get(Netlist& netlist, std::uint64_t number);
  /// By search, for messages.
  [[nodiscard]] std::uint64_t number_of(std::size_t signal) const;

 private:
  std::vector<Literal> dense_;
  std::map<std::uint64_t, Literal> sparse_;
};

}  // namespace relucc
