#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/circuit/gate.hpp"
#include "relucc/core/port.hpp"

namespace relucc {

/// Typed gates in an order in which each reads only earlier ones. Made by CircuitBuilder.
class Circuit {
 public:
  /// Gates are wire_at(0) to wire_at(size() - 1), inputs included.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] Gate gate(Wire wire) const {
    return {kind(wire), type(wire), operands(wire), parameters(wire)};
  }
  [[nodiscard]] GateKind kind(Wire wire) const { return entries_[index(wire)].kind; }
  [[nodiscard]] const Type& type(Wire wire) const { return types_[entries_[index(wire)].type]; }
  [[nodiscard]] std::span<const Wire> operands(Wire wire) const {
    const std::size_t first = index(wire) == 0 ? 0 : entries_[index(wire) - 1].operand_end;
    return std::span(operands_).subspan(first, entries_[index(wire)].operand_end - first);
  }
  [[nodiscard]] std::span<const double> parameters(Wire wire) const {
    const std::size_t first = index(wire) == 0 ? 0 : entries_[index(wire) - 1].parameter_end;
    return std::span(parameters_).subspan(first, entries_[index(wire)].parameter_end - first);
  }
  /// Empty for a wire that has none. Names need not be distinct; see distinct_names.
  [[nodiscard]] std::string_view name(Wire wire) const { return text(entries_[index(wire)].name); }
  /// Where the gate belongs, as "round3/sbox"; empty at the top.
  [[nodiscard]] std::string_view scope(Wire wire) const {
    return text(entries_[index(wire)].scope);
  }

  [[nodiscard]] const std::vector<Port>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Port>& outputs() const { return outputs_; }
  /// One for each port. Input wires ascend.
  [[nodiscard]] const std::vector<Wire>& input_wires() const { return input_wires_; }
  [[nodiscard]] const std::vector<Wire>& output_wires() const { return output_wires_; }

  struct Subcircuit {
    std::string name;
    std::shared_ptr<const Circuit> circuit;
  };
  [[nodiscard]] const std::vector<Subcircuit>& subcircuits() const { return subcircuits_; }
  /// The subcircuit of a call, forall or exists.
  [[nodiscard]] const Subcircuit& callee(Wire wire) const {
    return subcircuits_[static_cast<std::size_t>(parameters(wire)[0])];
  }

 private:
  friend class CircuitBuilder;

  struct Entry {
    std::uint32_t operand_end;
    std::uint32_t parameter_end;
    std::uint32_t type;
    std::uint32_t name;
    std::uint32_t scope;
    GateKind kind;
  };

  [[nodiscard]] std::string_view text(std::uint32_t id) const {
    return id == 0 ? std::string_view()
                   : std::string_view(texts_).substr(text_ends_[id - 1],
                                                     text_ends_[id] - text_ends_[id - 1]);
  }

  std::vector<Entry> entries_;
  std::vector<Wire> operands_;
  std::vector<double> parameters_;
  std::vector<Type> types_;
  std::string texts_;
  std::vector<std::size_t> text_ends_{0};
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<Wire> input_wires_;
  std::vector<Wire> output_wires_;
  std::vector<Subcircuit> subcircuits_;
  std::size_t nesting_ = 0;
};

/// Each wire's "scope/name", with "~2", "~3" after a repeat; empty for a wire with no name.
[[nodiscard]] std::vector<std::string> distinct_names(const Circuit& circuit);

/// Whether every wire, in subcircuits too, is of a type bits<N>.
[[nodiscard]] bool is_on_bits(const Circuit& circuit);

}  // namespace relucc
