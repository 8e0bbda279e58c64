#include "relucc/runtime/logic/decompose.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace relucc::planes {
namespace {

/// A set of a function's inputs, with a bit for each.
using InputSet = unsigned;
using Inputs = std::array<Literal, truth_inputs>;

Partial operator|(Partial a, Partial b) { return {a.on | b.on, a.off | b.off}; }
Partial operator&(Partial function, Truth care) {
  return {function.on & care, function.off & care};
}
Partial operator!(Partial function) { return {function.off, function.on}; }
bool is_possible(Partial function) { return (function.on & function.off) == 0; }

Partial with_input(Partial function, unsigned input, bool value) {
  return {cofactor(function.on, input, value), cofactor(function.off, input, value)};
}

/// The inputs of the set take the bits of `values`, from the lowest.
Partial with_inputs(Partial function, InputSet set, unsigned values) {
  for (; set != 0; set &= set - 1, values /= 2) {
    function = with_input(function, std::countr_zero(set), values % 2 != 0);
  }
  return function;
}

/// Frees the function from each input that it can do without, the last first. Gives those left.
InputSet drop_needless(Partial& function) {
  InputSet support = 0;
  for (unsigned input = truth_inputs; input-- > 0;) {
    const Partial without = with_input(function, input, false) | with_input(function, input, true);
    if (is_possible(without)) {
      function = without;
    } else {
      support |= 1U << input;
    }
  }
  return support;
}

/// Whether `part` or its negation can be the same function as `common`, which then becomes both.
std::optional<bool> join(Partial& common, Partial part) {
  for (const bool negated : {false, true}) {
    if (const Partial both = common | (negated ? !part : part); is_possible(both)) {
      common = both;
      return negated;
    }
  }
  return std::nullopt;
}

class Decomposer {
 public:
  explicit Decomposer(Graph& graph) : graph_(graph) {}

  Literal build(Partial function, const Inputs& inputs) {
    const InputSet support = drop_needless(function);
    if (count_ones(support) <= 3) {
      Table on = 0;
      Table off = 0;
      for (unsigned values = 0; values < 8; ++values) {
        const Partial point = with_inputs(function, support, values);
        on |= (point.on != 0 ? 1U : 0U) << values;
        off |= (point.off != 0 ? 1U : 0U) << values;
      }
      return gate_on(smoothest(on, off), support, inputs);
    }
    // In the order of how many inputs one gate disposes of.
    using Way = std::optional<Literal> (Decomposer::*)(Partial, InputSet, const Inputs&);
    constexpr std::array<std::pair<Way, unsigned>, 5> ways{{{&Decomposer::last_gate, 2},
                                                            {&Decomposer::first_gate, 3},
                                                            {&Decomposer::last_gate, 1},
                                                            {&Decomposer::first_gate, 2},
                                                            {&Decomposer::shared_gate, 2}}};
    for (const auto& [way, size] : ways) {
      for (InputSet set = support; set != 0; set = (set - 1) & support) {
        // The last gate takes the latest inputs, and the first the earliest.
        const InputSet tried = way == &Decomposer::first_gate ? support ^ set : set;
        if (count_ones(tried) != size) {
          continue;
        }
        if (const auto result = (this->*way)(function, tried, inputs)) {
          return *result;
        }
      }
    }
    return choice(function, support, inputs);
  }

 private:
  /// Its fanins are the set's inputs and then `last`.
  Literal gate_on(Table table, InputSet set, const Inputs& inputs, Literal last = zero) {
    std::array<Literal, 3> fanins{zero, zero, last};
    for (std::size_t place = 0; set != 0; set &= set - 1) {
      fanins[place++] = inputs[std::countr_zero(set)];
    }
    return graph_.make(table, fanins[0], fanins[1], fanins[2]);
  }

  /// Extends the table of a last gate to these values of its first two fanins, where the function
  /// is `part`. False unless that is constant, or follows the third fanin, which is `inner`.
  static bool extend(Table& table, unsigned values, Partial part, Partial& inner) {
    if (part.on == 0 || part.off == 0) {
      table |= (part.on != 0 ? 0x11U : 0U) << values;
      return true;
    }
    const std::optional<bool> negated = join(inner, part);
    table |= (negated.value_or(false) ? 0x01U : 0x10U) << values;
    return negated.has_value();
  }

  /// As g(the set, h(the others)).
  std::optional<Literal> last_gate(Partial function, InputSet set, const Inputs& inputs) {
    Table table = 0;
    Partial inner;
    for (unsigned values = 0; values < 4; ++values) {
      if (!extend(table, values, with_inputs(function, set, values), inner)) {
        return std::nullopt;
      }
    }
    return gate_on(table, set, inputs, build(inner, inputs));
  }

  /// As g(x, y, h(x, the others)), where x is either of the pair.
  std::optional<Literal> shared_gate(Partial function, InputSet pair, const Inputs& inputs) {
    const std::array<int, 2> members{std::countr_zero(pair), std::countr_zero(pair & (pair - 1))};
    for (const unsigned shared : {0U, 1U}) {
      Table table = 0;
      std::array<Partial, 2> inner;
      bool fits = true;
      for (unsigned values = 0; fits && values < 4; ++values) {
        fits = extend(table, values, with_inputs(function, pair, values),
                      inner[(values >> shared) % 2]);
      }
      if (fits) {
        const Truth high = input_truth[members[shared]];
        return gate_on(table, pair, inputs, build((inner[0] & ~high) | (inner[1] & high), inputs));
      }
    }
    return std::nullopt;
  }

  /// As g(h(the set), the others).
  std::optional<Literal> first_gate(Partial function, InputSet set, const Inputs& inputs) {
    Table table = 0;
    std::array<Partial, 2> outer;
    for (unsigned values = 0; values < 8; ++values) {
      const Partial part = with_inputs(function, set, values);
      const unsigned side = is_possible(outer[0] | part) ? 0 : 1;
      outer[side] = outer[side] | part;
      table |= side << values;
      if (!is_possible(outer[side])) {
        return std::nullopt;
      }
    }
    const int place = std::countr_zero(set);
    Inputs changed = inputs;
    changed[place] = gate_on(table, set, inputs);
    return build((outer[0] & ~input_truth[place]) | (outer[1] & input_truth[place]), changed);
  }

  /// Splits on the input that leaves the two halves with the fewest inputs.
  Literal choice(Partial function, InputSet support, const Inputs& inputs) {
    unsigned best = 0;
    unsigned fewest = UINT32_MAX;
    for (; support != 0; support &= support - 1) {
      const unsigned input = std::countr_zero(support);
      unsigned cost = 0;
      for (const bool value : {false, true}) {
        Partial half = with_input(function, input, value);
        cost += 1U << std::max(count_ones(drop_needless(half)), 1U);
      }
      if (cost <= fewest) {
        fewest = cost;
        best = input;
      }
    }
    const Literal low = build(with_input(function, best, false), inputs);
    const Literal high = build(with_input(function, best, true), inputs);
    return graph_.make(choice_table, low, high, inputs[best]);
  }

  Graph& graph_;
};

}  // namespace

Literal decompose(Graph& graph, Partial function, std::span<const Literal> inputs) {
  Inputs literals{};
  std::ranges::copy(inputs, literals.begin());
  return Decomposer(graph).build(function, literals);
}

}  // namespace relucc::planes
