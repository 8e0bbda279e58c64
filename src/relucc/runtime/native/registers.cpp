#include "relucc/runtime/native/registers.hpp"

#include <algorithm>
#include <optional>

#include "relucc/core/progress.hpp"
#include "relucc/network/slots.hpp"

namespace relucc::planes {
namespace {

using Kind = Instruction::Kind;
using Register = std::uint8_t;

constexpr Register no_register = UINT8_MAX;
constexpr std::uint32_t never = UINT32_MAX;

struct Value {
  std::uint32_t next_use = never;
  Register in = no_register;
  /// Where memory has a copy, if it does.
  Operand home;

  [[nodiscard]] bool is_stored() const { return home.area != Area::registers; }
};

class Allocator {
 public:
  Allocator(const StraightLine& line, bool has_ternary)
      : line_(line),
        has_ternary_(has_ternary),
        values_(line.gates.size()),
        later_uses_(line.gates.size()),
        holders_(has_ternary ? 32 : 16) {
    for (auto step = static_cast<std::uint32_t>(line.gates.size()); step-- > 0;) {
      for (std::size_t input = 0; input < line.gates[step].used().size(); ++input) {
        later_uses_[step][input] =
            std::exchange(values_[line.gates[step].fanins[input]].next_use, step);
      }
    }
    for (Node input = 1; input <= line.inputs; ++input) {
      values_[input].home = {Area::planes, line.planes[input]};
    }
  }

  Assembly run() {
    code_.reserve(2 * line_.gates.size());
    auto guard = line_.guards.begin();
    for (step_ = static_cast<Node>(line_.inputs) + 1; step_ < line_.gates.size(); ++step_) {
      report_turn("generating code", step_, line_.gates.size());
      if (guard != line_.guards.end() && guard->first == step_) {
        run_guarded(*guard++);
        continue;
      }
      const Gate& gate = note_uses();
      if (gate.used().size() == 1 && gate.table == input_table[0] &&
          values_[step_].next_use == never) {
        code_.push_back({Kind::store, load(gate.fanins[0]), 0, 0, plane_of_step()});
        release_dead();
        continue;
      }
      const Register target = compute(gate);
      hold(step_, target);
      if (line_.planes[step_] != no_plane) {
        code_.push_back({Kind::store, target, 0, 0, values_[step_].home = plane_of_step()});
      }
      release(step_);
    }
    return {std::move(code_), scratch_.count()};
  }

 private:
  const Gate& note_uses() {
    const Gate& gate = line_.gates[step_];
    for (std::size_t input = 0; input < gate.used().size(); ++input) {
      values_[gate.fanins[input]].next_use = later_uses_[step_][input];
    }
    return gate;
  }

  /// Skipped or not, the gates leave every register but one as it was. Ends at the last of them.
  void run_guarded(const Guard& guard) {
    const Node enable = guard.enable.signal();
    const Register held = load(enable);
    const Register spare = vacate(victim());
    if (guard.enable.negated()) {
      code_.push_back(
          {Kind::ternary, spare, held, static_cast<Table>(~input_table[0]), {{}, held}});
    }
    code_.push_back({Kind::skip,
                     guard.enable.negated() ? spare : held,
                     0,
                     0,
                     {{}, static_cast<std::uint32_t>(3 * guard.count)}});
    for (; step_ < guard.first + guard.count; ++step_) {
      const Gate& gate = note_uses();
      const Node own = line_.planes[step_] + 1;
      const Node data = gate.fanins[0] ^ gate.fanins[1] ^ gate.fanins[2] ^ own ^ enable;
      code_.push_back({Kind::load, spare, 0, 0, operand(own)});
      code_.push_back(
          {Kind::ternary, spare, held, table_for(gate, {own, enable, data}), operand(data)});
      code_.push_back({Kind::store, spare, 0, 0, plane_of_step()});
      release_dead();
    }
    --step_;
  }

  /// The table of an instruction whose target, middle and last hold these fanins.
  [[nodiscard]] static Table table_for(const Gate& gate, const std::array<Node, 3>& order) {
    std::array<Table, 3> inputs{};
    for (std::size_t input = 0; input < gate.used().size(); ++input) {
      inputs[input] =
          input_table[2 - (std::ranges::find(order, gate.fanins[input]) - order.begin())];
    }
    return compose(gate.table, inputs);
  }

  [[nodiscard]] Operand plane_of_step() const { return {Area::planes, line_.planes[step_]}; }

  [[nodiscard]] Operand operand(Node node) const {
    const Value& value = values_[node];
    return value.in == no_register ? value.home : Operand{Area::registers, value.in};
  }

  /// How little it costs to give up a register's value. One that must be stored costs double.
  [[nodiscard]] std::uint64_t expendability(Node node) const {
    const Value& value = values_[node];
    return node == 0 || value.next_use == never
               ? UINT64_MAX
               : std::uint64_t{value.next_use - step_} * (value.is_stored() ? 2 : 1);
  }

  /// The best register to give up, other than those of the gate's own fanins.
  [[nodiscard]] Register victim() const {
    const auto [a, b, c] = line_.gates[step_].fanins;
    Register best = 0;
    std::uint64_t most = 0;
    for (Register each = 0; each < holders_.size() && most != UINT64_MAX; ++each) {
      const Node node = holders_[each];
      if ((node == 0 || (node != a && node != b && node != c)) && expendability(node) > most) {
        best = each;
        most = expendability(node);
      }
    }
    return best;
  }

