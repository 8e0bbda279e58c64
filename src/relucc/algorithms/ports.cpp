#include "relucc/algorithms/ports.hpp"

#include <fmt/format.h>

#include <bit>

namespace relucc {

Type count_type(std::size_t most) { return Type::num(0, static_cast<double>(most)); }

std::vector<Wire> add_inputs(CircuitBuilder& builder, std::string_view name, std::size_t count,
                             const Type& type) {
  std::vector<Wire> wires(count);
  for (std::size_t i = 0; i < count; ++i) {
    wires[i] = builder.input(fmt::format("{}_{}", name, i), type);
  }
  return wires;
}

void add_outputs(CircuitBuilder& builder, std::string_view name, std::span<const Wire> wires) {
  for (std::size_t i = 0; i < wires.size(); ++i) {
    builder.output(fmt::format("{}_{}", name, i), wires[i]);
  }
}

std::vector<Wire> split_bits(CircuitBuilder& builder, Wire wire) {
  if (!builder.type(wire).is_bits()) {
    const auto most = static_cast<std::uint64_t>(builder.type(wire).range().high);
    wire = builder.gate(GateKind::convert, {wire}, {}, Type::bits(std::bit_width(most | 1U)));
  }
  std::vector<Wire> bits(builder.type(wire).columns(), wire);
  for (std::size_t i = 0; bits.size() > 1 && i < bits.size(); ++i) {
    bits[i] = builder.gate(GateKind::slice, {wire}, {static_cast<double>(i), 1});
  }
  return bits;
}

Wire join_bits(CircuitBuilder& builder, const std::vector<Wire>& bits) {
  return bits.size() == 1 ? bits[0] : builder.gate(GateKind::concat, bits);
}

}  // namespace relucc
