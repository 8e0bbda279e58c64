#include "relucc/verify/imported/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/verify/blast/blast.hpp"

namespace relucc::imported {
namespace {

using verification::Bits;
using verification::Graph;
using verification::Literal;
using verification::OutOfReach;

/// Searching and building diagrams both recurse once for each variable.
constexpr std::size_t most_variables = 4096;
constexpr double most_cases = 1 << 17;

Literal exactly_one(Graph& graph, const Bits& bits) {
  Literal none = verification::always;
  Literal one = verification::never;
  for (const Literal bit : bits | std::views::reverse) {
    one = graph.select(bit, one, none);
    none = graph.both(~bit, none);
  }
  return one;
}

Bits rank_of_the_one(Graph& graph, const Bits& bits, std::size_t width) {
  Bits rank(width);
  for (std::size_t value = bits.size(); value-- > 0;) {
    for (std::size_t bit = 0; bit < width; ++bit) {
      rank[bit] = (value >> bit & 1U) != 0 ? graph.either(bits[value], rank[bit]) : rank[bit];
    }
  }
  return rank;
}

/// Turns logic into diagrams with one order of the variables.
class DiagramMaker {
 public:
  struct TooLarge : std::exception {};

  DiagramMaker(std::span<const std::uint32_t> order, std::size_t most_steps,
               verification::Deadline& deadline)
      : order_(order),
        table_(static_cast<std::uint32_t>(order.size())),
        steps_left_(most_steps),
        deadline_(deadline) {}

  std::vector<std::uint32_t> convert(const Graph& graph, const Bits& roots) {
    std::unordered_map<std::uint32_t, std::uint32_t> made{{0, 0}};
    for (std::uint32_t level = 0; level < order_.size(); ++level) {
      made[graph.inputs()[order_[level]]] = table_.make({level, 0, 1});
    }
    const auto diagram_of = [&](Literal literal) {
      return apply(true, made.at(literal.node()), literal.negated() ? 1 : 0);
    };
    for (const std::uint32_t node : graph.cone(roots)) {
      const auto [a, b] = graph.operands(node);
      const std::uint32_t first = diagram_of(a);
      const std::uint32_t result =
          apply(graph.kind(node) == verification::NodeKind::parity, first, diagram_of(b));
      made[node] = result;
    }
    return list_of(roots, diagram_of);
  }

  /// The XOR, or else the AND.
  std::uint32_t apply(bool is_parity, std::uint32_t a, std::uint32_t b) {
    if (a > b) {
      std::swap(a, b);
    }
    if (is_parity && (a == 0 || a == b)) {
      return a == 0 ? b : 0;
    }
    if (!is_parity && (a <= 1 || a == b)) {
      return a == 0 ? 0 : b;
    }
    const std::uint64_t key = (std::uint64_t{a} << 32U | b) << 1U | (is_parity ? 1U : 0U);
    if (const auto found = results_.find(key); found != results_.end()) {
      return found->second;
    }
    spend(1);
    const Diagram::Node x = table_.nodes()[a];
    const Diagram::Node y = table_.nodes()[b];
    const std::uint32_t level = std::min(x.level, y.level);
    const Diagram::Node node{
        level, apply(is_parity, x.level == level ? x.low : a, y.level == level ? y.low : b),
        apply(is_parity, x.level == level ? x.high : a, y.level == level ? y.high : b)};
    return results_[key] = table_.make(node);
  }

  Diagram extract(std::uint32_t root) {
    Diagram diagram(table_.nodes(), root, order_);
    spend(diagram.nodes().size());
    return diagram;
  }

 private:
  void spend(std::size_t steps) {
    deadline_.tick();
    if (steps > steps_left_) {
      throw TooLarge();
    }
    steps_left_ -= steps;
  }

