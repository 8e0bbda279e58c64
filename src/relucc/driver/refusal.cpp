#include "relucc/driver/refusal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/circuit/copy.hpp"
#include "relucc/network/certificate.hpp"

namespace relucc {
namespace {

std::optional<Wire> first_reader(const Circuit& circuit, Wire wire) {
  for (std::size_t gate = index(wire) + 1; gate < circuit.size(); ++gate) {
    if (std::ranges::count(circuit.operands(wire_at(gate)), wire) != 0) {
      return wire_at(gate);
    }
  }
  return std::nullopt;
}

std::string name_culprit(const Circuit& circuit, std::uint32_t gate, NumberFormat format) {
  if (gate < circuit.size()) {
    return describe_gate(circuit, wire_at(gate));
  }
  for (std::size_t k = 0; k < circuit.inputs().size(); ++k) {
    if (const Port& port = circuit.inputs()[k]; !range_is_exact(port.type.range(), format)) {
      const std::optional<Wire> reader = first_reader(circuit, circuit.input_wires()[k]);
      return fmt::format(
          "the input {} : {}{}", in_quotes(port.name), to_string(port.type),
          reader ? fmt::format(", read by {},", describe_gate(circuit, *reader)) : "");
    }
  }
  for (std::size_t k = 0; k < circuit.outputs().size(); ++k) {
    if (const Port& port = circuit.outputs()[k]; !range_is_exact(port.type.range(), format)) {
      return fmt::format("the output {} : {}, from {},", in_quotes(port.name), to_string(port.type),
                         describe_gate(circuit, circuit.output_wires()[k]));
    }
  }
  return "the network";
}

bool will_do(Gates gates, NumberFormat format, const CompileAttempt& attempt) {
  try {
    attempt(gates, format);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::optional<NumberFormat> narrowest_other(Gates gates, NumberFormat refused,
                                            const CompileAttempt& attempt) {
  for (const NumberFormat format : number_formats) {
    if (format != refused && will_do(gates, format, attempt)) {
      return format;
    }
  }
  return std::nullopt;
}

std::string advise(Gates gates, NumberFormat format, const CompileAttempt& attempt) {
  const bool is_paper = gates == Gates::paper;
  const bool lean_will_do = is_paper && will_do(Gates::lean, format, attempt);
  const std::string lean = fmt::format("--gates lean is exact in {}", to_string(format));
  if (const auto other = narrowest_other(gates, format, attempt)) {
    return fmt::format("the narrowest format that will do is {0} (--dtype {0}){1}",
                       to_string(*other), lean_will_do ? ", and " + lean : "");
  }
  if (lean_will_do) {
    return "no format will do under --gates paper, but " + lean;
  }
  if (const auto other = is_paper ? narrowest_other(Gates::lean, format, attempt) : std::nullopt) {
    return fmt::format(
        "no format will do under --gates paper, but --gates lean is exact in {0} (--dtype {0})",
        to_string(*other));
  }
  return fmt::format("no format will do{}, so use narrower numbers, or words of bits",
                     is_paper ? ", even under --gates lean" : "");
}

}  // namespace

void refuse_format(const Circuit& circuit, std::uint32_t gate, Gates gates, NumberFormat format,
                   const CompileAttempt& attempt) {
  throw InputError(fmt::format("{} cannot be made exact in {}; {}",
                               name_culprit(circuit, gate, format), to_string(format),
                               advise(gates, format, attempt)));
}

}  // namespace relucc