  [[nodiscard]] bool is_worth_a_register(Node node) const {
    return expendability(node) < expendability(holders_[victim()]);
  }

  /// Its value is stored first, if it is still needed.
  Register vacate(Register place) {
    if (const Node node = std::exchange(holders_[place], 0); node != 0) {
      Value& value = values_[node];
      value.in = no_register;
      if (!value.is_stored() && value.next_use != never) {
        value.home = {Area::scratch, scratch_.take()};
        code_.push_back({Kind::store, place, 0, 0, value.home});
      }
    }
    return place;
  }

  void hold(Node node, Register place) {
    holders_[place] = node;
    values_[node].in = place;
  }

  Register load(Node node) {
    if (values_[node].in == no_register) {
      hold(node, vacate(victim()));
      code_.push_back({Kind::load, values_[node].in, 0, 0, values_[node].home});
    }
    return values_[node].in;
  }

  void release(Node node) {
    const Value& value = values_[node];
    if (value.next_use == never) {
      if (value.in != no_register) {
        vacate(value.in);
      }
      if (value.home.area == Area::scratch) {
        scratch_.give_back(value.home.index);
      }
    }
  }

  void release_dead() {
    for (const Node fanin : line_.gates[step_].used()) {
      release(fanin);
    }
  }

  /// Loads the fanins, except one that may be read from memory and is not needed again soon.
  void load_fanins(std::span<const Node> fanins, Node must_load = 0) {
    Node left = 0;
    for (const Node fanin : fanins) {
      if (values_[fanin].in == no_register && fanin != must_load &&
          (left == 0 || expendability(fanin) > expendability(left))) {
        left = fanin;
      }
    }
    for (const Node fanin : fanins) {
      if (fanin != left) {
        load(fanin);
      }
    }
    if (left != 0 && is_worth_a_register(left)) {
      load(left);
    }
  }

  /// The fanin whose register the result may take, if that is better than any other.
  [[nodiscard]] std::optional<Node> spare_fanin(std::span<const Node> fanins) const {
    Node best = 0;
    for (const Node fanin : fanins) {
      if (values_[fanin].in != no_register &&
          (best == 0 || expendability(fanin) > expendability(best))) {
        best = fanin;
      }
    }
    return best == 0 || is_worth_a_register(best) ? std::nullopt : std::optional(best);
  }

  Register compute(const Gate& gate) {
    switch (gate.used().size()) {
      case 0:
        return constant(gate.table != 0);
      case 1:
        return copy(gate.fanins[0], gate.table != input_table[0]);
      case 2:
        return binary(gate);
      default:
        return ternary(gate);
    }
  }

  Register constant(bool value) {
    const Register target = vacate(victim());
    code_.push_back({value ? Kind::set_all : Kind::parity, target, target, 0, {{}, target}});
    return target;
  }

  Register copy(Node node, bool negated) {
    const Register target = negated ? constant(true) : vacate(victim());
    code_.push_back({negated ? Kind::parity : Kind::load, target, target, 0, operand(node)});
    release_dead();
    return target;
  }

  Register binary(const Gate& gate) {
    auto [middle, last, unused] = gate.fanins;
    const Kind kind = gate.table == and_table   ? Kind::conjunction
                      : gate.table == or_table  ? Kind::disjunction
                      : gate.table == xor_table ? Kind::parity
                                                : Kind::inhibition;
    if (gate.table == unless_table) {
      std::swap(middle, last);
    }
    if (has_ternary_ && kind == Kind::inhibition && values_[middle].in == no_register &&
        values_[last].in != no_register) {
      return ternary(gate);
    }
    load_fanins(gate.used(), kind == Kind::inhibition ? middle : 0);
    if (values_[middle].in == no_register) {
      std::swap(middle, last);
    }
    Instruction instruction{kind, 0, values_[middle].in, 0, operand(last)};
    const std::optional<Node> spare = spare_fanin(gate.used());
    instruction.target = vacate(spare ? values_[*spare].in : victim());
    code_.push_back(instruction);
    release_dead();
    return instruction.target;
  }

  /// The instruction overwrites one of its operands, which may have to be copied first.
  Register ternary(const Gate& gate) {
    const std::size_t count = gate.used().size();
    load_fanins(gate.used());
    const std::optional<Node> spare = spare_fanin(gate.used());
    // The fanins as target, middle and last.
    std::array<Node, 3> order = gate.fanins;
    std::ranges::sort(std::span(order).first(count), {}, [&](Node node) {
      return node == spare ? 0 : values_[node].in != no_register ? 1 : 2;
    });
    if (count == 2) {
      order = {order[0], order[0], order[1]};
    }
    const Operand first = operand(order[0]);
    Instruction instruction{Kind::ternary, 0, values_[order[1]].in, table_for(gate, order),
                            operand(order[2])};
    instruction.target = vacate(spare ? values_[*spare].in : victim());
    if (!spare) {
      code_.push_back({Kind::load, instruction.target, 0, 0, first});
    }
    code_.push_back(instruction);
    release_dead();
    return instruction.target;
  }

  const StraightLine& line_;
  bool has_ternary_;
  std::vector<Value> values_;
  std::vector<std::array<std::uint32_t, 3>> later_uses_;  // by step and fanin
  std::vector<Node> holders_;                             // by register; 0 if it is free
  Slots scratch_;
  std::vector<Instruction> code_;
  Node step_ = 0;
};

}  // namespace

Assembly allocate_registers(const StraightLine& line, bool has_ternary) {
  return Allocator(line, has_ternary).run();
}

}  // namespace relucc::planes
