#include <algorithm>

#include "relucc/circuit/copy.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/mapping/candidates.hpp"
#include "relucc/mapping/gates.hpp"
#include "relucc/mapping/tables/tables.hpp"
#include "relucc/network/assemble.hpp"

namespace relucc::mapping {
namespace {

/// Writes a graph of ANDs and XORs, whose leaves are the builder's first wires, as gates.
class GateWriter {
 public:
  GateWriter(const Graph& graph, CircuitBuilder& builder) : builder_(&builder) {
    wires_.push_back(builder.constant(Type::bit(), 0));
    for (Node node = 1; node < graph.size(); ++node) {
      const std::vector<Wire> operands =
          list_of(graph.fanins(node), [&](Literal fanin) { return wire(fanin); });
      const bool is_xor = graph.operation(node) == Operation::parity;
      wires_.push_back(
          operands.empty()
              ? wire_at(node - 1)
              : builder.gate(is_xor ? GateKind::bit_xor : GateKind::bit_and, operands));
    }
  }

  Wire wire(Literal literal) {
    const Wire plain = wires_[literal.signal()];
    return literal.negated() ? builder_->gate(GateKind::bit_not, {plain}) : plain;
  }

 private:
  CircuitBuilder* builder_;
  std::vector<Wire> wires_;
};

/// One way to give a table.
struct Method {
  bool uses_ridges = false;
  /// For the other columns: logic, or if this is empty, a smaller table.
  std::optional<SplitOrder> order;
};

class TableWriter {
 public:
  TableWriter(std::span<const double> values, std::size_t width) : values_(values) {
    for (std::size_t column = 0; column < width; ++column) {
      columns_.emplace_back(values, column, width);
    }
    while (values.size() / width >> inputs_.size() > 1) {
      inputs_.push_back(wire_at(inputs_.size()));
    }
    ridges_.resize(width);
  }

  /// Gives how many columns are ridges.
  std::size_t find_ridges() {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column].support().size() > 2) {
        ridges_[column] = find_ridge(columns_[column], static_cast<unsigned>(inputs_.size()));
      }
    }
    return static_cast<std::size_t>(
        std::ranges::count_if(ridges_, [](const auto& ridge) { return ridge.has_value(); }));
  }

  /// Empty if its logic would take more than `most_splits`.
  [[nodiscard]] std::optional<Circuit> write(const Method& method, std::size_t most_splits) const {
    CircuitBuilder builder;
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      builder.input("x", Type::bit());
    }
    std::vector<Wire> results(columns_.size());
    std::vector<std::size_t> others;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (const std::optional<Ridge>& ridge = ridges_[column]; ridge && method.uses_ridges) {
        results[column] = write_ridge(builder, *ridge);
      } else {
        others.push_back(column);
      }
    }
    if (!method.order) {
      write_table(builder, others, results);
    } else if (!write_logic(builder, others, *method.order, most_splits, results)) {
      return std::nullopt;
    }
    for (const Wire result : results) {
      builder.output("y", result);
    }
    return std::move(builder).finish();
  }

 private:
  Wire write_ridge(CircuitBuilder& builder, const Ridge& ridge) const {
    std::vector<double> weights(ridge.weights.begin(), ridge.weights.end());
    weights.push_back(0);
    const Wire sum = builder.gate(GateKind::affine, inputs_, weights);
    const Range range = builder.type(sum).range();
    std::vector<double> values;
    for (std::size_t place = 0; place < ridge.values.size();
         place += static_cast<std::size_t>(range.step())) {
      values.push_back(ridge.values[place] ? 1 : 0);
    }
    return builder.gate(GateKind::table, std::span(&sum, 1), values, Type::bit());
  }

  void write_table(CircuitBuilder& builder, std::span<const std::size_t> columns,
                   std::span<Wire> results) const {
    if (columns.empty()) {
      return;
    }
    std::vector<double> values;
    for (std::size_t row = 0; row < values_.size(); row += columns_.size()) {
      for (const std::size_t column : columns) {
        values.push_back(values_[row + column]);
      }
    }
    const Wire table = builder.gate(GateKind::table, inputs_, values, Type::bits(columns.size()));
    for (double place = 0; const std::size_t column : columns) {
      results[column] = builder.gate(GateKind::slice, {table}, {place++, 1});
    }
  }

  bool write_logic(CircuitBuilder& builder, std::span<const std::size_t> columns, SplitOrder order,
                   std::size_t most_splits, std::span<Wire> results) const {
    Graph graph;
    std::vector<Literal> leaves(inputs_.size());
    std::ranges::generate(leaves, [&] { return graph.make_leaf(); });
    Decomposer decomposer(graph, leaves, order, most_splits);
    std::vector<Literal> literals;
    for (const std::size_t column : columns) {
      const std::optional<Literal> literal = decomposer.build(columns_[column]);
      if (!literal) {
        return false;
      }
      literals.push_back(*literal);
    }
    GateWriter writer(graph, builder);
    for (std::size_t place = 0; place < columns.size(); ++place) {
      results[columns[place]] = writer.wire(literals[place]);
    }
    return true;
  }

  std::span<const double> values_;
  std::vector<Wire> inputs_;
  std::vector<Function> columns_;
  std::vector<std::optional<Ridge>> ridges_;
};

