#include "relucc/network/imported/interface.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <limits>
#include <utility>

#include "relucc/core/assignments.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/text.hpp"

namespace relucc::imported {
namespace {

using Names = std::array<std::string_view, 4>;
constexpr Names encoding_names{"bits", "signs", "numbers", "one_hot"};
constexpr Names readout_names{"exact", "sign", "argmax", "nearest"};
constexpr double most_classes = 1 << 16;
/// Half a step from such a number is still a double.
constexpr std::size_t widest_number = 52;

std::size_t place_of_name(const Names& names, std::string_view name, std::string_view kind) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(
        fmt::format("{} is not {}; choose from {}", in_quotes(name), kind, fmt::join(names, ", ")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

double width_in(Encoding encoding, const Type& type) {
  if (encoding == Encoding::one_hot) {
    return type.value_count();
  }
  return encoding == Encoding::numbers ? 1 : static_cast<double>(rank_width(type));
}

double width_in(Readout readout, const Type& type) {
  if (readout == Readout::sign && type.range() != bit_range) {
    return std::numeric_limits<double>::infinity();  // no model fits
  }
  return readout == Readout::argmax ? type.value_count() : static_cast<double>(type.columns());
}

template <typename Form>
double total_width(Form form, std::span<const Port> ports) {
  return sum_of<double>(ports, [&](const Port& port) { return width_in(form, port.type); });
}

/// Names the choices under which the ports would take `width` columns.
template <typename Form>
std::string advice(std::string_view flag, const Names& names, std::span<const Port> ports,
                   std::size_t width) {
  std::vector<std::string> fitting;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (total_width(static_cast<Form>(at), ports) == static_cast<double>(width)) {
      fitting.push_back(fmt::format("{} {}", flag, names[at]));
    }
  }
  return fitting.empty() ? "" : fmt::format("; {} would fit", fmt::join(fitting, " or "));
}

[[noreturn]] void refuse_port(const Port& port, std::string_view reason) {
  throw InputError(
      fmt::format("the port {} is {}, and {}", in_quotes(port.name), to_string(port.type), reason));
}

void check_port_types(const Interface& interface) {
  for (std::size_t at = 0; at < interface.inputs.size(); ++at) {
    const Port& port = interface.inputs[at];
    const Encoding encoding = interface.encodings[at];
    if (encoding == Encoding::one_hot && port.type.value_count() > most_classes) {
      refuse_port(port, fmt::format("one_hot is for at most {} values", most_classes));
    }
    if ((encoding == Encoding::numbers || !port.type.is_bits()) &&
        rank_width(port.type) > widest_number) {
      refuse_port(port, fmt::format("a number may have at most {} bits here", widest_number));
    }
  }
  for (const Port& port : interface.outputs) {
    const Range& range = port.type.range();
    if (interface.readout == Readout::argmax && port.type.value_count() > most_classes) {
      refuse_port(port, fmt::format("argmax is for at most {} values", most_classes));
    }
    if (interface.readout == Readout::sign && range != bit_range) {
      refuse_port(port, "a sign gives only a bit; try --readout nearest or --readout argmax");
    }
    if (range.magnitude() >= power_of_two(range.exponent + int{widest_number})) {
      refuse_port(port, fmt::format("a number may have at most {} bits here", widest_number));
    }
  }
}

Element rank_of_number(ModelBuilder& builder, const Type& type, Element number) {
  const Range& range = type.range();
  return builder.add(builder.scale(number, 1 / range.step()),
                     builder.constant(-range.low / range.step()));
}

std::vector<Element> rank_digits(ModelBuilder& builder, const Type& type,
                                 std::span<const Element> columns) {
  if (type.is_bits()) {
    return {columns.begin(), columns.end()};
  }
  std::vector<Element> bits(rank_width(type));
  Element rest = rank_of_number(builder, type, columns[0]);
  for (std::size_t bit = bits.size(); bit-- > 0;) {
    const double place = power_of_two(static_cast<int>(bit));
    bits[bit] = is_not_negative(builder, builder.add(rest, builder.constant(-place)));
    rest = builder.add(rest, builder.scale(bits[bit], -place));
  }
  return bits;
}

std::vector<Element> encode_port(ModelBuilder& builder, const Port& port, Encoding encoding,
                                 std::span<const Element> columns) {
  const Type& type = port.type;
  if (encoding == Encoding::one_hot) {
    return list_of(static_cast<std::size_t>(type.value_count()),
                   [&](std::size_t rank) { return has_rank(builder, type, columns, rank); });
  }
  if (encoding == Encoding::numbers) {
    const auto place = [&](std::size_t bit) { return builder.constant(place_value(port, bit)); };
    return type.is_bits() ? builder.product(columns, list_of(columns.size(), place), columns.size())
                          : std::vector{columns[0]};
  }
  return list_of(rank_digits(builder, type, columns), [&](Element bit) {
    return encoding == Encoding::bits ? bit
                                      : builder.add(builder.scale(bit, 2), builder.constant(-1));
  });
}

/// A network that is uncertified is not held to the types of its outputs.
void add_real_ports(std::vector<Port>& ports, const std::string& name, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    ports.push_back(
        {count == 1 ? name : fmt::format("{}[{}]", name, at), Type::num(-0x1p24, 0x1p24, 24)});
  }
}

}  // namespace

Readout parse_readout(std::string_view name) {
  return static_cast<Readout>(place_of_name(readout_names, name, "a read-out"));
}

std::string_view name_of(Readout readout) {
  return readout_names[static_cast<std::size_t>(readout)];
}

std::size_t rank_width(const Type& type) {
  return type.is_bits() ? type.columns()
                        : std::bit_width(static_cast<std::uint64_t>(type.value_count()) - 1);
}

double place_value(const Port& port, std::size_t bit) {
  const double place = power_of_two(static_cast<int>(bit) + port.type.range().exponent);
  return port.type.is_bits() && port.is_signed && bit + 1 == port.type.columns() ? -place : place;
}

std::vector<std::size_t> Interface::input_widths() const {
  return list_of(inputs.size(), [&](std::size_t port) {
    return static_cast<std::size_t>(width_in(encodings[port], inputs[port].type));
  });
}

std::vector<Field> Interface::fields() const {
  std::vector<Field> list;
  std::size_t column = 0;
  std::uint32_t output = 0;
  for (std::size_t port = 0; port < outputs.size(); ++port) {
    const Type& whole = outputs[port].type;
    const Type type = whole.is_bits() && readout != Readout::argmax ? Type::bit() : whole;
    for (const std::size_t end = column + whole.columns(); column < end; column += type.columns()) {
      list.push_back({type, port, column, output});
      output += static_cast<std::uint32_t>(width_in(readout, type));
    }
  }
  return list;
}

void Interface::list_demands(const Field& field, std::uint64_t rank,
                             std::vector<Demand>& demands) const {
  demands.clear();
  const std::uint32_t output = field.output;
  if (readout == Readout::argmax) {
    const auto count = static_cast<std::uint32_t>(field.type.value_count());
    for (std::uint32_t other = 0; other < count; ++other) {
      if (other != rank) {
        demands.push_back(
            {output + static_cast<std::uint32_t>(rank), output + other, 0, other < rank});
      }
    }
    return;
  }
  const Range& range = field.type.range();
  const double value = range.low + static_cast<double>(rank) * range.step();
  const bool is_exact = readout == Readout::exact;
  const double half = is_exact ? 0 : range.step() / 2;
  if (is_exact || value > range.low) {
    demands.push_back(
        {output, Demand::none, readout == Readout::sign ? 0 : half - value, !is_exact});
  }
  if (is_exact || value < range.high) {
    demands.push_back({Demand::none, output, readout == Readout::sign ? 0 : value + half, false});
  }
}

void Interface::check(const Model& model) const {
  if (const auto width = sum_of<std::size_t>(input_widths(), std::identity());
      width != model.inputs) {
    throw InputError(
        fmt::format("the model takes {}, and the source's ports make {} ({}){}",
                    counted(model.inputs, "input"), width, list_inputs(inputs),
                    advice<Encoding>("--encoding", encoding_names, inputs, model.inputs)));
  }
  if (const double width = total_width(readout, outputs);
      width != static_cast<double>(model.outputs.size())) {
    throw InputError(
        fmt::format("the model gives {}, and with --readout {} the source's ports need {}{}",
                    counted(model.outputs.size(), "output"), name_of(readout), width,
                    advice<Readout>("--readout", readout_names, outputs, model.outputs.size())));
  }
}

Interface make_interface(std::vector<Port> inputs, std::vector<Port> outputs,
                         std::span<const std::string> encodings, Readout readout) {
  Interface interface{std::move(inputs), {}, std::move(outputs), readout};
  for (Port& port : interface.inputs) {
    port.reset.clear();
    interface.encodings.push_back(port.type.is_bits() ? Encoding::bits : Encoding::numbers);
  }
  const auto parse = [](std::string_view name) {
    return static_cast<Encoding>(place_of_name(encoding_names, name, "an encoding"));
  };
  for (const std::string& text : encodings) {
    if (text.find('=') == std::string::npos) {
      interface.encodings.assign(interface.inputs.size(), parse(text));
    }
  }
  for (const std::string& text : encodings) {
    if (const std::size_t sign = text.rfind('='); sign != std::string::npos) {
      const auto port = std::ranges::find(interface.inputs, text.substr(0, sign), &Port::name);
      if (port == interface.inputs.end()) {
        throw InputError(fmt::format("no input is named {}; {}", in_quotes(text.substr(0, sign)),
                                     list_inputs(interface.inputs)));
      }
      interface.encodings[static_cast<std::size_t>(port - interface.inputs.begin())] =
          parse(text.substr(sign + 1));
    }
  }
  check_port_types(interface);
  return interface;
}

Element is_not_negative(ModelBuilder& builder, Element whole) {
  const Element above = builder.relu(builder.add(whole, builder.constant(1)));
  return builder.subtract(above, builder.relu(whole));
}

Element has_rank(ModelBuilder& builder, const Type& type, std::span<const Element> columns,
                 std::uint64_t rank) {
  if (!type.is_bits()) {
    const Element past = builder.add(rank_of_number(builder, type, columns[0]),
                                     builder.constant(-static_cast<double>(rank)));
    const Element reached = is_not_negative(builder, past);
    return builder.subtract(reached,
                            is_not_negative(builder, builder.add(past, builder.constant(-1))));
  }
  // The rank's ones, less its zeros, count up to the number of its ones on that word alone.
  const auto signs = list_of(columns.size(), [&](std::size_t bit) {
    return builder.constant((rank >> bit & 1U) != 0 ? 1 : -1);
  });
  const Element matches = builder.product(columns, signs, columns.size())[0];
  return builder.relu(builder.add(matches, builder.constant(1 - std::popcount(rank))));
}

Element left_side(ModelBuilder& builder, const Demand& demand, std::span<const Element> outputs) {
  const auto output = [&](std::uint32_t at) {
    return at == Demand::none ? builder.constant(0) : outputs[at];
  };
  const Element plus = output(demand.plus);
  const Element difference = builder.subtract(plus, output(demand.minus));
  return builder.add(difference, builder.constant(demand.constant));
}

std::vector<Element> apply_to_ports(ModelBuilder& builder, const Model& model,
                                    const Interface& interface, std::span<const Element> columns) {
  interface.check(model);
  std::vector<Element> encoded;
  for (std::size_t at = 0; at < interface.inputs.size(); ++at) {
    const Port& port = interface.inputs[at];
    const std::vector<Element> part =
        encode_port(builder, port, interface.encodings[at], columns.first(port.type.columns()));
    encoded.insert(encoded.end(), part.begin(), part.end());
    columns = columns.subspan(port.type.columns());
  }
  return builder.apply(model, encoded);
}

std::vector<Port> raw_output_ports(const Interface& interface) {
  if (interface.readout == Readout::exact) {
    return interface.outputs;
  }
  std::vector<Port> ports;
  for (const Port& port : interface.outputs) {
    add_real_ports(ports, port.name,
                   static_cast<std::size_t>(width_in(interface.readout, port.type)));
  }
  return ports;
}

Network network_of(const Model& model, const Interface& interface) {
  ModelBuilder builder(column_count(interface.inputs));
  const std::vector<Element> outputs = apply_to_ports(builder, model, interface, builder.inputs());
  return network_of(std::move(builder).finish(outputs), interface.inputs,
                    raw_output_ports(interface));
}

Network network_of(const Model& model) {
  std::vector<Port> outputs;
  add_real_ports(outputs, "y", model.outputs.size());
  return network_of(model, {{"x", Type::bits(model.inputs)}}, std::move(outputs));
}

}  // namespace relucc::imported
