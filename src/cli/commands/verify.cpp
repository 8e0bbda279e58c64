#include "cli/commands/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/commands/commands.hpp"
#include "cli/imported.hpp"
#include "cli/source.hpp"
#include "relucc/core/text.hpp"
#include "relucc/export/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/network/imported/onnx.hpp"
#include "relucc/network/llama/files.hpp"
#include "relucc/readers/verilog/simulation/comparison.hpp"
#include "relucc/runtime/batch/sample_text.hpp"
#include "relucc/verify/deadline.hpp"
#include "relucc/verify/imported/judge.hpp"
#include "relucc/verify/resets.hpp"
#include "relucc/verify/test/replay.hpp"
#include "relucc/verify/transformer/recover.hpp"

namespace relucc::cli {
namespace {

/// `given` are the ports of what the network gives, and `wanted` those of what the source does.
std::string counterexample_json(const Counterexample& example, const std::vector<Port>& inputs,
                                const std::vector<Port>& given, const std::vector<Port>& wanted,
                                bool with_signs) {
  const auto values = [&](const std::vector<Port>& ports, std::span<const double> columns) {
    std::string text;
    if (std::ranges::all_of(columns, [](double value) { return std::isfinite(value); })) {
      SampleFormatter(ports, with_signs).append_json(columns, text);
    }
    return text.empty() ? "null" : text;
  };
  return fmt::format(
      R"({{"inputs": {}, "network_outputs": {}, "source_outputs": {}, "broken_claim": {}}})",
      values(inputs, example.inputs), values(given, example.network_outputs),
      values(wanted, example.source_outputs),
      example.broken_claim ? std::to_string(*example.broken_claim) : "null");
}

VerifyOptions read_test_options(const Arguments& arguments) {
  VerifyOptions options{.seed = arguments.count("--seed"),
                        .exhaustive = arguments.has("--exhaustive")};
  if (arguments.has("--samples")) {
    options.samples = arguments.count("--samples", 1, 1);
  }
  return options;
}

Finding with_counterexample(Finding finding, bool covers_all,
                            const std::optional<Counterexample>& found, const Network& network,
                            const Circuit& source, bool with_signs) {
  if (register_count(network.inputs) != 0) {
    finding.members += fmt::format(R"(, "for_all_time": {})", covers_all && !found);
  }
  finding.members += fmt::format(R"(, "certified": {}, "counterexample": )", network.certified);
  if (!found) {
    finding.members += "null";
    return finding;
  }
  const Counterexample example =
      with_signs && !verification::differing_reset(network, source)
          ? verification::replay(network, source, found->inputs, true).value_or(*found)
          : *found;
  finding.status = Status::differs;
  finding.details += '\n' + example.description;
  finding.members +=
      counterexample_json(example, network.inputs, network.outputs, network.outputs, with_signs);
  return finding;
}

Finding find_by_test(const Network& network, const Circuit& source, const Arguments& arguments) {
  const VerifyOptions options = read_test_options(arguments);
  const VerifyResult result = verify(network, source, options);
  if (result.beyond_float64) {
    note(
        "note: some sums do not fit float64, so they were evaluated exactly; an engine that "
        "computes in float64 may give other values");
  }
  Finding finding{.verdict = result.counterexample ? "different" : "equal"};
  const bool is_cell = register_count(network.inputs) != 0;
  if (result.counterexample && result.inputs_tried == 0) {
    finding.details = ": counterexample among the reset values";
  } else if (result.counterexample) {
    finding.details = fmt::format(
        ": counterexample at input {} of the {}", result.inputs_tried,
        result.exhaustive ? "exhaustive test" : fmt::format("random test (seed {})", options.seed));
  } else if (result.exhaustive && is_cell) {
    finding.details = fmt::format(
        " for all time: in the reset values, and on all {} states and inputs (exhaustive test)",
        result.inputs_tried);
  } else if (is_cell) {
    finding.details = fmt::format(
        " in the reset values, and on {} random states and inputs (seed {}); --prove covers all "
        "time",
        result.inputs_tried, options.seed);
  } else if (result.exhaustive) {
    finding.details = fmt::format(" on all {} inputs (exhaustive test)", result.inputs_tried);
  } else {
    finding.details = fmt::format(" on {} random inputs (seed {}); --prove covers all of them",
                                  result.inputs_tried, options.seed);
  }
  finding.members =
      fmt::format(R"(, "method": "{}", "inputs_tried": {}, "seed": {}, "beyond_float64": {})",
                  result.exhaustive ? "exhaustive" : "random", result.inputs_tried, options.seed,
                  result.beyond_float64);
  return with_counterexample(finding, result.exhaustive, result.counterexample, network, source,
                             arguments.has("--signed"));
}

/// The network is the one that a transformer's tensors compute.
Finding examine_model(const Arguments& arguments) {
  const recovery::Recovered model = recovery::recover(arguments.text("NET"));
  const Circuit source = model.endless
                             ? recovery::source_for(model, read_machine(arguments.text("SOURCE")))
                             : read_source(arguments);
  if (!model.endless) {
    recovery::check_source(model, source);
  }
  Finding finding =
      (arguments.has("--prove") ? find_by_proof : find_by_test)(model.network, source, arguments);
  if (finding.status == Status::done) {
    finding.details += "\nThe model runs that network exactly " + model.scope + '.';
  }
  return finding;
}

std::string judgement_members(const imported::Judgement& judgement,
                              const imported::Interface& interface, bool with_signs) {
  const auto failure = [&](std::size_t at) {
    return counterexample_json(judgement.failures[at], interface.inputs,
                               raw_output_ports(interface), interface.outputs, with_signs);
  };
  const auto& share = judgement.share;
  const auto& rounding = judgement.rounding;
  return fmt::format(
      R"(, "readout": "{}", "certified": false, "counterexample": {}, "failures": {}, )"
      R"("share": {}, "rounding": {})",
      name_of(interface.readout), judgement.failures.empty() ? "null" : failure(0),
      json_array(judgement.failures.size(), failure),
      share ? fmt::format(R"({{"wrong": {}, "inputs": {}, "exact": {}}})", share->wrong,
                          share->inputs, share->is_exact)
            : "null",
      rounding ? fmt::format(R"({{"dtype": "{}", "survives": {}, "margin": {}}})",
                             to_string(rounding->format), rounding->survives, rounding->margin)
               : "null");
}

Finding judge_by_test(const imported::Judgement& judgement, std::uint64_t seed) {
  const bool has_failed = !judgement.failures.empty();
  const std::string inputs =
      judgement.exhaustive
          ? fmt::format("all {} inputs (exhaustive test)", judgement.inputs_tried)
          : fmt::format("{} random inputs (seed {})", judgement.inputs_tried, seed);
  return {
      has_failed ? Status::differs : Status::done, has_failed ? "different" : "equal",
      fmt::format("{} {}{}", has_failed ? ": counterexample among" : " on", inputs,
                  has_failed || judgement.exhaustive ? "" : "; --prove covers all of them"),
      fmt::format(R"(, "method": "{}", "inputs_tried": {}, "seed": {})",
                  judgement.exhaustive ? "exhaustive" : "random", judgement.inputs_tried, seed)};
}

Finding judge_by_proof(const imported::Judgement& judgement, imported::Readout readout) {
  Finding finding{Status::undecided, "undecided", ": " + judgement.explanation};
  if (judgement.verdict == Verdict::proved) {
    finding = {Status::done, "proved",
               fmt::format(": with the read-out {}, the model equals the source on every valid "
                           "input\n({})",
                           name_of(readout), judgement.explanation)};
  } else if (judgement.verdict == Verdict::refuted) {
    finding = {Status::differs, "refuted", ": counterexample " + judgement.explanation};
  }
  finding.members = R"(, "method": "proof")";
  return finding;
}

/// For a model that was made elsewhere, or a network that is given a read-out.
Finding judge(imported::Model model, const Arguments& arguments) {
  if (arguments.has("--dtype")) {
    model.format = imported::parse_float_format(arguments.text("--dtype"));
  }
  const Circuit source = read_source(arguments);
  const imported::Interface interface = read_interface(arguments, source);
  const imported::JudgeOptions options{.with_signs = arguments.has("--signed")};
  const bool proving = arguments.has("--prove");
  const imported::Judgement judgement =
      proving ? prove_model(model, source, interface, read_prove_options(arguments), options)
              : test_model(model, source, interface, read_test_options(arguments), options);
  Finding finding = proving ? judge_by_proof(judgement, interface.readout)
                            : judge_by_test(judgement, arguments.count("--seed"));
  if (const std::string report = report_of(judgement); !report.empty()) {
    finding.details += '\n' + report;
  }
  finding.members += judgement_members(judgement, interface, options.with_signs);
  return finding;
}

Finding examine(const Arguments& arguments) try {
  const bool proving = arguments.has("--prove");
  for (const std::string_view option : {"--samples", "--seed", "--exhaustive"}) {
    if (proving && arguments.has(option)) {
      throw InputError(fmt::format("{} is for a test, and does not go with --prove", option));
    }
  }
  static_cast<void>(read_prove_options(arguments));
  if (arguments.has("--exhaustive") && arguments.has("--samples")) {
    throw InputError("--exhaustive tries every input, and does not go with --samples");
  }
  expect_jobs({Job::read, proving ? Job::prove : Job::test});
  const std::string path = arguments.text("NET");
  const bool is_judged = has_interface(arguments) || arguments.has("--dtype");
  if (llama::is_model(path)) {
    if (is_judged) {
      throw InputError("--readout, --encoding and --dtype are not for a transformer");
    }
    return examine_model(arguments);
  }
  std::string bytes = read_file(path);
  if (is_judged || imported::is_onnx(bytes, path)) {
    return judge(model_from(bytes, path), arguments);
  }
  const Network network = read_network(arguments, &bytes);
  std::string().swap(bytes);
  const Circuit source = read_source(arguments);
  if (arguments.has("--simulate")) {
    note("note: Icarus Verilog, run on the source, agrees with the circuit that was read");
  }
  return (proving ? find_by_proof : find_by_test)(network, source, arguments);
} catch (const verilog::Misreading& difference) {
  return {Status::differs, "different", ": " + as_utf8(difference.what()),
          R"(, "method": "simulation")"};
}

Status run_verify(const Arguments& arguments) try {
  const Finding finding = examine(arguments);
  const std::string text = finding.verdict + finding.details;
  print(arguments.has("--json") ? fmt::format("{{\"verdict\": \"{}\"{}, \"message\": {}}}\n",
                                              finding.verdict, finding.members, json_text(text))
                                : text + '\n');
  return finding.status;
} catch (const std::exception& error) {
  if (arguments.has("--json")) {
    print(fmt::format("{{\"verdict\": \"error\", \"message\": {}}}\n",
                      json_text(as_utf8(error.what()))));
  }
  throw;
}

}  // namespace

Option budget_option() {
  return {"--budget", "Time limit for --prove, after which it is undecided (default 600)",
          Takes::one, false, "SECONDS"};
}

ProveOptions read_prove_options(const Arguments& arguments) {
  if (!arguments.has("--prove") && arguments.has("--budget")) {
    throw InputError("--budget limits a proof; add --prove");
  }
  const double budget = arguments.number("--budget", ProveOptions().budget);
  verification::check_budget(budget);
  return {.budget = budget};
}

Finding find_by_proof(const Network& network, const Circuit& source, const Arguments& arguments) {
  const ProveResult result = prove(network, source, read_prove_options(arguments));
  Finding finding{Status::undecided, "undecided", ": " + result.explanation};
  if (result.verdict == Verdict::proved) {
    finding = {
        Status::done, "proved",
        fmt::format(": {}{}\n({})",
                    register_count(network.inputs) == 0
                        ? "the network equals the source on every valid input"
                        : "the cell equals the source for all time, since its reset values are "
                          "equal and so is its step on every valid state and input",
                    network.certified ? ", and its certificate holds" : "", result.explanation)};
  } else if (result.verdict == Verdict::refuted) {
    finding = {Status::differs, "refuted", ": counterexample " + result.explanation};
  }
  finding.members = R"(, "method": "proof")";
  return with_counterexample(finding, result.verdict == Verdict::proved, result.counterexample,
                             network, source, arguments.has("--signed"));
}

Command verify_command() {
  std::vector<Option> options = source_options();
  options.insert(options.begin(), network_option());
  options.insert(
      options.end(),
      {{"--prove", "Prove equality on all inputs, and the certificate, instead of testing",
        Takes::nothing},
       budget_option(),
       {"--samples", "How many random inputs to try (default: a second or two's worth)", Takes::one,
        false, "N"},
       {"--seed", "Seed of the random inputs (default 0)", Takes::one, false, "N"},
       {"--exhaustive", "Try every input, however long that takes", Takes::nothing},
       {"--signed", "Show signed ports as signed numbers: -1 and not 255", Takes::nothing},
       {"--json", "Print one JSON object, which begins with the verdict", Takes::nothing}});
  std::ranges::move(interface_options(), std::back_inserter(options));
  options.push_back({.names = "--dtype",
                     .help = "The format whose rounding a model is to survive (default: its own)",
                     .choices = {"bfloat16", "float16", "float32", "float64"}});
  return {
      "verify", "Test or prove that a saved network equals its source",
      "The saved weights are evaluated exactly, and nothing else in the file is trusted. A test\n"
      "tries all inputs if that takes a few seconds, and otherwise biased random ones.\n"
      "A cell is compared by its reset values and one step, so a proof holds for all time.\n"
      "NET may also be a transformer from `relucc export`, as a folder or a GGUF file.\n"
      "Or it may be an ONNX model of linear layers and ReLUs, which takes its ports from SOURCE.\n"
      "Exit status: 0 equal or proved; 1 different; 2 bad input; 3 undecided within the budget.\n\n"
      "  relucc verify adder.safetensors adder.aig --prove\n"
      "  relucc verify trained.onnx less.circ --readout sign --prove",
      std::move(options), run_verify};
}

}  // namespace relucc::cli
