#include "relucc/verify/verify.hpp"

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/source.hpp"

namespace relucc::cli {
namespace {

Status report_test(const Network& network, const Circuit& source, const Arguments& arguments) {
  VerifyOptions options{.seed = arguments.count("--seed"),
                        .exhaustive = arguments.has("--exhaustive")};
  if (arguments.has("--samples")) {
    options.samples = arguments.count("--samples", 1, 1);
  }
  const VerifyResult result = verify(network, source, options);
  if (result.beyond_float64) {
    note(
        "note: some sums do not fit float64, so they were evaluated exactly; an engine that "
        "computes in float64 may give other values");
  }
  if (result.counterexample) {
    print(fmt::format(
        "different: counterexample at input {} of the {}\n{}\n", result.inputs_tried,
        result.exhaustive ? "exhaustive test" : fmt::format("random test (seed {})", options.seed),
        result.counterexample->description));
    return Status::differs;
  }
  print(result.exhaustive
            ? fmt::format("equal on all {} inputs (exhaustive test)\n", result.inputs_tried)
            : fmt::format("equal on {} random inputs (seed {}); --prove covers all of them\n",
                          result.inputs_tried, options.seed));
  return Status::done;
}

Status report_proof(const Network& network, const Circuit& source, const Arguments& arguments) {
  const ProveResult result =
      prove(network, source, {.budget = arguments.number("--budget", ProveOptions().budget)});
  switch (result.verdict) {
    case Verdict::proved:
      print(fmt::format("proved: the network equals the source on every valid input{}\n({})\n",
                        network.certified ? ", and its certificate holds" : "",
                        result.explanation));
      return Status::done;
    case Verdict::refuted:
      print(fmt::format("refuted: counterexample {}\n{}\n", result.explanation,
                        result.counterexample->description));
      return Status::differs;
    default:
      print(fmt::format("undecided: {}\n", result.explanation));
      return Status::undecided;
  }
}

Status run_verify(const Arguments& arguments) {
  const bool proving = arguments.has("--prove");
  for (const std::string_view option : {"--samples", "--seed", "--exhaustive"}) {
    if (proving && arguments.has(option)) {
      throw InputError(fmt::format("{} is for a test, and does not go with --prove", option));
    }
  }
  if (!proving && arguments.has("--budget")) {
    throw InputError("--budget limits a proof; add --prove");
  }
  if (arguments.has("--exhaustive") && arguments.has("--samples")) {
    throw InputError("--exhaustive tries every input, and does not go with --samples");
  }
  expect_jobs({Job::read, proving ? Job::prove : Job::test});
  const Network network = read_network(arguments);
  const Circuit source = read_source(arguments);
  return (proving ? report_proof : report_test)(network, source, arguments);
}

}  // namespace

Command verify_command() {
  std::vector<Option> options = source_options();
  options.insert(options.begin(), network_option());
  options.insert(
      options.end(),
      {{"--prove", "Prove equality on all inputs, and the certificate, instead of testing",
        Takes::nothing},
       {"--budget", "Time limit for --prove, after which it is undecided (default 600)", Takes::one,
        false, "SECONDS"},
       {"--samples", "How many random inputs to try (default: a second or two's worth)", Takes::one,
        false, "N"},
       {"--seed", "Seed of the random inputs (default 0)", Takes::one, false, "N"},
       {"--exhaustive", "Try every input, however long that takes", Takes::nothing}});
  return {
      "verify", "Test or prove that a saved network equals its source",
      "The saved weights are evaluated exactly, and nothing else in the file is trusted. A test\n"
      "tries all inputs if that takes a few seconds, and otherwise biased random ones.\n"
      "Exit status: 0 equal or proved; 1 different; 2 bad input; 3 undecided within the budget.\n\n"
      "  relucc verify adder.safetensors adder.aig --prove",
      std::move(options), run_verify};
}

}  // namespace relucc::cli
