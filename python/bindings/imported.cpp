// Models that were made elsewhere: building, reading, testing and proving them.

#include <nanobind/stl/tuple.h>

#include "relucc/core/lists.hpp"
#include "relucc/export/vnnlib/miter.hpp"
#include "relucc/io/files.hpp"
#include "relucc/network/file.hpp"
#include "relucc/network/imported/onnx.hpp"
#include "relucc/verify/imported/judge.hpp"
#include "support.hpp"

namespace relucc::python {
namespace {

using imported::Interface;
using imported::Model;
using imported::ModelBuilder;
using Elements = std::vector<imported::Element>;

template <imported::Element (ModelBuilder::*Combine)(imported::Element, imported::Element)>
Elements combine_pairs(ModelBuilder& builder, const Elements& a, const Elements& b) {
  return list_of(a.size(), [&](std::size_t at) { return (builder.*Combine)(a[at], b.at(at)); });
}

void bind_model_builder(nb::module_& module) {
  nb::class_<ModelBuilder>(module, "ModelBuilder")
      .def(nb::init<std::size_t>())
      .def("inputs", &ModelBuilder::inputs)
      .def("constants",
           [](ModelBuilder& builder, const std::vector<double>& values) {
             return list_of(values, [&](double value) { return builder.constant(value); });
           })
      .def("values",
           [](const ModelBuilder& builder, const Elements& elements) {
             return list_of(elements, [&](auto element) { return builder.value_of(element); });
           })
      .def("compute_in",
           [](ModelBuilder& builder, std::string_view format) {
             builder.compute_in(parse_number_format(format));
           })
      .def("add", combine_pairs<&ModelBuilder::add>)
      .def("subtract", combine_pairs<&ModelBuilder::subtract>)
      .def("multiply", combine_pairs<&ModelBuilder::multiply>)
      .def("divide", combine_pairs<&ModelBuilder::divide>)
      .def("maximum", combine_pairs<&ModelBuilder::maximum>)
      .def("rounded",
           [](ModelBuilder& builder, const Elements& elements) {
             return list_of(elements, [&](auto element) { return builder.rounded(element); });
           })
      .def("product", [](ModelBuilder& builder, const Elements& left, const Elements& right,
                         std::size_t inner) { return builder.product(left, right, inner); })
      .def("finish", [](ModelBuilder& builder, const Elements& outputs) {
        return std::exchange(builder, ModelBuilder(0)).finish(outputs);
      });
}

nb::dict describe_judgement(const imported::Judgement& judgement) {
  nb::dict result;
  result["proved"] = judgement.verdict == Verdict::proved;
  result["explanation"] = judgement.explanation;
  result["exhaustive"] = judgement.exhaustive;
  result["inputs_tried"] = judgement.inputs_tried;
  result["report"] = report_of(judgement);
  result["failures"] = list_of(judgement.failures, [](const Counterexample& each) {
    return std::tuple(each.inputs, each.network_outputs, each.source_outputs, each.description);
  });
  if (const auto& share = judgement.share) {
    result["share"] = std::tuple(share->wrong, share->inputs, share->is_exact);
  }
  if (const auto& rounding = judgement.rounding) {
    result["rounding"] =
        std::tuple(to_string(rounding->format), rounding->survives, rounding->margin);
  }
  return result;
}

nb::dict test_imported(const Model& model, const Circuit& source, const Interface& interface,
                       const nb::kwargs& given) {
  const Keywords keywords(given);
  VerifyOptions options;
  keywords.read("seed", options.seed);
  keywords.read("samples", options.samples);
  keywords.read("exhaustive", options.exhaustive);
  return describe_judgement(
      released([&] { return test_model(model, source, interface, options); }));
}

nb::dict prove_imported(const Model& model, const Circuit& source, const Interface& interface,
                        const nb::kwargs& given) {
  const Keywords keywords(given);
  ProveOptions proof;
  imported::JudgeOptions options;
  keywords.read("budget", proof.budget);
  keywords.read("test_first", proof.test_first);
  keywords.read("most_tried", options.most_tried);
  return describe_judgement(
      released([&] { return prove_model(model, source, interface, proof, options); }));
}

nb::tuple write_model_question(const Model& model, const Circuit& source,
                               const Interface& interface, const std::filesystem::path& folder,
                               const nb::kwargs& given) {
  const Keywords keywords(given);
  const ModelQuestion question{keywords.require<std::string>("name"), model, source, interface};
  BenchmarkOptions options;
  options.optimize = compile_options(keywords).optimize;
  keywords.read("timeout", options.timeout);
  keywords.read("budget", options.budget);
  const Answer answer = released([&] { return write_model_benchmark(question, folder, options); });
  const std::optional<bool> satisfiable =
      answer.satisfiable == Satisfiable::unknown
          ? std::nullopt
          : std::optional(answer.satisfiable == Satisfiable::yes);
  return nb::make_tuple(answer.name, satisfiable, answer.relus, answer.witness);
}

/// A network file gives no model.
std::pair<Network, std::optional<Model>> load_any(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  if (!imported::is_onnx(bytes, path)) {
    return {parse_network(bytes, path.native()), std::nullopt};
  }
  const imported::OnnxModel file = imported::parse_onnx(bytes, path);
  return {network_of(file), file.model};
}

}  // namespace

void bind_imported(nb::module_& module) {
  bind_model_builder(module);
  nb::class_<Interface>(module, "Interface")
      .def("input_widths", &Interface::input_widths)
      .def("check", &Interface::check);
  nb::class_<Model>(module, "Model")
      .def("network", [](const Model& model) { return network_of(model); })
      .def("network_for",
           [](const Model& model, const Interface& ports) { return network_of(model, ports); })
      .def("computing_in",
           [](Model model, std::string_view format) {
             model.format = imported::parse_float_format(format);
             return model;
           })
      .def("test", test_imported)
      .def("prove", prove_imported)
      .def("write_benchmark", write_model_question);
  module.def("model_of", imported::checked_model);
  module.def("make_interface", [](const Circuit& source, const std::vector<std::string>& encodings,
                                  std::string_view readout) {
    return imported::make_interface(source.inputs(), source.outputs(), encodings,
                                    imported::parse_readout(readout));
  });
  module.def("load_any", [](const std::filesystem::path& path) {
    return released([&] { return load_any(path); });
  });
}

}  // namespace relucc::python
