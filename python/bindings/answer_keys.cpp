// Networks with an answer key: trace, key, view, patch, scramble, and benchmarks for verifiers.

#include "relucc/circuit/copy.hpp"
#include "relucc/explain/key.hpp"
#include "relucc/explain/mirror.hpp"
#include "relucc/explain/trace.hpp"
#include "relucc/explain/view.hpp"
#include "relucc/export/benchmark.hpp"
#include "relucc/export/forms/encoding.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/patch.hpp"
#include "relucc/passes/scramble.hpp"
#include "relucc/runtime/lanes/neurons.hpp"
#include "support.hpp"

namespace relucc::python {
namespace {

nb::tuple trace_network(const Network& network, const std::vector<double>& inputs, bool unnamed,
                        bool with_signs) {
  const Trace result = released([&] { return trace(network, inputs, unnamed); });
  const auto list_wires = [](std::span<const TracedWire> wires) {
    nb::list list;
    for (const TracedWire& wire : wires) {
      list.append(nb::make_tuple(wire.name, to_string(wire.type), wire.columns));
    }
    return list;
  };
  return nb::make_tuple(list_wires(result.wires), list_wires(result.outputs),
                        with_signs ? to_signed_table(result, network) : to_table(result));
}

// Fills `outputs` with a row of neurons for each of the `samples` rows of `inputs`.
void record_activations(const Network& network, nb::handle inputs, nb::handle outputs,
                        std::size_t samples) {
  const Buffer from(inputs);
  const Buffer to(outputs, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  const std::size_t columns = network.input_columns();
  const std::size_t neurons = network.neuron_count();
  if (from.as<double>().size() != samples * columns ||
      to.as<double>().size() != samples * neurons) {
    throw InternalError("the arrays do not fit the network");
  }
  released([&] {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      report_progress("running", sample, samples);
      const std::vector<double> values =
          activations(network, from.as<const double>().subspan(sample * columns, columns));
      std::ranges::copy(std::span(values).subspan(columns, neurons),
                        to.as<double>().subspan(sample * neurons).begin());
    }
  });
}

// The least value, the greatest and the spacing of each input column and neuron.
nb::bytes list_value_ranges(const Network& network) {
  std::vector<double> numbers;
  for (const Range& range : value_ranges(network)) {
    numbers.insert(numbers.end(), {range.low, range.high, range.step()});
  }
  return to_bytes(numbers);
}

// The network's circuit with those gates for outputs, and with any state among its inputs.
Circuit tapped_circuit(const Network& network, const std::vector<std::size_t>& gates) {
  const Mirror mirror(network);
  const Circuit& circuit = mirror.circuit();
  CircuitBuilder builder;
  std::vector<Wire> moved;
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    const Wire wire = wire_at(gate);
    moved.push_back(circuit.kind(wire) == GateKind::input
                        ? builder.input(input_port(circuit, wire).name, circuit.type(wire))
                        : copy_gate(builder, circuit, wire, moved));
  }
  for (const std::size_t gate : gates) {
    builder.output(std::to_string(gate), moved.at(gate));
  }
  return std::move(builder).finish();
}

nb::tuple rows_as_arrays(const Rows& rows) {
  return nb::make_tuple(to_bytes(rows.start), to_bytes(rows.source), to_bytes(rows.weight),
                        to_bytes(rows.bias));
}

Network scramble_network(const Network& network, const nb::kwargs& given) {
  const Keywords keywords(given);
  ScrambleOptions options;
  keywords.read("seed", options.seed);
  keywords.read("dtype", options.format);
  keywords.read("rescale", options.rescale);
  keywords.read("split", options.split);
  keywords.read("decoys", options.decoys);
  keywords.read("off_kink", options.off_kink);
  return released([&] { return scramble(network, options); });
}

nb::list list_questions(const nb::kwargs& given) {
  const Keywords keywords(given);
  const Family family = parse_family(keywords.require<std::string>("name"));
  FamilyOptions options;
  keywords.read("size", options.size);
  keywords.read("count", options.count);
  keywords.read("seed", options.seed);
  nb::list list;
  for (Question& question : released([&] { return make_questions(family, options); })) {
    list.append(nb::make_tuple(question.name, std::move(question.circuit), question.witness));
  }
  return list;
}

nb::list write_questions(const nb::list& entries, const std::filesystem::path& folder,
                         const nb::kwargs& given) {
  const Keywords keywords(given);
  BenchmarkOptions options;
  keywords.choose("optimize", options.optimize, {"size", "depth", "none"});
  keywords.read("timeout", options.timeout);
  keywords.read("budget", options.budget);
  std::vector<Question> questions;
  for (const nb::handle entry : entries) {
    questions.push_back({nb::cast<std::string>(entry[0]), nb::cast<Circuit>(entry[1]),
                         nb::cast<std::optional<std::vector<double>>>(entry[2])});
  }
  nb::list list;
  for (const Answer& answer :
       released([&] { return write_benchmark(questions, folder, options); })) {
    const std::optional<bool> satisfiable =
        answer.satisfiable == Satisfiable::unknown
            ? std::nullopt
            : std::optional(answer.satisfiable == Satisfiable::yes);
    list.append(nb::make_tuple(answer.name, satisfiable, answer.relus, answer.witness));
  }
  return list;
}

}  // namespace

void bind_answer_keys(nb::module_& module) {
  using Assignments = std::vector<std::string>;
  module.def("trace", trace_network);
  module.def("activations", record_activations);
  module.def("neuron_evaluator", [](const Network& network) {
    return released([&] { return neuron_evaluator(network); });
  });
  module.def("answer_key", [](const Network& network) {
    return to_bytes(released([&] { return answer_key(network); }));
  });
  module.def("value_ranges", list_value_ranges);
  module.def("tapped_circuit", [](const Network& network, const std::vector<std::size_t>& gates) {
    return released([&] { return tapped_circuit(network, gates); });
  });
  module.def("one_hot_rows",
             [](const Network& network) { return rows_as_arrays(one_hot_rows(network.inputs)); });
  module.def("logit_rows",
             [](const Network& network) { return rows_as_arrays(logit_rows(network.outputs)); });
  module.def("to_html", [](const Network& network, std::string_view title) {
    return to_bytes(released([&] { return to_html(network, title); }));
  });
  module.def("to_dot", [](const Network& network) {
    return to_bytes(released([&] { return to_dot(network); }));
  });
  module.def("patch_network", [](const Network& network, const Assignments& assignments) {
    return released([&] { return patch_network(network, assignments); });
  });
  module.def("patch_circuit", [](const Circuit& circuit, const Assignments& assignments) {
    return released([&] { return patch_circuit(circuit, assignments); });
  });
  module.def("scramble", scramble_network);
  module.def("make_questions", list_questions);
  module.def("differ", [](const Circuit& first, const Circuit& second) {
    return released([&] { return differ(first, second); });
  });
  module.def("write_benchmark", write_questions);
}

}  // namespace relucc::python