  std::span<const std::uint32_t> order_;
  NodeTable table_;
  std::unordered_map<std::uint64_t, std::uint32_t> results_;
  std::size_t steps_left_;
  verification::Deadline& deadline_;
};

/// `roots` are the field's bits, and then whether the input is valid.
std::optional<std::vector<Case>> try_cases(const Graph& graph, const Bits& roots,
                                           const Field& field, std::vector<std::uint32_t> order,
                                           std::size_t most_steps,
                                           verification::Deadline& deadline) try {
  const auto shared = std::make_shared<const std::vector<std::uint32_t>>(std::move(order));
  DiagramMaker maker(*shared, most_steps, deadline);
  const std::vector<std::uint32_t> bits = maker.convert(graph, roots);
  const Range& range = field.type.range();
  const auto lowest = static_cast<std::int64_t>(range.low / range.step());
  std::vector<Case> cases;
  for (std::uint64_t rank = 0; static_cast<double>(rank) < field.type.value_count(); ++rank) {
    const std::uint64_t code = static_cast<std::uint64_t>(lowest) + rank;
    std::uint32_t inputs = bits.back();
    for (std::size_t bit = 0; bit + 1 < bits.size(); ++bit) {
      inputs = maker.apply(false, inputs, maker.apply(true, bits[bit], ~code >> bit & 1U));
    }
    if (inputs != 0) {
      cases.push_back({field, rank, maker.extract(inputs), shared});
    }
  }
  return cases;
} catch (const DiagramMaker::TooLarge&) {
  return std::nullopt;
}

}  // namespace

SourceLogic::SourceLogic(const Problem& problem, verification::Deadline& deadline)
    : problem_(problem), deadline_(deadline), graph_(deadline) {
  if (problem.variables() > most_variables) {
    throw OutOfReach(fmt::format("the inputs make more than {} bits", most_variables));
  }
  const Circuit& source = problem.source();
  std::vector<verification::Blasted> inputs;
  for (std::size_t port = 0; port < source.inputs().size(); ++port) {
    const Type& type = source.inputs()[port].type;
    ports_.resize(problem.first_variable(port + 1), port);
    Bits bits = list_of(ports_.size() - problem.first_variable(port),
                        [&](std::size_t /*variable*/) { return graph_.input(); });
    if (problem.is_one_hot(port)) {
      is_valid_ = graph_.both(is_valid_, exactly_one(graph_, bits));
      bits = rank_of_the_one(graph_, bits, rank_width(type));
    }
    if (!type.is_bits()) {
      const Range& range = type.range();
      const auto number = scaled(1, from_unsigned(bits, range.exponent), range.low);
      is_valid_ = graph_.both(is_valid_, at_most(graph_, number, range.high));
      bits = to_bits(graph_, number, range);
    }
    inputs.push_back({type, std::move(bits)});
  }
  verification::Blaster blaster(source, graph_, inputs);
  outputs_ = list_of(source.output_wires(), [&](Wire output) { return blaster.bits(output); });
}

// The ports' bits in turns, from the highest down, as comparing and adding want them.
SourceLogic::Order SourceLogic::by_significance() const {
  Order order(problem_.variables());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t variable) {
    const std::size_t port = ports_[variable];
    return problem_.is_one_hot(port) ? most_variables : variable - problem_.first_variable(port);
  });
  return order;
}

// As a walk from the roots meets them, which finds the words of a netlist whose ports are bits.
SourceLogic::Order SourceLogic::as_read_by(const Bits& roots) const {
  const std::vector<std::uint32_t>& inputs = graph_.inputs();
  std::vector<bool> is_seen(graph_.size());
  std::vector<std::uint32_t> waiting(inputs.rbegin(), inputs.rend());
  for (const Literal root : roots | std::views::reverse) {
    waiting.push_back(root.node());
  }
  std::vector<std::uint32_t> depths(graph_.size());
  for (const std::uint32_t node : graph_.cone(roots)) {
    const auto [a, b] = graph_.operands(node);
    depths[node] = 1 + std::max(depths[a.node()], depths[b.node()]);
  }
  Order order;
  while (!waiting.empty()) {
    const std::uint32_t node = waiting.back();
    waiting.pop_back();
    if (node == 0 || is_seen[node]) {
      continue;
    }
    is_seen[node] = true;
    if (graph_.is_gate(node)) {
      const auto [a, b] = graph_.operands(node);
      const bool is_deeper = depths[a.node()] > depths[b.node()];
      waiting.insert(waiting.end(), {(is_deeper ? a : b).node(), (is_deeper ? b : a).node()});
      continue;
    }
    order.push_back(
        static_cast<std::uint32_t>(std::ranges::lower_bound(inputs, node) - inputs.begin()));
    // The variables of a one-hot port stay together.
    if (const std::size_t port = ports_[order.back()]; problem_.is_one_hot(port)) {
      order.pop_back();
      for (auto variable = static_cast<std::uint32_t>(problem_.first_variable(port));
           variable < problem_.first_variable(port + 1); ++variable) {
        is_seen[inputs[variable]] = true;
        order.push_back(variable);
      }
    }
  }
  return order;
}

std::vector<Case> SourceLogic::cases_of(const Field& field) const {
  const std::vector<Port>& ports = problem_.interface().outputs;
  const std::string name = in_quotes(ports[field.port].name);
  if (field.type.value_count() > most_cases) {
    throw OutOfReach(fmt::format("the output {} has more than {} values", name, most_cases));
  }
  Bits roots = outputs_[field.port];
  if (field.type != ports[field.port].type) {
    roots = {roots[field.column - column_count(std::span(ports).first(field.port))]};
  }
  roots.push_back(is_valid_);
  const auto size_of = [](const std::vector<Case>& cases) {
    return sum_of<std::size_t>(cases, [](const Case& each) { return each.inputs.nodes().size(); });
  };
  for (const std::size_t most_steps : {1U << 14U, 1U << 18U, 1U << 22U}) {
    auto best = try_cases(graph_, roots, field, by_significance(), most_steps, deadline_);
    auto other = try_cases(graph_, roots, field, as_read_by(roots), most_steps, deadline_);
    if (other && (!best || 3 * size_of(*other) < 2 * size_of(*best))) {
      return std::move(*other);
    }
    if (best) {
      return std::move(*best);
    }
  }
  throw OutOfReach(fmt::format("the source's output {} has no small decision diagram", name));
}

}  // namespace relucc::imported
