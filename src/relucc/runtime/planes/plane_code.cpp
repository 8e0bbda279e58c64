#include "relucc/runtime/planes/plane_code.hpp"

#include <memory>
#include <utility>

#include "relucc/core/progress.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/logic/optimise.hpp"
#include "relucc/runtime/native/machine_code.hpp"
#include "relucc/runtime/planes/adder_graph.hpp"

namespace relucc {
namespace {

/// The gate as one adder's sum or carry, with its fanins negated as need be.
std::optional<Digit> as_one_adder(AdderGraph& adders, planes::Table table,
                                  const std::array<Digit, 3>& fanins, std::size_t used) {
  for (unsigned flips = 0; flips < 8; ++flips) {
    std::array<planes::Table, 3> inputs{};
    std::array<Digit, 3> digits{};
    for (std::size_t input = 0; input < 3; ++input) {
      const unsigned flip = (flips >> input) % 2;
      inputs[input] = (input < used ? planes::input_table[input] : 0) ^ (0xff * flip);
      digits[input] = fanins[input] ^ flip;
    }
    const bool is_sum = planes::compose(planes::parity_table, inputs) == table;
    if (is_sum || planes::compose(planes::majority_table, inputs) == table) {
      const auto [sum, carry] = adders.add(digits[0], digits[1], digits[2]);
      return is_sum ? sum : carry;
    }
  }
  return std::nullopt;
}

Digit with_adders(AdderGraph& adders, planes::Table table, const std::array<Digit, 3>& fanins) {
  const planes::Formula& formula = planes::shortest_formula(table);
  if (formula.size == 0) {
    return fanins[std::ranges::find(planes::input_table, table) - planes::input_table.begin()];
  }
  if (const auto digit = formula.size > 1 ? as_one_adder(adders, table, fanins, 3) : std::nullopt) {
    return *digit;
  }
  const Digit left = with_adders(adders, formula.left, fanins);
  const Digit right = with_adders(adders, formula.right, fanins);
  return as_one_adder(adders, formula.gate, {left, right, zero_digit}, 2).value();
}

}  // namespace

PlaneProgram as_adders(const planes::Logic& logic) {
  const std::span<const planes::Gate> gates = logic.graph.gates();
  AdderGraph adders(logic.graph.inputs());
  std::vector<Digit> digits(gates.size());
  for (std::size_t node = 1; node < gates.size(); ++node) {
    report_turn("scheduling", node, gates.size());
    const auto& [fanins, table] = gates[node];
    digits[node] =
        gates[node].is_leaf()
            ? AdderGraph::input(node - 1)
            : with_adders(adders, table, {digits[fanins[0]], digits[fanins[1]], digits[fanins[2]]});
  }
  std::vector<Digit> outputs;
  outputs.reserve(logic.outputs.size());
  for (const Literal output : logic.outputs) {
    outputs.push_back(digits[output.signal()] ^ (output.negated() ? 1U : 0U));
  }
  return adders.program(outputs);
}

PlaneCode interpreted_code(PlaneProgram program, std::size_t inputs, std::size_t state) {
  PlaneCode code{.planes = program.slot_count,
                 .accesses = 5 * program.adders.size() + 8 * program.slot_count,
                 .inputs = inputs,
                 .plain_outputs = program.outputs - state,
                 .first_output = program.slot_count - program.outputs,
                 .first_next_state = program.slot_count - state};
  code.run = [adders = std::move(program.adders)](std::uint8_t* block, std::uint8_t* /*scratch*/,
                                                  std::size_t plane_bytes) {
    best_kernels().run_adders(adders, block, plane_bytes);
  };
  return code;
}

std::optional<PlaneCode> native_code(const planes::Logic& logic, std::size_t state,
                                     bool has_ternary, bool is_narrow) {
  const planes::Assembly assembly = planes::allocate_registers(
      has_ternary ? line_up(logic, state) : line_up(in_pairs(logic), state), has_ternary);
  const std::size_t plane_bytes = is_narrow ? 16 : has_ternary ? 64 : 32;
  planes::MachineCode machine_code = encode(assembly, has_ternary, plane_bytes);
  if (!machine_code) {
    return std::nullopt;
  }
  const std::size_t inputs = logic.graph.inputs();
  const std::size_t plain_outputs = logic.outputs.size() - state;
  return PlaneCode{
      .run = [run = std::move(machine_code)](std::uint8_t* block, std::uint8_t* scratch,
                                             std::size_t /*plane_bytes*/) { run(block, scratch); },
      .plane_bytes = plane_bytes,
      .planes = inputs + plain_outputs,
      .scratch_planes = assembly.scratch_planes,
      .accesses = assembly.instructions.size() + 8 * (inputs + plain_outputs),
      .inputs = inputs,
      .plain_outputs = plain_outputs,
      .first_output = inputs,
      .first_next_state = inputs - state};
}

}  // namespace relucc
