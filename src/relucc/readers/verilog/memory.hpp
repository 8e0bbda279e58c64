#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "relucc/readers/verilog/design.hpp"
#include "relucc/readers/verilog/logic.hpp"

namespace relucc::verilog {

/// The contents of a Verilog array at one step.
class Memory {
 public:
  /// One that is written starts as zeros, like a register. One that is not starts without values.
  Memory(const DesignMemory& shape, bool is_written);

  /// `data` may hold several words. `known` says which of its bits are not x.
  void initialize(const Bits& address, const Bits& data, const Bits& enable,
                  const std::vector<bool>& known, std::string_view source);
  [[nodiscard]] Bits read(Logic& logic, const Bits& address, std::string_view source) const;
  void write(Logic& logic, const Bits& address, const Bits& data, const Bits& enable);
  [[nodiscard]] Bits& contents() { return contents_; }

 private:
  /// The word's position, and whether the address is in range.
  [[nodiscard]] std::pair<Bits, Bit> locate(Logic& logic, const Bits& address) const;

  DesignMemory shape_;
  Bits contents_;  // word after word
  Bits missing_;   // likewise: the constant 1 for a bit that was never given a value
};

}  // namespace relucc::verilog
