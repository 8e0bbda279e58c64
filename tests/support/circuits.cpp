#include "support/circuits.hpp"

#include <fmt/format.h>

#include <random>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/core/assignments.hpp"

namespace relucc::testing {
namespace {

void append_edgy_value(const Type& type, std::mt19937_64& random, std::vector<double>& values) {
  const std::uint64_t style = random() % 8;
  if (type.is_bits()) {
    // All zeros, all ones, sparse, dense, short or uniform.
    const std::size_t length = style == 4 ? 1 + random() % type.columns() : type.columns();
    const std::uint64_t ones_in_16 = std::array<std::uint64_t, 8>{0, 16, 1, 15, 8, 8, 8, 8}[style];
    for (std::size_t bit = 0; bit < type.columns(); ++bit) {
      values.push_back(bit < length && random() % 16 < ones_in_16 ? 1 : 0);
    }
    return;
  }
  const Range& range = type.range();
  const auto count = static_cast<std::uint64_t>(type.value_count());
  const double nudge = (static_cast<double>(random() % 3) - 1) * range.step();
  const double sign = random() % 2 == 0 ? 1 : -1;
  const auto scale = static_cast<int>(random() % static_cast<std::uint64_t>(std::bit_width(count)));
  double value = value_at_rank(type, random() % count)[0];
  if (style == 0) {
    value = (sign > 0 ? range.high : range.low) + nudge;
  } else if (style == 1) {
    value = sign * std::ldexp(range.step(), scale) + nudge;
  } else if (style < 5) {
    value = std::trunc(std::ldexp(value / range.step(), -scale)) * range.step();
  }
  values.push_back(std::clamp(value, range.low, range.high) + 0.0);
}

double row_sum(const Rows& rows, std::size_t row, const std::vector<double>& values) {
  double total = rows.bias[row];
  for (std::size_t entry = rows.start[row]; entry < rows.start[row + 1]; ++entry) {
    total += rows.weight[entry] * values[rows.source[entry]];
  }
  return total;
}

// What is false in the record on one sample, or nothing. `wires` may be empty.
std::string record_fault(const Network& network, std::span<const double> inputs,
                         std::span<const double> sums,
                         const std::vector<std::vector<double>>& wires) {
  const Record& record = network.record;
  std::vector<double> values(inputs.begin(), inputs.end());
  for (std::size_t step = inputs.size(); step < record.steps.size(); ++step) {
    const double total = row_sum(record.steps.form, step, values);
    if (!record.steps.range[step].contains(total)) {
      return fmt::format("step {} of gate {} is {}, outside its range", step,
                         record.steps.gate[step], total);
    }
    values.push_back(record.steps.kind[step] == StepKind::relu ? std::max(total, 0.0) : total);
  }
  const auto read = [&](const Reading& r) {
    return r.step == no_step ? r.offset : r.scale * values[r.step] + r.offset;
  };
  const std::size_t neurons = record.neurons.size();
  for (std::size_t row = 0; row < sums.size(); ++row) {
    if (row < neurons ? read(record.neurons[row]) != std::max(sums[row], 0.0)
                      : read(record.outputs[row - neurons]) != sums[row]) {
      return fmt::format("row {} differs from its reading", row);
    }
  }
  for (const WireRecord& wire : record.wires) {
    if (!wires.empty() && read(wire.value) != wires[wire.gate][wire.column]) {
      return fmt::format("the record of wire {}, column {}, is false", wire.gate, wire.column);
    }
  }
  return "";
}

}  // namespace

Samples test_inputs(std::span<const Port> ports, std::size_t most) {
  if (const double total = sample_count(ports); total <= static_cast<double>(most)) {
    return {static_cast<std::size_t>(total),
            samples_from(ports, 0, static_cast<std::size_t>(total))};
  }
  Samples samples{most, {}};
  std::mt19937_64 random(ports.size());
  for (std::size_t sample = 0; sample < most; ++sample) {
    for (const Port& port : ports) {
      append_edgy_value(port.type, random, samples.values);
    }
  }
  return samples;
}

std::vector<std::vector<double>> test_rows(std::span<const Port> ports, std::size_t most) {
  const Samples samples = test_inputs(ports, most);
  const std::size_t width = column_count(ports);
  return list_of(samples.count, [&](std::size_t k) {
    return std::vector(samples.values.data() + k * width, samples.values.data() + (k + 1) * width);
  });
}

std::vector<double> row_sums(const Network& network, std::span<const double> inputs) {
  std::vector<double> values(inputs.begin(), inputs.end());
  std::vector<double> sums(network.rows.size());
  values.resize(inputs.size() + sums.size());
  for (std::size_t row = 0; row < sums.size(); ++row) {
    sums[row] = row_sum(network.rows, row, values);
    values[inputs.size() + row] = std::max(sums[row], 0.0);
  }
  return sums;
}

std::vector<double> plain_outputs(const Network& network, std::span<const double> inputs) {
  const std::vector<double> sums = row_sums(network, inputs);
  return {sums.end() - static_cast<std::ptrdiff_t>(network.output_columns()), sums.end()};
}

::testing::AssertionResult computes(const Network& network, const Circuit& circuit,
                                    std::size_t most) {
  if (network.inputs != circuit.inputs() || network.outputs != circuit.outputs()) {
    return ::testing::AssertionFailure() << "the ports differ";
  }
  constexpr std::size_t wire_checks = 16;  // interpreting every wire is the slow part
  const Samples samples = test_inputs(circuit.inputs(), most);
  const std::vector<double> expected = interpret(circuit, samples.values, samples.count);
  const std::size_t in = network.input_columns();
  const std::size_t out = network.output_columns();
  const bool has_source = !network.record.source.empty();
  const Circuit source = has_source ? unpack_circuit(network.record.source) : Circuit();
  for (std::size_t sample = 0; sample < samples.count; ++sample) {
    const auto inputs = std::span(samples.values).subspan(sample * in, in);
    const auto wanted = std::span(expected).subspan(sample * out, out);
    const std::vector<double> sums = row_sums(network, inputs);
    std::string fault;
    for (std::size_t row = 0; row < network.claims.size() && fault.empty(); ++row) {
      if (!network.claims[row].contains(sums[row])) {
        fault = fmt::format("row {} is {}, outside its claim", row, sums[row]);
      }
    }
    if (!std::ranges::equal(std::span(sums).last(out), wanted)) {
      fault = fmt::format("got {}, not {}",
                          format_assignments(network.outputs, std::span(sums).last(out)),
                          format_assignments(network.outputs, wanted));
    } else if (fault.empty() && !network.record.empty()) {
      const bool checks_wires = has_source && sample % (1 + samples.count / wire_checks) == 0;
      fault = record_fault(
          network, inputs, sums,
          checks_wires ? interpret_wires(source, inputs) : std::vector<std::vector<double>>());
    }
    if (!fault.empty()) {
      return ::testing::AssertionFailure()
             << fault << ", at " << format_assignments(network.inputs, inputs);
    }
  }
  return ::testing::AssertionSuccess();
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string compile_error(const Circuit& circuit, const CompileOptions& options) {
  return error_of([&] { (void)compile(circuit, options); });
}

}  // namespace relucc::testing
