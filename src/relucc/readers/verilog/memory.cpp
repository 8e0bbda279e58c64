#include "relucc/readers/verilog/memory.hpp"

#include <algorithm>
#include <bit>

namespace relucc::verilog {

Memory::Memory(const DesignMemory& shape, bool is_written)
    : shape_(shape),
      contents_(shape.width * shape.size, low),
      missing_(contents_.size(), Bit::constant(!is_written)) {}

void Memory::initialize(const Bits& address, const Bits& data, const Bits& enable,
                        const std::vector<bool>& known, std::string_view source) {
  const std::optional<std::uint32_t> start = constant_value(address);
  if (!start || !constant_value(enable) || !constant_value(data)) {
    fail_at(source, "a memory's initial contents must be constant");
  }
  const std::int64_t first =
      (static_cast<std::int32_t>(*start) - shape_.offset) * static_cast<std::int64_t>(shape_.width);
  for (std::size_t k = 0; k < data.size(); ++k) {
    const auto at = static_cast<std::size_t>(first) + k;
    if (at < contents_.size() && known[k] &&
        (enable.empty() || enable[k % enable.size()] == high)) {
      contents_[at] = data[k];
      missing_[at] = low;
    }
  }
}

std::pair<Bits, Bit> Memory::locate(Logic& logic, const Bits& address) const {
  const auto needed =
      static_cast<std::size_t>(std::bit_width(std::max<std::size_t>(shape_.size, 2) - 1));
  const std::int64_t end = shape_.offset + static_cast<std::int64_t>(shape_.size);
  const auto reach = static_cast<std::size_t>(
      std::bit_width(static_cast<std::uint64_t>(std::max(end, -shape_.offset))));
  Bits position = resized(address, address.size() + (address.size() < signed_address_bits ? 1 : 0));
  // Wide enough that an address below the first gives a difference past the last.
  const std::size_t width = std::max({significant(position, true), reach + 1, needed + 1});
  position = resized(position, width + (position.back() == low ? 0 : 1), true);
  if (shape_.offset != 0) {
    position =
        logic.apply(GateKind::sub, {position, constant_bits(shape_.offset, position.size())});
  }
  Bit outside = logic.any({position.begin() + static_cast<std::ptrdiff_t>(needed), position.end()});
  position.resize(needed);
  if (shape_.size < std::size_t{1} << needed) {
    const Bits size = constant_bits(static_cast<std::int64_t>(shape_.size), needed);
    outside = logic.any({outside, logic.apply(GateKind::lt, {position, size})[0] ^ true});
  }
  return {position, outside ^ true};
}

Bits Memory::read(Logic& logic, const Bits& address, std::string_view source) const {
  const auto [position, inside] = locate(logic, address);
  Bits word = logic.choose(position, contents_, shape_.width);
  const Bits missing = logic.choose(position, missing_, shape_.width);
  for (std::size_t k = 0; k < word.size(); ++k) {
    if (missing[k] != low) {
      word[k] = logic.mux(missing[k], word[k],
                          logic.unknown(source, "the x of a memory word that was given no value"));
    }
    if (inside != high) {
      word[k] =
          logic.mux(inside, logic.unknown(source, "the x of an address out of range"), word[k]);
    }
  }
  return word;
}

void Memory::write(Logic& logic, const Bits& address, const Bits& data, const Bits& enable) {
  const auto [position, inside] = locate(logic, address);
  for (std::size_t word = 0; word < shape_.size; ++word) {
    Bits terms{inside, low};
    for (std::size_t k = 0; k < position.size(); ++k) {
      terms.push_back(position[k] ^ (((word >> k) & 1U) == 0));
    }
    for (std::size_t k = 0; k < std::min({shape_.width, data.size(), enable.size()}); ++k) {
      terms[1] = enable[k];
      Bit& stored = contents_[(word * shape_.width) + k];
      stored = logic.mux(logic.all(terms), stored, data[k]);
    }
  }
}

}  // namespace relucc::verilog
