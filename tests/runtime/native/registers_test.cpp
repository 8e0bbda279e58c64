// The instructions are emulated here, so that those of AVX-512 are checked on any processor.

#include "relucc/runtime/native/registers.hpp"

#include <gtest/gtest.h>

#include "relucc/runtime/logic/optimise.hpp"
#include "relucc/runtime/native/machine_code.hpp"
#include "runtime/logic/random_gates.hpp"
#include "support/campaigns.hpp"

namespace relucc::testing {
namespace {

void emulate(const planes::Assembly& assembly, bool has_ternary,
             std::vector<std::uint64_t>& block) {
  using Kind = planes::Instruction::Kind;
  constexpr std::uint64_t rubbish = 0x0123456789abcdef;
  std::vector<std::uint64_t> registers(has_ternary ? 32 : 16, rubbish);
  std::vector<std::uint64_t> scratch(assembly.scratch_planes, rubbish);
  const std::array areas{&registers, &block, &scratch};
  for (std::size_t step = 0; step < assembly.instructions.size(); ++step) {
    const planes::Instruction& instruction = assembly.instructions[step];
    std::uint64_t& target = registers.at(instruction.target);
    if (instruction.kind == Kind::skip) {
      step += target == 0 ? instruction.last.index : 0;
      continue;
    }
    std::uint64_t& last = areas[std::size_t(instruction.last.area)]->at(instruction.last.index);
    const std::uint64_t middle = registers.at(instruction.middle);
    ASSERT_TRUE(has_ternary || instruction.kind != Kind::ternary);
    // In the order of the kinds.
    const std::array results{last,
                             target,
                             middle & last,
                             middle | last,
                             middle ^ last,
                             ~middle & last,
                             planes::apply(instruction.table, last, middle, target),
                             UINT64_MAX};
    (instruction.kind == Kind::store ? last : target) = results[std::size_t(instruction.kind)];
  }
}

/// Most bits of the state keep their values unless one of a few signals lets another in.
void add_enables(planes::Logic& logic, std::size_t state, SeededChoices& choices) {
  const std::size_t inputs = logic.graph.inputs();
  const std::vector<Literal> sources = logic.outputs;
  for (std::size_t bit = 0; bit < state; ++bit) {
    Literal& next = logic.outputs[sources.size() - 1 - bit];
    const Literal enable = sources[choices.below(std::min<std::size_t>(sources.size(), 6))];
    if (choices.chance(0.8)) {
      next = logic.graph.make(planes::choice_table, Literal::of(inputs - bit), next, enable);
    }
  }
}

TEST(Registers, KeepEveryValueUntilItsLastUse) {
  std::size_t spilling = 0;
  std::size_t skips = 0;
  for (std::uint64_t seed = 0; seed < rounds(600); ++seed) {
    SeededChoices choices(seed);
    const std::size_t inputs = 1 + choices.below(60);
    const std::size_t state = seed % 3 == 0 ? 0 : choices.below(inputs + 1);
    const std::size_t plain = choices.below(20);
    planes::Logic logic = random_gates(seed, inputs, choices.below(600), plain + state);
    add_enables(logic, seed % 3 == 1 ? state : 0, choices);
    // Samples that are all alike make guards skip.
    std::vector<std::uint64_t> start(inputs);
    std::ranges::generate(start, [&] { return seed % 4 < 2 ? choices.bits() : -choices.below(2); });
    const std::vector<std::uint64_t> outputs = simulated(logic, start);
    std::vector<std::uint64_t> expected(start.begin(), start.end() - std::ptrdiff_t(state));
    expected.insert(expected.end(), outputs.begin() + std::ptrdiff_t(plain), outputs.end());
    expected.insert(expected.end(), outputs.begin(), outputs.begin() + std::ptrdiff_t(plain));
    for (const bool has_ternary : {false, true}) {
      const planes::Assembly assembly =
          allocate_registers(line_up(has_ternary ? logic : in_pairs(logic), state), has_ternary);
      std::vector<std::uint64_t> block = start;
      block.resize(inputs + plain, 1);
      emulate(assembly, has_ternary, block);
      ASSERT_EQ(block, expected) << seed;
      if (planes::can_run(false)) {
        ASSERT_TRUE(planes::encode(assembly, has_ternary, has_ternary ? 64 : 32)) << seed;
      }
      skips += std::ranges::count(assembly.instructions, planes::Instruction::Kind::skip,
                                  &planes::Instruction::kind);
      spilling += has_ternary && assembly.scratch_planes != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(spilling, rounds(600) / 10);
  EXPECT_GT(skips, rounds(600) / 10);
}

}  // namespace
}  // namespace relucc::testing
