#include "relucc/readers/netlist/signals.hpp"

#include <algorithm>

namespace relucc {

Literal NamedSignals::get(Netlist& netlist, std::string_view name) {
  if (const std::optional<Literal> known = find(netlist, name)) {
    return *known;
  }
  const Literal added = netlist.add_signal(name);
  signals_.insert(std::hash<std::string_view>()(name), added.signal());
  return added;
}

std::optional<Literal> NamedSignals::find(const Netlist& netlist, std::string_view name) const {
  const auto signal = signals_.find(std::hash<std::string_view>()(name), [&](std::uint32_t other) {
    return netlist.name(other) == name;
  });
  return signal ? std::optional(Literal::of(*signal)) : std::nullopt;
}

Literal NumberedSignals::get(Netlist& netlist, std::uint64_t number) {
  Literal& signal = number < dense_.size() ? dense_[number] : sparse_[number];
  if (signal == Literal()) {
    signal = netlist.add_signal();
  }
  return signal;
}

std::uint64_t NumberedSignals::number_of(std::size_t signal) const {
  for (const auto& [number, literal] : sparse_) {
    if (literal.signal() == signal) {
      return number;
    }
  }
  return static_cast<std::uint64_t>(std::ranges::find(dense_, Literal::of(signal)) -
                                    dense_.begin());
}

}  // namespace relucc
