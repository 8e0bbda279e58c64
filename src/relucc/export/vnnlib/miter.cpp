#include "relucc/export/vnnlib/miter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/verify/imported/judge.hpp"

namespace relucc {
namespace {

using imported::Demand;
using imported::ModelBuilder;
using Elements = std::vector<imported::Element>;

constexpr std::size_t most_demands = 1 << 14;

/// Appends each input, rounded to a bit, and returns Σ min(x, 3 - 3x).
imported::Element restore_bits(ModelBuilder& builder, Elements& bits) {
  Elements parts;
  Elements weights;
  for (const imported::Element input : builder.inputs()) {
    const auto below = builder.relu(builder.add(builder.scale(input, -4), builder.constant(3)));
    bits.push_back(builder.relu(builder.subtract(builder.constant(1), below)));
    parts.insert(parts.end(), {input, below});
    weights.insert(weights.end(), {builder.constant(-3), builder.constant(-1)});
  }
  const imported::Element sum = builder.product(parts, weights, parts.size())[0];
  return builder.relu(builder.add(sum, builder.constant(3 * static_cast<double>(bits.size()))));
}

/// max(a, b) = a + r(b - a), in a balanced tree.
imported::Element greatest_of(ModelBuilder& builder, std::span<const imported::Element> elements) {
  if (elements.size() == 1) {
    return elements[0];
  }
  const imported::Element a = greatest_of(builder, elements.first(elements.size() / 2));
  const imported::Element b = greatest_of(builder, elements.subspan(elements.size() / 2));
  return builder.add(a, builder.relu(builder.subtract(b, a)));
}

void require_float32_weights(const Rows& rows) {
  const auto is_float32 = [](double value) { return imported::fits(value, NumberFormat::float32); };
  if (!std::ranges::all_of(rows.weight, is_float32) ||
      !std::ranges::all_of(rows.bias, is_float32)) {
    throw InputError("a benchmark is in float32, which does not hold all of this model's numbers");
  }
}

}  // namespace

Miter make_miter(const ModelQuestion& question, const Circuit& decoder, Optimize optimize) {
  const imported::Interface& interface = question.interface;
  const auto compiled = [&](const Circuit& circuit) {
    return imported::model_of(
        compile(circuit, {.optimize = optimize, .format = NumberFormat::float32}));
  };
  ModelBuilder builder(column_count(decoder.inputs()));
  Elements columns;
  const imported::Element guard = restore_bits(builder, columns);
  if (!std::ranges::equal(decoder.inputs(), decoder.outputs(), {}, &Port::type, &Port::type)) {
    columns = builder.apply(compiled(decoder), columns);
  }
  const Elements wanted = builder.apply(compiled(question.source), columns);
  const Elements outputs = apply_to_ports(builder, question.model, interface, columns);

  // A demand that is not made is pushed below zero, by more than any left side.
  const imported::Reach reach = imported::reach_of(question.model, question.source, interface);
  const double push = power_of_two(std::ilogb(reach.largest + 1) + 2);
  const double margin = reach.grid >= -16 ? power_of_two(std::min(reach.grid, 0) - 1) : 0;
  Elements shortfalls;
  std::vector<Demand> demands;
  for (const imported::Field& field : interface.fields()) {
    const auto value = std::span(wanted).subspan(field.column, field.type.columns());
    for (std::uint64_t rank = 0; static_cast<double>(rank) < field.type.value_count(); ++rank) {
      const auto is_other = builder.relu(
          builder.subtract(builder.constant(1), has_rank(builder, field.type, value, rank)));
      interface.list_demands(field, rank, demands);
      for (const Demand& demand : demands) {
        const auto side = left_side(builder, demand, outputs);
        const auto centred =
            builder.add(side, builder.constant(demand.is_strict ? -margin : margin));
        shortfalls.push_back(builder.subtract(builder.scale(is_other, -push), centred));
      }
      if (shortfalls.size() > most_demands) {
        throw InputError(fmt::format("a benchmark would need more than {} comparisons of outputs",
                                     most_demands));
      }
    }
  }
  if (shortfalls.empty()) {
    throw InputError("a benchmark needs a source with an output that can vary");
  }
  const Elements results{greatest_of(builder, shortfalls), guard};
  const Network joined = network_of(std::move(builder).finish(results), decoder.inputs(),
                                    {{"wrong", Type::bit()}, {"guard", Type::bit()}});
  Miter miter{to_layers(joined), margin};
  require_float32_weights(miter.network.rows);
  return miter;
}

}  // namespace relucc
