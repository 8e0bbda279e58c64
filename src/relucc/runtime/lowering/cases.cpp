#include "relucc/runtime/lowering/cases.hpp"

#include <algorithm>
#include <numeric>

#include "relucc/runtime/logic/decompose.hpp"

namespace relucc::planes {
namespace {

/// The pattern's bits that are in the mask, side by side.
std::uint32_t gather_bits(std::uint32_t pattern, std::uint32_t mask) {
  std::uint32_t gathered = 0;
  for (std::uint32_t place = 1; mask != 0; mask &= mask - 1, place *= 2) {
    gathered |= (pattern & mask & -mask) != 0 ? place : 0;
  }
  return gathered;
}

bool tells_apart(const Cases& cases, std::span<const Whole> signs, std::uint32_t mask) {
  std::vector<std::uint8_t> seen(mask + 1);
  for (std::size_t at = 0; at < signs.size(); ++at) {
    std::uint8_t& sides = seen[cases.patterns[at] & mask];
    sides |= signs[at] > 0 ? 1 : signs[at] < 0 ? 2 : 0;
    if (sides == 3) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Cases> Cases::of(std::span<const Addend> addends, const Numbers& numbers,
                               std::size_t most) {
  Cases cases;
  cases.bits.reserve(most + truth_inputs);
  for (const Addend& addend : addends) {
    const Number* const number = numbers.find(addend.node);
    if (number != nullptr && number->lookup.values.empty()) {
      return std::nullopt;
    }
    for (const Node bit : number == nullptr ? std::span(&addend.node, 1)
                                            : std::span<const Node>(number->lookup.bits)) {
      if (const auto place = std::ranges::lower_bound(cases.bits, bit);
          place == cases.bits.end() || *place != bit) {
        cases.bits.insert(place, bit);
      }
    }
    if (cases.bits.size() > most) {
      return std::nullopt;
    }
  }
  return cases;
}

void Cases::take_every_pattern() {
  patterns.resize(std::size_t{1} << bits.size());
  std::iota(patterns.begin(), patterns.end(), 0);
}

bool Cases::take_patterns(const Graph& graph, Window& window) {
  if (!window.open(graph.gates(), bits)) {
    return false;
  }
  patterns = window.patterns(bits);
  return true;
}

std::uint32_t Cases::mask_of(const Addend& addend, const Numbers& numbers) const {
  const auto place = [&](Node bit) { return std::ranges::lower_bound(bits, bit) - bits.begin(); };
  const Number* const number = numbers.find(addend.node);
  if (number == nullptr) {
    return 1U << place(addend.node);
  }
  std::uint32_t mask = 0;
  for (const Node bit : number->lookup.bits) {
    mask |= 1U << place(bit);
  }
  return mask;
}

void Cases::add(const Addend& addend, const Numbers& numbers, std::span<Whole> totals) const {
  const std::uint32_t mask = mask_of(addend, numbers);
  const Number* const number = numbers.find(addend.node);
  for (std::size_t at = 0; at < patterns.size(); ++at) {
    totals[at] += addend.weight * (number == nullptr
                                       ? Whole{(patterns[at] & mask) != 0}
                                       : number->lookup.values[gather_bits(patterns[at], mask)]);
  }
}

std::vector<Whole> Cases::totals(const Sum& sum, const Numbers& numbers) const {
  std::vector<Whole> result(patterns.size(), sum.constant);
  for (const Addend& addend : sum.addends) {
    add(addend, numbers, result);
  }
  return result;
}

std::optional<Literal> Cases::build(Graph& graph, std::span<const Whole> signs,
                                    std::uint32_t mask) const {
  mask &= (1U << bits.size()) - 1;
  for (std::size_t place = bits.size(); place-- > 0 && count_ones(mask) > truth_inputs;) {
    const std::uint32_t fewer = mask & ~(1U << place);
    mask = tells_apart(*this, signs, fewer) ? fewer : mask;
  }
  if (count_ones(mask) > truth_inputs) {
    return std::nullopt;
  }
  Partial function;
  for (std::size_t at = 0; at < signs.size(); ++at) {
    (signs[at] > 0 ? function.on : function.off) |= Truth{signs[at] != 0}
                                                    << gather_bits(patterns[at], mask);
  }
  std::vector<Literal> inputs;
  inputs.reserve(truth_inputs);
  for (; mask != 0; mask &= mask - 1) {
    inputs.push_back(Literal::of(bits[std::countr_zero(mask)]));
  }
  return decompose(graph, function, inputs);
}

}  // namespace relucc::planes
