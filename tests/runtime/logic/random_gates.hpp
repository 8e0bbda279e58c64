#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/core/choices.hpp"
#include "relucc/runtime/logic/gates.hpp"

namespace relucc::testing {

/// Some outputs are inputs, constants or repeats. Half the seeds give mostly ANDs and XORs.
inline planes::Logic random_gates(std::uint64_t seed, std::size_t inputs, std::size_t gates,
                                  std::size_t outputs) {
  SeededChoices choices(seed);
  planes::Logic logic{planes::Graph(inputs), {}};
  const auto any = [&] {
    return Literal::of(choices.below(logic.graph.size()), choices.chance(0.5));
  };
  const auto early = [&] { return Literal::of(choices.below(inputs + 1), choices.chance(0.2)); };
  Literal last = any();
  for (std::size_t gate = 0; gate < gates; ++gate) {
    const Literal first = choices.chance(0.8) ? last : any();
    last = seed % 2 == 0 ? logic.graph.make(choices.below(256), first, any(), any())
                         : logic.graph.make(gate % 40 < 20 ? planes::and_table : planes::xor_table,
                                            first, early());
  }
  for (std::size_t output = 0; output < outputs; ++output) {
    logic.outputs.push_back(choices.chance(0.3) ? early() : any());
  }
  return logic;
}

/// The outputs on 64 samples, a gate and a sample at a time.
inline std::vector<std::uint64_t> simulated(const planes::Logic& logic,
                                            std::span<const std::uint64_t> inputs) {
  std::vector<std::uint64_t> values{0};
  values.insert(values.end(), inputs.begin(), inputs.end());
  for (const auto& [fanins, table] : logic.graph.gates().subspan(values.size())) {
    std::uint64_t value = 0;
    for (unsigned point = 0; point < 8; ++point) {
      std::uint64_t here = (table >> point) % 2 != 0 ? UINT64_MAX : 0;
      for (unsigned input = 0; input < 3; ++input) {
        here &= (point >> input) % 2 != 0 ? values[fanins[input]] : ~values[fanins[input]];
      }
      value |= here;
    }
    values.push_back(value);
  }
  std::vector<std::uint64_t> outputs;
  outputs.reserve(logic.outputs.size());
  for (const Literal output : logic.outputs) {
    outputs.push_back(output.negated() ? ~values[output.signal()] : values[output.signal()]);
  }
  return outputs;
}

/// Those that some output depends on.
inline std::size_t gate_count(const planes::Logic& logic) {
  const std::vector<std::uint32_t> reads = count_reads(logic.graph.gates(), logic.outputs);
  return std::ranges::count_if(std::span(reads).subspan(logic.graph.inputs() + 1),
                               [](std::uint32_t count) { return count != 0; });
}

}  // namespace relucc::testing
