#include "relucc/readers/signals.hpp"

#include <algorithm>
#include <utility>

namespace relucc {
namespace {

std::uint32_t hash_of_name(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}

}  // namespace

std::size_t NamedSignals::probe(const Netlist& netlist, std::string_view name,
                                std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at].signal != 0 &&
         (slots_[at].hash != hash || netlist.name(slots_[at].signal) != name)) {
    at = (at + 1) & mask;
  }
  return at;
}

void NamedSignals::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.signal != 0) {
      std::size_t at = slot.hash & mask;
      while (slots_[at].signal != 0) {
        at = (at + 1) & mask;
      }
      slots_[at] = slot;
    }
  }
}

Literal NamedSignals::get(Netlist& netlist, std::string_view name) {
  if (2 * used_ >= slots_.size()) {
    grow();
  }
  const std::uint32_t hash = hash_of_name(name);
  Slot& slot = slots_[probe(netlist, name, hash)];
  if (slot.signal == 0) {
    slot = {hash, netlist.add_signal(name).signal()};
    ++used_;
  }
  return Literal::of(slot.signal);
}

std::optional<Literal> NamedSignals::find(const Netlist& netlist, std::string_view name) const {
  const std::uint32_t signal = slots_[probe(netlist, name, hash_of_name(name))].signal;
  return signal == 0 ? std::nullopt : std::optional(Literal::of(signal));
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
