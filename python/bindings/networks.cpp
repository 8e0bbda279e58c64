// Networks: compiling, files, evaluation, and the weights for other frameworks.

#include "relucc/core/lists.hpp"
#include "relucc/core/registers.hpp"
#include "relucc/export/forms/activation.hpp"
#include "relucc/export/forms/encoding.hpp"
#include "relucc/export/forms/perceptron.hpp"
#include "relucc/export/nir.hpp"
#include "relucc/export/onnx.hpp"
#include "relucc/network/file.hpp"
#include "relucc/network/layered.hpp"
#include "relucc/network/stats.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/runtime/evaluator.hpp"
#include "support.hpp"

namespace relucc::python {
namespace {

// Reads the array where it lies, whatever its type and strides.
void run_evaluator(const Evaluator& evaluator, nb::handle inputs, char kind, nb::handle outputs,
                   const nb::kwargs& given) {
  const RunOptions options = run_options(Keywords(given));
  const Buffer from(inputs, PyBUF_STRIDES);
  const Buffer to(outputs, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  const Batch batch = last_two_axes(from.view(), kind);
  released([&] {
    if (to.view().itemsize == 1) {
      evaluator.run(batch, to.as<std::uint8_t>(), options);
    } else {
      evaluator.run(batch, to.as<double>(), options);
    }
  });
}

void run_packed(const Evaluator& evaluator, nb::handle inputs, nb::handle outputs,
                const nb::kwargs& given) {
  const RunOptions options = run_options(Keywords(given));
  const Buffer from(inputs);
  const Buffer to(outputs, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  released([&] { evaluator.run_packed(from.as<std::uint8_t>(), to.as<std::uint8_t>(), options); });
}

nb::dict network_stats(const Network& network) {
  const Stats stats = released([&] { return gather_stats(network); });
  nb::list formats;
  for (const NumberFormat format : stats.exact_in) {
    formats.append(to_string(format));
  }
  nb::dict result;
  result["inputs"] = stats.counts.inputs;
  result["outputs"] = stats.counts.outputs;
  result["neurons"] = stats.counts.neurons;
  result["depth"] = stats.counts.depth;
  result["width"] = stats.counts.width;
  result["nonzeros"] = stats.counts.nonzeros;
  result["exact_in"] = nb::tuple(formats);
  result["certified"] = network.certified;
  result["layout"] = stats.counts.is_mlp ? "mlp" : "dag";
  result["q"] = stats.q;
  result["weights_in_r_q_plus_1"] = stats.weights_in_r_q_plus_1;
  result["state"] = column_count(registers_of(network.inputs));
  return result;
}

nb::tuple layered_arrays(const Network& network) {
  const Layered layered = released([&] { return sort_into_layers(network, Placement::earliest); });
  const Rows& rows = layered.rows;
  return nb::make_tuple(layered.inputs, to_bytes(rows.start), to_bytes(rows.source),
                        to_bytes(rows.weight), to_bytes(rows.bias), to_bytes(layered.starts));
}

DenseForm dense_form(const Keywords& keywords) {
  DenseForm form;
  keywords.choose("activation", form.activation, {"relu", "gelu", "silu"});
  keywords.read("conv", form.kernel);
  keywords.choose("padding", form.padding, {"zeros", "circular", "valid"});
  keywords.read("one_hot", form.one_hot);
  keywords.read("logits", form.logits);
  return form;
}

// The perceptron, and the formats in which it is exact with the form's activation.
std::pair<Network, std::vector<std::string_view>> network_in_form(const Network& network,
                                                                  std::string_view dtype,
                                                                  const nb::kwargs& given) {
  const DenseForm form = dense_form(Keywords(given));
  return released([&] {
    Network perceptron = perceptron_for(network, form, parse_number_format(dtype));
    auto formats = list_of(exact_formats_with(perceptron, form.activation),
                           [](NumberFormat format) { return to_string(format); });
    if (form.one_hot) {
      perceptron = with_one_hot_inputs(perceptron);
    }
    return std::pair(std::move(perceptron), std::move(formats));
  });
}

void bind_network_class(nb::module_& module) {
  nb::class_<Network>(module, "Network")
      .def("inputs", [](const Network& network) { return list_ports(network.inputs); })
      .def("outputs", [](const Network& network) { return list_ports(network.outputs); })
      .def("certified", [](const Network& network) { return network.certified; })
      .def("has_key", [](const Network& network) { return !network.record.empty(); })
      .def("restores", [](const Network& network) { return network.restores; })
      .def("signature", [](const Network& network) { return to_bytes(network.signature); })
      .def("stats", network_stats)
      .def("arrays", layered_arrays)
      .def("serialize",
           [](const Network& network) {
             return to_bytes(released([&] { return serialize_network(network); }));
           })
      // Not "save": nnsight puts that name on every object, and nanobind would then abort.
      .def("write",
           [](const Network& network, const std::filesystem::path& path) {
             released([&] { save_network(network, path); });
           })
      .def("onnx",
           [](const Network& network, const nb::kwargs& given) {
             OnnxOptions options{.form = dense_form(Keywords(given))};
             Keywords(given).read("dense", options.dense);
             return to_bytes(released([&] { return serialize_onnx(network, options); }));
           })
      .def("in_form", network_in_form)
      .def("nir",
           [](const Network& network) {
             return to_bytes(released([&] { return serialize_nir(network); }));
           })
      .def("layered",
           [](const Network& network, const nb::kwargs& given) {
             std::optional<NumberFormat> format;
             Keywords(given).read("dtype", format);
             return released([&] { return to_layers(network, format); });
           })
      .def("evaluator",
           [](const Network& network) { return released([&] { return Evaluator(network); }); });
}

}  // namespace

void bind_networks(nb::module_& module) {
  bind_network_class(module);
  nb::class_<Evaluator>(module, "Evaluator")
      .def("input_columns", &Evaluator::input_columns)
      .def("output_columns", &Evaluator::output_columns)
      .def("gives_bits",
           [](const Evaluator& evaluator, const nb::kwargs& given) {
             return evaluator.gives_bits(run_options(Keywords(given)).inputs);
           })
      .def("run", run_evaluator)
      .def("run_packed", run_packed);

  module.def("compile", [](const Circuit& circuit, const nb::kwargs& given) {
    const CompileOptions options = compile_options(Keywords(given));
    Network network = released([&] { return compile(circuit, options); });
    Keywords(given).read("signature", network.signature);
    return network;
  });
  module.def("parse_network", [](nb::handle bytes) {
    const Buffer buffer(bytes);
    return released([&] { return parse_network(buffer.text()); });
  });
}

}  // namespace relucc::python
