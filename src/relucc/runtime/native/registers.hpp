#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/runtime/native/straight_line.hpp"

namespace relucc::planes {

enum class Area : std::uint8_t { registers, planes, scratch };

struct Operand {
  Area area = Area::registers;
  std::uint32_t index = 0;
};

/// What x86 does in one instruction. Only `last` may be in memory.
struct Instruction {
  enum class Kind : std::uint8_t {
    load,         // target = last
    store,        // last = target
    conjunction,  // target = middle and last
    disjunction,  // target = middle or last
    parity,       // target = middle xor last
    inhibition,   // target = (not middle) and last
    ternary,      // target = table(last, middle, target)
    set_all,      // target = 1
    skip,         // the next `last.index` instructions, if all of target is 0
  };

  Kind kind;
  std::uint8_t target = 0;
  std::uint8_t middle = 0;
  Table table = 0;
  Operand last;
};

struct Assembly {
  std::vector<Instruction> instructions;
  std::size_t scratch_planes = 0;
};

/// When it is out of registers, it gives up the one whose value is needed last. There are 32 with
/// `has_ternary`. Without it there are 16, and no gate may have three fanins.
[[nodiscard]] Assembly allocate_registers(const StraightLine& line, bool has_ternary);

}  // namespace relucc::planes
