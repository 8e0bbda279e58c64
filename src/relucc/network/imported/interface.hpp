#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/network/imported/builder.hpp"

// How a model's inputs and outputs stand for the ports of a source. See docs/reference/imported.md.

namespace relucc::imported {

enum class Encoding : std::uint8_t { bits, signs, numbers, one_hot };
enum class Readout : std::uint8_t { exact, sign, argmax, nearest };

/// Throws InputError, listing the names.
[[nodiscard]] Readout parse_readout(std::string_view name);
[[nodiscard]] std::string_view name_of(Readout readout);

/// One answer that is read from a model: a whole port for argmax, and otherwise one column.
struct Field {
  Type type;
  std::size_t port = 0;
  /// Its first column among the source's outputs, and its first output among the model's.
  std::size_t column = 0;
  std::uint32_t output = 0;
};

/// outputs[plus] - outputs[minus] + constant must be above zero or, unless strict, zero.
struct Demand {
  /// An output that counts as zero.
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  std::uint32_t plus = none;
  std::uint32_t minus = none;
  double constant = 0;
  bool is_strict = false;
};

struct Interface {
  std::vector<Port> inputs;
  std::vector<Encoding> encodings;  // for each input port
  std::vector<Port> outputs;
  Readout readout = Readout::exact;

  /// How many of the model's inputs each port takes.
  [[nodiscard]] std::vector<std::size_t> input_widths() const;
  [[nodiscard]] std::vector<Field> fields() const;
  /// Sets `demands` to what it takes for the field to read as its value of that rank. A tie reads
  /// as the lowest of the values that are tied.
  void list_demands(const Field& field, std::uint64_t rank, std::vector<Demand>& demands) const;
  /// Throws InputError, saying what would fit, unless the model has as many inputs and outputs.
  void check(const Model& model) const;
};

/// `encodings` are texts such as "signs", for all ports, and "a=one_hot". By default words are
/// bits, and numbers are numbers. Throws InputError.
[[nodiscard]] Interface make_interface(std::vector<Port> inputs, std::vector<Port> outputs,
                                       std::span<const std::string> encodings, Readout readout);

/// The bits of a word, or those that the rank of a number needs.
[[nodiscard]] std::size_t rank_width(const Type& type);
/// What bit number `bit` of a port's rank adds to its value as a number.
[[nodiscard]] double place_value(const Port& port, std::size_t bit);

/// For a whole number z, r(z + 1) - r(z) is 1 if z >= 0, and otherwise 0.
[[nodiscard]] Element is_not_negative(ModelBuilder& builder, Element whole);
/// 1 if the columns hold the type's value of that rank, and 0 if they hold another.
[[nodiscard]] Element has_rank(ModelBuilder& builder, const Type& type,
                               std::span<const Element> columns, std::uint64_t rank);
[[nodiscard]] Element left_side(ModelBuilder& builder, const Demand& demand,
                                std::span<const Element> outputs);
/// The model's outputs, from the columns of the input ports.
[[nodiscard]] std::vector<Element> apply_to_ports(ModelBuilder& builder, const Model& model,
                                                  const Interface& interface,
                                                  std::span<const Element> columns);

/// The source's output ports for the read-out `exact`, and otherwise a real number for each of the
/// model's outputs.
[[nodiscard]] std::vector<Port> raw_output_ports(const Interface& interface);
/// The model as a network that has the source's input ports, and those output ports.
[[nodiscard]] Network network_of(const Model& model, const Interface& interface);
/// With no source, the inputs are the bits of `x`, and the outputs are numbers `y[0]`, `y[1]` ...
[[nodiscard]] Network network_of(const Model& model);

}  // namespace relucc::imported
