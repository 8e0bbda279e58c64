#include "relucc/verify/imported/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/core/assignments.hpp"
#include "relucc/core/lists.hpp"

namespace relucc::imported {
namespace {

using verification::Dyadic;

/// The rows that give the model its inputs from a port's variables.
void add_columns(Model& model, const Port& port, Encoding encoding, std::size_t first,
                 std::size_t end) {
  std::vector<Term> places;
  for (auto variable = static_cast<std::uint32_t>(first); variable < end; ++variable) {
    if (encoding == Encoding::numbers) {
      places.push_back({variable, place_value(port, variable - first)});
    } else {
      const bool is_sign = encoding == Encoding::signs;
      model.append(std::array{Term{variable, is_sign ? 2.0 : 1.0}}, is_sign ? -1 : 0, false);
    }
  }
  if (encoding == Encoding::numbers) {
    model.append(places, port.type.range().low, false);
  }
}

/// Rounding must not make an output look like the round number that it misses.
std::string shown_output(const Dyadic& output) {
  constexpr std::size_t short_text = 12;
  const double near = output.approximate();
  std::string text = fmt::format("{}", near);
  if (const int rest = output.compare(near); rest != 0 && text.size() < short_text) {
    text += rest > 0 ? " and a little more" : " less a little";
  }
  return text;
}

/// What the model gives for a field whose value should have that rank, and does not.
std::string wrong_answer(const Field& field, Readout readout, std::uint64_t rank,
                         std::span<const Dyadic> outputs, const auto& value_text) {
  const Dyadic& first = outputs[field.output];
  if (readout == Readout::sign) {
    return fmt::format("{} (a logit of {:.6g})", 1 - rank, first.approximate());
  }
  if (readout != Readout::argmax) {
    return shown_output(first);
  }
  std::uint32_t best = 0;
  for (std::uint32_t other = 1; other < field.type.value_count(); ++other) {
    if (exact_value({field.output + other, field.output + best}, outputs).sign() > 0) {
      best = other;
    }
  }
  return fmt::format("{} (a logit of {}, against {})", value_text(value_at_rank(field.type, best)),
                     shown_output(outputs[field.output + best]),
                     shown_output(outputs[field.output + rank]));
}

}  // namespace

Problem::Problem(const Model& given, const Circuit& source, Interface interface)
    : source_(source),
      interface_(std::move(interface)),
      fields_(interface_.fields()),
      columns_(given.inputs) {
  interface_.check(given);
  const std::vector<Port>& ports = interface_.inputs;
  for (std::size_t port = 0; port < ports.size(); ++port) {
    const Type& type = ports[port].type;
    starts_.push_back(starts_.back() + (is_one_hot(port)
                                            ? static_cast<std::size_t>(type.value_count())
                                            : rank_width(type)));
  }
  model_ = {.inputs = starts_.back(), .format = given.format};
  for (std::size_t port = 0; port < ports.size(); ++port) {
    add_columns(model_, ports[port], interface_.encodings[port], starts_[port], starts_[port + 1]);
  }
  const auto moved = [&](std::uint32_t value) {
    return static_cast<std::uint32_t>(value + model_.inputs);
  };
  const Rows& rows = given.rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<Term> terms;
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      if (rows.weight[at] != 0) {
        terms.push_back({moved(rows.source[at]), rows.weight[at]});
      }
    }
    model_.append(terms, rows.bias[row], given.rectified[row]);
  }
  model_.outputs = list_of(given.outputs, moved);
}

void Problem::encode(std::span<const double> columns, Point& point) const {
  point.assign(variables(), 0);
  for (std::size_t port = 0; port < interface_.inputs.size(); ++port) {
    const Type& type = interface_.inputs[port].type;
    const auto value = columns.first(type.columns());
    const auto bits = std::span(point).subspan(starts_[port], starts_[port + 1] - starts_[port]);
    if (is_one_hot(port)) {
      bits[value_rank(type, value)] = 1;
    } else if (type.is_bits()) {
      std::ranges::transform(value, bits.begin(), [](double bit) { return bit != 0; });
    } else {
      const std::uint64_t rank = value_rank(type, value);
      for (std::size_t bit = 0; bit < bits.size(); ++bit) {
        bits[bit] = rank >> bit & 1U;
      }
    }
    columns = columns.subspan(value.size());
  }
}