std::optional<NetworkCost> trial_cost(const std::optional<Circuit>& plan,
                                      const LowerOptions& options) {
  try {
    return plan ? std::optional(NetworkCost(map_gates(*plan, options), options.shallow))
                : std::nullopt;
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

std::optional<Circuit> best_plan(TableWriter writer, std::size_t width,
                                 const LowerOptions& options) {
  std::optional<NetworkCost> least = trial_cost(writer.write({}, 0), options);
  if (!least) {
    return std::nullopt;
  }
  // Mapping seldom brings logic below a third of a neuron for each split.
  const std::size_t most_splits = 3 * least->neurons + 16;
  std::vector<Method> methods{{false, SplitOrder::last_input}, {false, SplitOrder::most_influence}};
  if (const std::size_t ridges = writer.find_ridges(); ridges == width) {
    methods.push_back({true, std::nullopt});
  } else if (ridges > 0) {
    methods.insert(
        methods.end(),
        {{true, std::nullopt}, {true, SplitOrder::last_input}, {true, SplitOrder::most_influence}});
  }
  std::optional<Circuit> best;
  for (const Method& method : methods) {
    std::optional<Circuit> plan = writer.write(method, most_splits);
    if (const auto cost = trial_cost(plan, options); cost && cost->beats(*least)) {
      least = cost;
      best = std::move(plan);
    }
  }
  return best;
}

}  // namespace

const Circuit* TablePlanner::plan(std::span<const double> values, std::size_t width) {
  const auto [entry, is_new] = plans_.try_emplace({width, {values.begin(), values.end()}});
  const std::size_t work = std::max<std::size_t>(values.size(), 1 << 14);
  if (is_new && values.size() <= (work <= budget_ ? 16 : 64)) {
    // The recipes give these outright, and as logic they can join what lies around them.
    entry->second =
        TableWriter(values, width).write({false, SplitOrder::last_input}, values.size());
  } else if (is_new && work <= budget_) {
    budget_ -= work;
    entry->second = best_plan({values, width}, width, options_);
  }
  return entry->second ? &*entry->second : nullptr;
}

Wire apply_plan(CircuitBuilder& builder, const Circuit& plan, std::span<const Wire> words) {
  std::vector<Wire> moved;
  for (const Wire word : words) {
    for (std::size_t bit = 0; bit < builder.type(word).columns(); ++bit) {
      moved.push_back(builder.gate(GateKind::slice, {word}, {static_cast<double>(bit), 1}));
    }
  }
  while (moved.size() < plan.size()) {
    moved.push_back(copy_gate(builder, plan, wire_at(moved.size()), moved));
  }
  const std::vector<Wire> bits =
      list_of(plan.output_wires(), [&](Wire output) { return moved[index(output)]; });
  return builder.gate(bits.size() == 1 ? GateKind::identity : GateKind::concat, bits);
}

}  // namespace relucc::mapping
