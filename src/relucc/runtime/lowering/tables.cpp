#include "relucc/runtime/lowering/tables.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "relucc/core/lists.hpp"
#include "relucc/runtime/logic/decompose.hpp"

namespace relucc::planes {
namespace {

constexpr std::size_t widest_address = 10;
constexpr std::size_t most_table_bits = 256;

/// The fewest nodes that these depend on, among those met by going back from the latest.
std::vector<Node> narrowest_cut(std::span<const Gate> gates, const std::vector<Node>& roots) {
  std::set<Node> cut(roots.begin(), roots.end());
  std::vector<Node> best = roots;
  for (std::size_t step = 0; step < 4 * roots.size() && cut.size() <= 2 * roots.size(); ++step) {
    const auto latest =
        std::find_if(cut.rbegin(), cut.rend(), [&](Node node) { return !gates[node].is_leaf(); });
    if (latest == cut.rend()) {
      break;
    }
    const Node node = *latest;
    cut.erase(node);
    cut.insert(gates[node].used().begin(), gates[node].used().end());
    if (cut.size() < best.size()) {
      best.assign(cut.begin(), cut.end());
    }
  }
  return best;
}

/// A node's value on 64 patterns, given those of a cut.
Truth value_behind(std::span<const Gate> gates, Node node, std::unordered_map<Node, Truth>& known) {
  if (const auto found = known.find(node); found != known.end()) {
    return found->second;
  }
  const auto& [fanins, table] = gates[node];
  const auto of = [&](Node fanin) { return fanin == 0 ? 0 : value_behind(gates, fanin, known); };
  const Truth value = apply(table, of(fanins[0]), of(fanins[1]), of(fanins[2]));
  return known[node] = value;
}

/// A value at each address, but for those that never occur.
using Entries = std::vector<std::optional<Whole>>;

std::optional<Literal> digit_of(Graph& graph, std::span<const Literal> bits,
                                std::span<const std::optional<Whole>> values, std::size_t place) {
  if (bits.size() > truth_inputs) {
    const auto rest = bits.first(bits.size() - 1);
    const auto low = digit_of(graph, rest, values.first(values.size() / 2), place);
    const auto high = digit_of(graph, rest, values.last(values.size() / 2), place);
    return !low ? high : !high ? low : graph.make(choice_table, *low, *high, bits.back());
  }
  Partial function;
  for (std::size_t pattern = 0; pattern < values.size(); ++pattern) {
    if (values[pattern]) {
      (((*values[pattern] >> place) & 1) != 0 ? function.on : function.off) |= Truth{1} << pattern;
    }
  }
  if ((function.on | function.off) == 0) {
    return std::nullopt;
  }
  return decompose(graph, function, bits);
}

std::vector<Literal> digits_at(Graph& graph, std::span<const Literal> bits, const Entries& values,
                               std::size_t count) {
  return list_of(count, [&](std::size_t place) { return *digit_of(graph, bits, values, place); });
}

/// In two steps: from an address to the first that has its value, and from there to the value. That
/// is cheaper for a table with a symmetry, as of a square or a sine.
std::vector<Literal> digits_by_first(Graph& graph, std::span<const Literal> bits,
                                     const Entries& values, std::size_t count) {
  std::unordered_map<Whole, Whole> seen;
  Entries firsts;
  Entries kept;
  for (const std::optional<Whole>& value : values) {
    const auto [first, is_new] = seen.emplace(*value, std::ssize(firsts));
    firsts.emplace_back(first->second);
    kept.push_back(is_new ? value : std::nullopt);
  }
  return digits_at(graph, digits_at(graph, bits, firsts, bits.size()), kept, count);
}

}  // namespace

std::optional<Lookup> tabulate_behind(const Graph& graph, const Sum& sum, const Numbers& numbers) {
  const std::optional<Cases> cases = Cases::of(sum.addends, numbers, most_table_bits);
  if (!cases) {
    return std::nullopt;
  }
  const bool reads_table = std::ranges::any_of(sum.addends, [&](const Addend& addend) {
    return numbers.contains(addend.node) &&
           numbers.find(addend.node)->lookup.bits.size() > truth_inputs;
  });
  Lookup lookup{narrowest_cut(graph.gates(), cases->bits), {}};
  if (lookup.bits.size() > widest_address ||
      (!reads_table && lookup.bits.size() + 3 > cases->bits.size())) {
    return std::nullopt;
  }
  lookup.values.assign(std::size_t{1} << lookup.bits.size(), sum.constant);
  for (std::size_t first = 0; first < lookup.values.size(); first += 64) {
    std::unordered_map<Node, Truth> known;
    for (std::size_t input = 0; input < lookup.bits.size(); ++input) {
      known[lookup.bits[input]] = input_word(input, first / 64);
    }
    const auto values = std::span(lookup.values).subspan(first);
    for (const Addend& addend : sum.addends) {
      const Number* const number = numbers.find(addend.node);
      const Lookup as_bit{{addend.node}, {0, 1}};
      const Lookup& table = number == nullptr ? as_bit : number->lookup;
      std::array<std::size_t, 64> patterns{};
      for (std::size_t input = 0; input < table.bits.size(); ++input) {
        const Truth truth = value_behind(graph.gates(), table.bits[input], known);
        for (std::size_t point = 0; point < 64; ++point) {
          patterns[point] |= (truth >> point) % 2 << input;
        }
      }
      for (std::size_t point = 0; point < std::min<std::size_t>(64, values.size()); ++point) {
        values[point] += addend.weight * table.values[patterns[point]];
      }
    }
  }
  return lookup;
}

std::vector<Literal> look_up(Graph& graph, const Lookup& lookup, Whole shift, std::size_t count) {
  const std::size_t width = lookup.bits.size();
  const Entries values = list_of(lookup.values.size(), [&](std::size_t address) {
    return std::optional(lookup.values[address] + shift);
  });
  const auto gates_for = [&](const auto& way) {
    Graph trial(width);
    const auto inputs = list_of(width, [](std::size_t bit) { return Literal::of(bit + 1); });
    (void)way(trial, inputs, values, count);
    return trial.size();
  };
  const bool is_symmetric = width > truth_inputs &&
                            4 * std::set(values.begin(), values.end()).size() < 3 * values.size() &&
                            gates_for(digits_by_first) < gates_for(digits_at);
  const auto bits = list_of(width, [&](std::size_t bit) { return Literal::of(lookup.bits[bit]); });
  return (is_symmetric ? digits_by_first : digits_at)(graph, bits, values, count);
}

}  // namespace relucc::planes