std::vector<double> Problem::decode(const Point& point) const {
  std::vector<double> columns;
  for (std::size_t port = 0; port < interface_.inputs.size(); ++port) {
    const Type& type = interface_.inputs[port].type;
    const auto bits = std::span(point).subspan(starts_[port], starts_[port + 1] - starts_[port]);
    std::vector<double> value(bits.begin(), bits.end());
    if (is_one_hot(port)) {
      value =
          value_at_rank(type, static_cast<std::size_t>(std::ranges::find(bits, 1) - bits.begin()));
    } else if (!type.is_bits()) {
      value = value_at_rank(type, value_rank(Type::bit(), value));
    }
    columns.insert(columns.end(), value.begin(), value.end());
  }
  return columns;
}

std::vector<Dyadic> Problem::exact_outputs(const Point& point) const {
  std::vector<Dyadic> values = list_of(point, [](double bit) { return Dyadic(bit); });
  const Rows& rows = model_.rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Dyadic sum(rows.bias[row]);
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      sum.add(rows.weight[at], values[rows.source[at]]);
    }
    values.push_back(model_.rectified[row] && sum.sign() < 0 ? Dyadic() : std::move(sum));
  }
  return list_of(model_.outputs, [&](std::uint32_t output) { return values[output]; });
}

Counterexample Problem::describe_failure(const Point& point, bool with_signs) const {
  constexpr std::size_t shown = 8;
  const auto text_of = [&](const Port& port, std::span<const double> columns) {
    return with_signs ? format_port_value(port, columns) : format_value(port.type, columns);
  };
  const std::vector<Dyadic> outputs = exact_outputs(point);
  Counterexample example{.inputs = decode(point),
                         .network_outputs = list_of(outputs, &Dyadic::approximate),
                         .description = "input:"};
  example.source_outputs = interpret(source_, example.inputs);
  std::span<const double> inputs = example.inputs;
  for (const Port& port : interface_.inputs) {
    example.description +=
        fmt::format(" {}={}", port.name, text_of(port, inputs.first(port.type.columns())));
    inputs = inputs.subspan(port.type.columns());
  }
  std::size_t wrong = 0;
  std::vector<Demand> demands;
  for (const Field& field : fields_) {
    const auto wanted =
        std::span(example.source_outputs).subspan(field.column, field.type.columns());
    const std::uint64_t rank = value_rank(field.type, wanted);
    interface_.list_demands(field, rank, demands);
    const auto is_met = [&](const Demand& each) {
      return meets(each, exact_value(each, outputs).sign());
    };
    if (std::ranges::all_of(demands, is_met) || ++wrong > shown) {
      continue;
    }
    const Port& port = interface_.outputs[field.port];
    const bool is_whole = port.type == field.type;
    const auto value_text = [&](std::span<const double> columns) {
      return is_whole ? text_of(port, columns) : format_value(field.type, columns);
    };
    const std::size_t bit =
        field.column - column_count(std::span(interface_.outputs).first(field.port));
    example.description += fmt::format(
        "\noutput {}{}: the model gives {}, the source {}", in_quotes(port.name),
        is_whole ? "" : fmt::format(", bit {}", bit),
        wrong_answer(field, interface_.readout, rank, outputs, value_text), value_text(wanted));
  }
  if (wrong == 0) {
    throw InternalError("a model's failure did not recur in exact arithmetic");
  }
  if (wrong > shown) {
    example.description += fmt::format("\nand {} more outputs", wrong - shown);
  }
  return example;
}

Dyadic exact_value(const Demand& demand, std::span<const Dyadic> outputs) {
  Dyadic value(demand.constant);
  if (demand.plus != Demand::none) {
    value.add(1, outputs[demand.plus]);
  }
  if (demand.minus != Demand::none) {
    value.add(-1, outputs[demand.minus]);
  }
  return value;
}

}  // namespace relucc::imported
