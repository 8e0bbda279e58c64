#include "relucc/verify/imported/by_logic.hpp"

#include <algorithm>
#include <utility>

#include "relucc/core/lists.hpp"

namespace relucc::imported {
namespace {

constexpr int finest_grid_for_logic = -16;
constexpr double most_classes_for_logic = 16;

/// Every value of the model is a multiple of 2 to this power, which is at most 0.
int finest_grid_in(const Model& model, const Interface& interface) {
  int finest = 0;
  for (const auto* ports : {&interface.inputs, &interface.outputs}) {
    for (const Port& port : *ports) {
      finest = std::min(finest, port.type.range().exponent);
    }
  }
  std::vector<int> grids(model.inputs, finest);
  const Rows& rows = model.rows;
  for (std::size_t row = 0; row < rows.size() && finest >= finest_grid_for_logic; ++row) {
    int grid = std::min(0, grid_exponent(rows.bias[row]));
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      grid = std::min(grid, grid_exponent(rows.weight[at]) + grids[rows.source[at]]);
    }
    grids.push_back(grid);
    finest = std::min(finest, grid);
  }
  return finest;
}

/// 1 or 0, for a left side that is a multiple of `step`.
Element is_met(ModelBuilder& builder, const Demand& demand, std::span<const Element> outputs,
               double step) {
  const Element steps = builder.scale(left_side(builder, demand, outputs), 1 / step);
  return is_not_negative(builder, builder.add(steps, builder.constant(demand.is_strict ? -1 : 0)));
}

/// The columns of the value that the field reads as.
std::vector<Element> read_field(ModelBuilder& builder, const Interface& interface,
                                const Field& field, std::span<const Element> outputs, double step) {
  const std::vector<double> lowest = value_at_rank(field.type, 0);
  auto columns = list_of(lowest, [&](double value) { return builder.constant(value); });
  std::vector<Demand> demands;
  for (std::uint64_t rank = 1; static_cast<double>(rank) < field.type.value_count(); ++rank) {
    interface.list_demands(field, rank, demands);
    Element chosen = builder.constant(1 - static_cast<double>(demands.size()));
    for (const Demand& demand : demands) {
      chosen = builder.add(chosen, is_met(builder, demand, outputs, step));
    }
    chosen = builder.relu(chosen);
    const std::vector<double> value = value_at_rank(field.type, rank);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      columns[at] = builder.add(columns[at], builder.scale(chosen, value[at] - lowest[at]));
    }
  }
  return columns;
}

}  // namespace

std::optional<Network> exact_network(const Model& model, const Interface& interface) {
  const int grid = finest_grid_in(model, interface);
  if (grid < finest_grid_for_logic) {
    return std::nullopt;
  }
  if (interface.readout == Readout::exact) {
    return network_of(model, interface);
  }
  ModelBuilder builder(column_count(interface.inputs));
  const std::vector<Element> outputs = apply_to_ports(builder, model, interface, builder.inputs());
  const double step = power_of_two(grid - (interface.readout == Readout::nearest ? 1 : 0));
  std::vector<Element> columns;
  for (const Field& field : interface.fields()) {
    if (field.type.value_count() > most_classes_for_logic) {
      return std::nullopt;
    }
    const std::vector<Element> read = read_field(builder, interface, field, outputs, step);
    columns.insert(columns.end(), read.begin(), read.end());
  }
  return network_of(std::move(builder).finish(columns), interface.inputs, interface.outputs);
}

}  // namespace relucc::imported
