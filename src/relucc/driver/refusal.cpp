#include "relucc/driver/refusal.hpp"

#include <fmt/core.h>

#include "relucc/circuit/copy.hpp"
#include "relucc/network/assemble.hpp"
#include "relucc/network/certificate.hpp"

namespace relucc {
namespace {

std::string name_culprit(const Circuit& circuit, std::uint32_t gate, NumberFormat format) {
  if (gate < circuit.size()) {
    return describe_gate(circuit, wire_at(gate));
  }
  for (const auto& [side, ports] :
       {std::pair("input", &circuit.inputs()), std::pair("output", &circuit.outputs())}) {
    for (const Port& port : *ports) {
      if (!range_is_exact(port.type.range(), format)) {
        return fmt::format("the {} {} : {}", side, in_quotes(port.name), to_string(port.type));
      }
    }
  }
  return "the network";
}

std::optional<NumberFormat> narrowest_other(NumberFormat refused,
                                            const std::function<void(NumberFormat)>& attempt) {
  for (const NumberFormat format : number_formats) {
    try {
      if (format != refused) {
        attempt(format);
        return format;
      }
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace

void refuse_format(const Circuit& circuit, std::uint32_t gate, NumberFormat format,
                   const std::function<void(NumberFormat)>& attempt) {
  const std::optional<NumberFormat> other = narrowest_other(format, attempt);
  throw InputError(fmt::format(
      "{} cannot be made exact in {}; {}", name_culprit(circuit, gate, format), to_string(format),
      other
          ? fmt::format("the narrowest format that will do is {0} (--dtype {0})", to_string(*other))
          : "no format will do, so use narrower numbers, or words of bits"));
}

}  // namespace relucc
