#include "relucc/verify/blast/blast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/core/lists.hpp"

namespace relucc::verification {
namespace {

constexpr double most_table_entries = 1 << 24;

Blasted constant_value(Graph& graph, const Type& type, std::span<const double> values) {
  const std::vector<Sum> columns =
      list_of(values, [](double value) { return Sum{{always, value}}; });
  return from_columns(graph, type, columns);
}

/// `entries` lists the result's columns for ascending operands, the first varying fastest.
Bits look_up(Graph& graph, const Type& type, std::span<const double> entries,
             std::span<const Blasted> operands) {
  // Each operand's rank gets whole bits of the address, so some addresses have no entry.
  Bits address;
  std::vector<std::size_t> addresses{0};
  for (const Blasted& operand : operands) {
    const auto count = static_cast<std::size_t>(operand.type.value_count());
    const Range& range = operand.type.range();
    const Bits rank = operand.type.is_bits()
                          ? operand.bits
                          : digits(graph, scaled(1, operand.column(), -range.low), range.exponent,
                                   static_cast<std::size_t>(std::bit_width(count - 1)));
    if (std::exp2(static_cast<double>(address.size() + rank.size())) > most_table_entries) {
      throw OutOfReach("a table has more than 2^24 entries");
    }
    const std::size_t block = addresses.size();
    for (std::size_t at = block; at < count * block; ++at) {
      addresses.push_back(addresses[at - block] + (std::size_t{1} << address.size()));
    }
    address.insert(address.end(), rank.begin(), rank.end());
  }
  Bits result(type.is_bits() ? type.columns() : width_of(type.range()));
  for (std::size_t bit = 0; bit < result.size(); ++bit) {
    std::vector<bool> table(std::size_t{1} << address.size());
    for (std::size_t entry = 0; entry < addresses.size(); ++entry) {
      const double value = entries[entry * type.columns() + (type.is_bits() ? bit : 0)];
      const auto steps = static_cast<std::int64_t>(std::ldexp(value, type.fraction()));
      table[addresses[entry]] = (steps >> (type.is_bits() ? 0 : bit) & 1) != 0;
    }
    result[bit] = from_table(graph, address, table);
  }
  return result;
}

/// For exp and log, which nothing shorter than their values defines.
Bits look_up_interpreted(Graph& graph, const Gate& gate, const Blasted& operand) {
  if (operand.type.value_count() > most_table_entries / 4) {
    throw OutOfReach(fmt::format("{} on {} has too many values to write as logic",
                                 definition(gate.kind).name, to_string(operand.type)));
  }
  CircuitBuilder builder;
  builder.output("y", builder.gate(gate.kind, {builder.input("x", operand.type)}));
  std::vector<double> values(static_cast<std::size_t>(operand.type.value_count()));
  for (std::size_t rank = 0; rank < values.size(); ++rank) {
    values[rank] = value_at_rank(operand.type, rank)[0];
  }
  return look_up(graph, gate.type, interpret(builder.circuit(), values, values.size()),
                 std::span(&operand, 1));
}

bool commutes(const Gate& gate) {
  switch (gate.kind) {
    case GateKind::min:
    case GateKind::max:
    case GateKind::median:
      return true;
    case GateKind::add:
    case GateKind::signed_add:
    case GateKind::mul:
      // In R_q a longer sum depends on its order.
      return gate.operands.size() == 2 || gate.type.kind() != TypeKind::fixed;
    default:
      return false;
  }
}

}  // namespace

Blasted from_columns(Graph& graph, const Type& type, std::span<const Sum> columns) {
  if (!type.is_bits()) {
    return {type, to_bits(graph, columns[0], type.range())};
  }
  Blasted word{type, {}};
  for (const Sum& column : columns) {
    word.bits.push_back(at_least(graph, column, 1));
  }
  return word;
}

Blasted blast_gate(Graph& graph, const Gate& gate, std::span<const Blasted> operands) {
  switch (gate.kind) {
    case GateKind::constant:
      return constant_value(graph, gate.type, gate.parameters);
    case GateKind::identity:
      return operands[0];
    case GateKind::table:
      return {gate.type, look_up(graph, gate.type, gate.parameters, operands)};
    case GateKind::exp:
    case GateKind::log:
      return {gate.type, look_up_interpreted(graph, gate, operands[0])};
    default:
      return {gate.type, gate.type.is_bits() && operands[0].type.is_bits()
                             ? blast_word_gate(graph, gate, operands)
                             : blast_number_gate(graph, gate, operands)};
  }
}

Blaster::Blaster(const Circuit& circuit, Graph& graph, std::span<const Blasted> inputs,
                 CommutingGates* shared)
    : circuit_(circuit),
      graph_(graph),
      shared_(shared),
      bits_(circuit.size()),
      built_(circuit.size()) {
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    bits_[index(circuit.input_wires()[port])] = inputs[port].bits;
    built_[index(circuit.input_wires()[port])] = true;
  }
}

