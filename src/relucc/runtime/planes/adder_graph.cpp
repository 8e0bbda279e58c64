#include "relucc/runtime/planes/adder_graph.hpp"

#include <algorithm>
#include <utility>

#include "relucc/network/slots.hpp"

namespace relucc {
namespace {

// Forgetting is deliberate: a plane that waits long for its second use crowds the cache.
constexpr int recent_bits = 16;

}  // namespace

AdderGraph::AdderGraph(std::size_t inputs)
    : inputs_(inputs), recent_(std::size_t{1} << recent_bits, UINT32_MAX) {}

AdderGraph::Result AdderGraph::add(Digit a, Digit b, Digit c) {
  Operands digits{a, b, c};
  std::ranges::sort(digits);
  // x + x + y = y + 2x, and x + not x + y = not y + 2y.
  for (const std::size_t end : {0, 2}) {
    if (digits[end] / 2 == digits[1] / 2) {
      const Digit other = digits[2 - end];
      return digits[end] == digits[1] ? Result{other, digits[1]} : Result{other ^ 1, other};
    }
  }
  // Inverting all three inverts both results, so one inversion at most is left to do.
  const Digit flip = (a % 2 + b % 2 + c % 2) / 2;
  for (Digit& digit : digits) {
    digit ^= flip;
  }
  std::ranges::sort(digits, {}, [](Digit digit) { return std::pair(digit % 2, digit); });
  const auto sum = static_cast<Digit>(2 * sum_plane(find_or_append(digits)));
  return {sum ^ flip, (sum + 2) ^ flip};
}

std::size_t AdderGraph::find_or_append(const Operands& operands) {
  std::uint64_t hash = 0;
  for (const Digit digit : operands) {
    hash = (hash + digit) * 0x9e3779b97f4a7c15U;
  }
  std::uint32_t& adder = recent_[hash >> (64 - recent_bits)];
  if (adder >= adders_.size() || adders_[adder] != operands) {
    adder = static_cast<std::uint32_t>(adders_.size());
    adders_.push_back(operands);
  }
  return adder;
}

std::vector<std::uint32_t> AdderGraph::count_readers(std::span<const Digit> outputs) const {
  std::vector<std::uint32_t> readers(sum_plane(adders_.size()));
  readers[0] = 1;  // the zeros are never overwritten
  for (const Digit output : outputs) {
    ++readers[output / 2];
  }
  for (std::size_t adder = adders_.size(); adder-- > 0;) {
    if (readers[sum_plane(adder)] != 0 || readers[sum_plane(adder) + 1] != 0) {
      for (const Digit digit : adders_[adder]) {
        ++readers[digit / 2];
      }
    }
  }
  return readers;
}

PlaneProgram AdderGraph::program(std::span<const Digit> outputs) const {
  Slots slots(count_readers(outputs));
  for (std::size_t plane = 1; plane <= inputs_; ++plane) {
    slots.write(plane);
  }
  const std::uint32_t zeros = slots.write(0);
  const std::uint32_t discard = slots.take();
  const auto read = [&](Digit digit) { return slots.read(digit / 2); };
  const auto write = [&](std::size_t plane) {
    return slots.is_awaited(plane) ? slots.write(plane) : discard;
  };
  const auto inversion = [](Digit digit) { return digit % 2 == 0 ? 0 : UINT32_MAX; };

  PlaneProgram program;
  program.outputs = outputs.size();
  program.adders.reserve(adders_.size() + outputs.size());
  for (std::size_t adder = 0; adder < adders_.size(); ++adder) {
    const std::size_t sum = sum_plane(adder);
    if (slots.is_awaited(sum) || slots.is_awaited(sum + 1)) {
      const auto [a, b, c] = adders_[adder];
      program.adders.push_back(
          {{read(a), read(b), read(c)}, write(sum), write(sum + 1), inversion(c)});
    }
  }
  std::uint32_t next = slots.count();
  for (const Digit output : outputs) {
    program.adders.push_back(
        {{zeros, zeros, slots.of(output / 2)}, next++, discard, inversion(output)});
  }
  program.slot_count = next;
  return program;
}

}  // namespace relucc
