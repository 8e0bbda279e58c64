#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "relucc/readers/netlist.hpp"

// From the way a file refers to a signal to the signal itself, which is added on first mention.

namespace relucc {

/// An open-addressed table that keeps no copy of the names: ten million take 256 MB.
class NamedSignals {
 public:
  Literal get(Netlist& netlist, std::string_view name);
  [[nodiscard]] std::optional<Literal> find(const Netlist& netlist, std::string_view name) const;

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t signal = 0;  // 0 in a free slot
  };
  [[nodiscard]] std::size_t probe(const Netlist& netlist, std::string_view name,
                                  std::uint32_t hash) const;
  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::size_t used_ = 0;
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