const Bits& Blaster::bits(Wire wire) {
  std::vector<Wire> waiting;
  if (!built_[index(wire)]) {
    waiting.push_back(wire);
  }
  while (!waiting.empty()) {
    const Wire top = waiting.back();
    const std::size_t before = waiting.size();
    for (const Wire operand : circuit_.operands(top)) {
      if (!built_[index(operand)]) {
        waiting.push_back(operand);
      }
    }
    if (waiting.size() == before) {
      if (!built_[index(top)]) {
        bits_[index(top)] = build(top);
        built_[index(top)] = true;
      }
      waiting.pop_back();
    }
  }
  return bits_[index(wire)];
}

// The recursion is on the nesting of subcircuits, which is limited.
Bits Blaster::build(Wire wire) {
  graph_.tick();
  const Gate gate = circuit_.gate(wire);
  if (gate.kind == GateKind::result) {
    return calls_.at(gate.operands[0])[static_cast<std::size_t>(gate.parameters[0])];
  }
  if (gate.kind == GateKind::slice) {  // without copying all of its operand
    const auto part =
        std::span(bits_[index(gate.operands[0])])
            .subspan(static_cast<std::size_t>(gate.parameters[0]), gate.type.columns());
    return {part.begin(), part.end()};
  }
  std::vector<Blasted> operands = list_of(gate.operands, [&](Wire operand) {
    return Blasted{circuit_.type(operand), bits_[index(operand)]};
  });
  if (gate.kind == GateKind::forall || gate.kind == GateKind::exists) {
    return {quantify(wire, std::move(operands))};
  }
  if (gate.kind != GateKind::call) {
    return shared_ != nullptr && commutes(gate) ? build_shared(gate, operands)
                                                : blast_gate(graph_, gate, operands).bits;
  }
  const Circuit& body = *circuit_.callee(wire).circuit;
  Blaster inner(body, graph_, operands, shared_);
  std::vector<Bits> results =
      list_of(body.output_wires(), [&](Wire output) { return inner.bits(output); });
  return (calls_[wire] = std::move(results))[0];
}

Bits Blaster::build_shared(const Gate& gate, std::span<const Blasted> operands) {
  CommutingGates::key_type key{gate.kind, {}};
  for (const Blasted& operand : operands) {
    Bits& bits = key.second.emplace_back(to_string(operand.type), operand.bits).second;
    std::ranges::transform(bits, bits.begin(), [&](Literal bit) { return graph_.resolve(bit); });
  }
  std::ranges::sort(key.second);
  key.second.emplace_back(to_string(gate.type), Bits());
  auto found = shared_->find(key);
  if (found == shared_->end()) {
    found = shared_->emplace(std::move(key), blast_gate(graph_, gate, operands).bits).first;
  }
  return found->second;
}

Literal Blaster::quantify(Wire wire, std::vector<Blasted> operands) {
  const Circuit& body = *circuit_.callee(wire).circuit;
  const Type& type = body.inputs()[0].type;
  if (type.value_count() > most_table_entries) {
    throw OutOfReach("a quantifier has more than 2^24 values");
  }
  const bool is_forall = circuit_.kind(wire) == GateKind::forall;
  operands.insert(operands.begin(), Blasted{});
  Literal found = never;
  for (std::uint64_t rank = 0; static_cast<double>(rank) < type.value_count(); ++rank) {
    operands[0] = constant_value(graph_, type, value_at_rank(type, rank));
    Blaster inner(body, graph_, operands, shared_);
    found = graph_.either(found, inner.bits(body.output_wires()[0])[0] ^ is_forall);
  }
  return found ^ is_forall;
}

}  // namespace relucc::verification
