#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A module as Yosys writes it in RTLIL, after `proc` and `flatten` and before any optimisation.

namespace relucc::verilog {

/// One bit of a wire, or one of three constants.
using Net = std::uint32_t;
using Nets = std::vector<Net>;
inline constexpr Net net_zero = 0;
inline constexpr Net net_one = 1;
inline constexpr Net net_unknown = 2;  // x or z
inline constexpr Net first_wire_net = 3;

enum class Direction : std::uint8_t { none, input, output, inout };

struct DesignWire {
  std::string_view id;  // "\name" if it is the user's, "$..." if Yosys made it
  std::string_view source;
  Net first = 0;
  std::size_t width = 1;
  std::int64_t offset = 0;
  bool upto = false;
  Direction direction = Direction::none;
  std::int64_t port = 0;
  Nets initial;
  bool is_signed = false;
  /// Stands for what the variable of this name held before a combinational block ran.
  bool is_held = false;

  [[nodiscard]] bool is_named() const { return id.starts_with('\\'); }
  [[nodiscard]] Nets nets() const;
  /// As Verilog would write it: "a[3]".
  [[nodiscard]] std::string bit_name(std::size_t bit) const;
};

/// An address of at least this many bits is signed, and a narrower one is not.
inline constexpr std::size_t signed_address_bits = 32;

struct DesignMemory {
  std::string_view id;
  std::size_t width = 1;
  std::size_t size = 0;
  std::int64_t offset = 0;
};

/// A continuous assignment is a cell too, of type "$buf".
struct DesignCell {
  std::string_view type;
  std::string_view id;
  std::string_view source;
  std::string scope;  // "core/alu"
  /// Whether its x operands stand for what lies outside a vector or array.
  bool is_indexing = false;
  std::string memory;  // the id that MEMID gives
  /// Connections and constant parameters, whose names never clash.
  std::vector<std::pair<std::string_view, Nets>> fields;

  /// Empty where the cell has no such field.
  [[nodiscard]] std::span<const Net> operator[](std::string_view field) const;
  /// Bit `k` of a field. A one-bit field serves for every k, and a missing bit is 0.
  [[nodiscard]] Net bit(std::string_view field, std::size_t k) const;
  [[nodiscard]] std::uint32_t number(std::string_view parameter) const;
  [[nodiscard]] bool flag(std::string_view parameter) const { return number(parameter) != 0; }
  /// The field, which is added if the cell lacks it.
  [[nodiscard]] Nets& field(std::string_view name);
  /// The port that carries its result.
  [[nodiscard]] std::span<const Net> result() const;
};

/// Which bit of which cell's result a net is.
struct Driver {
  static constexpr std::uint32_t none = UINT32_MAX;
  std::uint32_t cell = none;
  std::uint32_t bit = 0;
  /// Whether something else drives the net too.
  bool is_contested = false;
};

struct Design {
  std::string_view id;
  std::vector<DesignWire> wires;  // by ascending `first`
  std::vector<DesignCell> cells;
  std::map<std::string_view, DesignMemory, std::less<>> memories;
  std::size_t net_count = first_wire_net;

  [[nodiscard]] const DesignWire& wire_of(Net net) const;
  /// Quoted, for a message.
  [[nodiscard]] std::string describe(Net net) const;
  /// By net.
  [[nodiscard]] std::vector<Driver> drivers() const;
};

/// The modules of an RTLIL text with no processes. The text must outlive them.
[[nodiscard]] std::vector<Design> parse_rtlil(std::string_view text);

/// Throws InputError for a `source`, which reads "file:3" or is empty.
[[noreturn]] void fail_at(std::string_view source, std::string_view message);

}  // namespace relucc::verilog
