// Testing, proving and lifting.

#include "relucc/verify/verify.hpp"
#include "support.hpp"

namespace relucc::python {
namespace {

nb::object describe_counterexample(const std::optional<Counterexample>& found) {
  if (!found) {
    return nb::none();
  }
  return nb::make_tuple(found->inputs, found->network_outputs, found->source_outputs,
                        found->description);
}

nb::tuple describe_test(const VerifyResult& result) {
  return nb::make_tuple(result.exhaustive, result.inputs_tried, result.beyond_float64,
                        describe_counterexample(result.counterexample));
}

nb::tuple test_network(const Network& network, const Circuit& source, const nb::kwargs& given) {
  const Keywords keywords(given);
  VerifyOptions options;
  keywords.read("seed", options.seed);
  keywords.read("samples", options.samples);
  keywords.read("exhaustive", options.exhaustive);
  return describe_test(released([&] { return verify(network, source, options); }));
}

nb::tuple prove_network(const Network& network, const Circuit& source, const nb::kwargs& given) {
  ProveOptions options;
  Keywords(given).read("budget", options.budget);
  const ProveResult result = released([&] { return prove(network, source, options); });
  return nb::make_tuple(result.verdict == Verdict::proved, result.explanation,
                        describe_counterexample(result.counterexample));
}

nb::object lift_network(const Network& network, const nb::kwargs& given) {
  const Keywords keywords(given);
  LiftOptions options;
  keywords.read("budget", options.budget);
  keywords.read("ascii", options.ascii);
  const std::optional<std::string> bytes = released([&] { return lift(network, options); });
  return bytes ? nb::object(to_bytes(*bytes)) : nb::none();
}

}  // namespace

void bind_checks(nb::module_& module) {
  module.def("test", test_network);
  module.def("test_range", [](const Network& network, const Circuit& source, std::uint64_t first,
                              std::uint64_t count) {
    return describe_test(released([&] { return verify_range(network, source, first, count); }));
  });
  module.def("count_inputs", [](const Network& network) { return count_inputs(network.inputs); });
  module.def("prove", prove_network);
  module.def("lift", lift_network);
}

}  // namespace relucc::python
