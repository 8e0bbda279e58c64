#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/readers/verilog/design.hpp"

namespace relucc::verilog {

/// How a cell's result depends on its operands. The first eight are taken a bit at a time, so
/// that a vector may feed its own higher bits, as a carry chain does.
enum class Role : std::uint8_t {
  copy,
  invert,
  bitwise,
  fixed_shift,
  mux,
  select,  // $pmux
  latch,
  flip_flop,
  modular,  // bit k depends on the operands' bits up to k
  word,
  memory_read,
  other,  // drives nothing, or is not supported
};

/// What the outputs depend on, and in which order a step works it out.
struct Schedule {
  /// A signal besides the clock on whose edge some registers load.
  struct Trigger {
    Net net = net_zero;
    bool is_active_high = true;
    /// The first register that has it.
    const DesignCell* cell = nullptr;
  };
  /// A bit of a register that has such signals.
  struct AsynchronousBit {
    Net net = net_zero;
    std::vector<std::uint32_t> triggers;
    /// Whether it has one, which loads a constant.
    bool is_plain_reset = false;
  };
  struct MemoryPorts {
    /// Both by rising priority.
    std::vector<const DesignCell*> initializers;
    std::vector<const DesignCell*> writers;
  };

  std::vector<const DesignWire*> inputs;  // without the clock
  std::vector<const DesignWire*> outputs;
  std::optional<Net> clock;
  bool steps_on_rising_edge = true;
  std::vector<Driver> drivers;  // by net
  std::vector<Role> roles;      // by cell
  /// By cell: how many low bits of a modular or word cell's result are needed.
  std::vector<std::uint32_t> widths;
  /// Each net after those that it reads. The first `control_nets` suffice for the asynchronous
  /// controls, the first `output_nets` for the outputs too, and the rest give the next state. A
  /// cell that is worked out whole is listed by one of its nets.
  Nets order;
  std::size_t control_nets = 0;
  std::size_t output_nets = 0;
  Nets registers;
  std::vector<Trigger> triggers;
  std::vector<AsynchronousBit> asynchronous;
  std::map<std::string_view, MemoryPorts> memories;
  /// Where the first register or written memory is; empty if the design has no state.
  std::optional<std::string_view> state_source;
};

/// Throws InputError for cycles, double drivers, unsupported cells and clocking.
[[nodiscard]] Schedule make_schedule(const Design& design);

/// Bit `bit` of operand "A" or "B", extended as the cell says.
[[nodiscard]] Net operand_net(const DesignCell& cell, std::string_view port, std::size_t bit);
/// The net that a shift by a constant moves to `bit`.
[[nodiscard]] Net shifted_net(const DesignCell& cell, std::size_t bit);
/// Follows plain assignments back to where a net comes from.
[[nodiscard]] Net root_net(const Design& design, const Schedule& schedule, Net net);

}  // namespace relucc::verilog
