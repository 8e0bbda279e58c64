#include <fmt/format.h>

#include <array>
#include <random>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/properties.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

class RandomBuilder {
 public:
  explicit RandomBuilder(std::uint64_t seed) : random_(seed) {}

  std::size_t draw(std::size_t bound) { return random_() % bound; }
  [[nodiscard]] std::size_t size() const { return builder_.circuit().size(); }

  // Recent wires are likelier, which makes circuits deep.
  Wire any_wire() {
    return wire_at(size() - 1 - draw(draw(2) == 0 ? size() : std::min<std::size_t>(size(), 5)));
  }

  Type any_type() {
    const std::size_t choice = draw(4);
    if (choice < 2) {
      return Type::bits(1 + draw(4));
    }
    if (choice == 2) {
      return Type::fixed(1 + static_cast<int>(draw(2)));
    }
    const double low = static_cast<double>(draw(9)) - 6;
    const auto high = low + static_cast<double>(draw(9));
    return Type::num(low, high, static_cast<int>(draw(2)));
  }

  void add_input(const Type& type) { builder_.input(fmt::format("x{}", size()), type); }

  void add_logic_gate() {
    using enum GateKind;
    constexpr std::array kinds{bit_not, bit_and, bit_and, bit_or, bit_xor, bit_xor,
                               nand,    nor,     imply,   equal,  mux};
    const GateKind kind = kinds[draw(kinds.size())];
    std::size_t count = kind == bit_not ? 1 : (kind == mux ? 3 : 2);
    count += kind >= bit_and && kind <= nor && draw(4) == 0 ? draw(4) : 0;
    std::vector<Wire> operands(count);
    std::ranges::generate(operands, [&] { return any_wire(); });
    name(builder_.gate(kind, operands));
  }

  // Draws arguments for a random kind until the type checker takes them, or gives up on the kind.
  void try_typed_gate() {
    const GateDefinition& row = gate_definitions()[draw(gate_definitions().size())];
    for (int attempt = 0; attempt < 40 && row.infer != nullptr; ++attempt) {
      std::vector<Wire> operands(row.kind == GateKind::constant ? 0 : 1 + draw(4));
      std::ranges::generate(operands, [&] { return any_wire(); });
      const auto type =
          has(row.kind, property::declares_type) ? std::optional(any_type()) : std::nullopt;
      const std::vector<double> parameters = draw_parameters(row.kind, operands, type);
      const auto types = list_of(operands, [&](Wire wire) { return builder_.type(wire); });
      try {
        if (row.infer({types, parameters, type}).value_count() <= 4096) {
          name(builder_.gate(row.kind, operands, parameters, type));
          return;
        }
      } catch (const InputError&) {
        continue;
      }
    }
  }

  Circuit finish(std::size_t outputs) {
    for (std::size_t port = 0; port < outputs; ++port) {
      builder_.output(fmt::format("y{}", port), port == 0 ? wire_at(size() - 1) : any_wire());
    }
    return std::move(builder_).finish();
  }

 private:
  void name(Wire wire) { builder_.set_name(wire, fmt::format("w{}", index(wire))); }

  std::vector<double> draw_parameters(GateKind kind, std::span<const Wire> operands,
                                      const std::optional<Type>& type) {
    std::vector<double> parameters;
    if (kind == GateKind::constant || kind == GateKind::table) {
      double entries = 1;
      for (const Wire operand : operands) {
        entries *= builder_.type(operand).value_count();
      }
      for (int entry = 0; entries <= 256 && entry < entries; ++entry) {
        const auto value =
            value_at_rank(*type, draw(static_cast<std::size_t>(type->value_count())));
        parameters.insert(parameters.end(), value.begin(), value.end());
      }
      return parameters;
    }
    const bool on_words = definition(kind).accepts == "bits<N>";
    parameters.resize(draw(2) == 0 ? 0 : 1 + draw(operands.size() + 1));
    std::ranges::generate(parameters, [&] {
      return on_words ? static_cast<double>(draw(5)) : (static_cast<double>(draw(17)) - 8) / 4;
    });
    return parameters;
  }

  std::mt19937_64 random_;
  CircuitBuilder builder_;
};

}  // namespace

Circuit random_logic(std::uint64_t seed, const RandomShape& shape) {
  RandomBuilder builder(seed);
  while (builder.size() < shape.inputs) {
    builder.add_input(Type::bit());
  }
  while (builder.size() < shape.inputs + shape.gates) {
    builder.add_logic_gate();
  }
  return builder.finish(shape.outputs);
}

Circuit random_typed(std::uint64_t seed, const RandomShape& shape) {
  RandomBuilder builder(seed);
  for (Type type = builder.any_type(); builder.size() < shape.inputs;) {
    builder.add_input(type);
    type = builder.draw(2) == 0 ? type : builder.any_type();
  }
  while (builder.size() < shape.inputs + shape.gates) {
    builder.try_typed_gate();
  }
  return builder.finish(shape.outputs);
}

}  // namespace relucc::testing
