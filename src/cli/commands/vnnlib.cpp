#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/imported.hpp"
#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/core/text.hpp"
#include "relucc/export/benchmark.hpp"
#include "relucc/export/vnnlib/miter.hpp"
#include "relucc/export/vnnlib/vnnlib.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/gzip.hpp"
#include "relucc/readers/read.hpp"

namespace relucc::cli {
namespace {

void refuse_options(const Arguments& arguments, std::initializer_list<std::string_view> options,
                    std::string_view owner) {
  for (const std::string_view option : options) {
    if (arguments.has(option)) {
      throw InputError(fmt::format("{} goes only with {}", option, owner));
    }
  }
}

std::vector<Question> family_questions(const Arguments& arguments) {
  refuse_options(arguments, {"--against", "--steps", "--top", "--param", "--fix"}, "a SOURCE");
  const FamilyOptions defaults;
  return make_questions(parse_family(arguments.text("--family")),
                        {.size = arguments.count("--size", defaults.size),
                         .count = arguments.count("--count", defaults.count),
                         .seed = arguments.count("--seed", defaults.seed)});
}

std::vector<Question> source_questions(const Arguments& arguments) {
  refuse_options(arguments, {"--size", "--count", "--seed"}, "--family");
  const std::string source = arguments.texts("SOURCE").front();
  Question question{std::filesystem::path(without_gz(source)).stem().string(),
                    read_source(arguments)};
  if (arguments.has("--against")) {
    ReadOptions options;
    if (arguments.has("--steps")) {
      options.steps = arguments.count("--steps");
    }
    question.circuit = differ(question.circuit, read_circuit(arguments.text("--against"), options));
  }
  return {std::move(question)};
}

BenchmarkOptions read_benchmark_options(const Arguments& arguments) {
  BenchmarkOptions options;
  if (const std::string goal = arguments.text("--optimize", "none"); goal != "none") {
    options.optimize = goal == "depth" ? Optimize::depth : Optimize::size;
  }
  options.timeout = arguments.count("--timeout", options.timeout, 1);
  options.budget = arguments.number("--budget", options.budget);
  return options;
}

void check_instance_paths(const Arguments& arguments, const std::filesystem::path& folder,
                          std::string_view question) {
  const std::string name = folder / plain_name(question);
  check_output_path(arguments, name + ".onnx", FileKind::onnx);
  check_output_path(arguments, name + ".vnnlib", FileKind::property);
}

Status print_answers(const Arguments& arguments, const std::filesystem::path& folder,
                     const std::vector<Answer>& answers) {
  for (const Answer& answer : answers) {
    print(fmt::format("{}: {}, {}\n", answer.name, counted(answer.relus, "ReLU"),
                      to_string(answer.satisfiable)));
  }
  if (!arguments.has("--output")) {
    print(fmt::format("wrote {}/\n", folder.string()));
  }
  return std::ranges::count(answers, Satisfiable::unknown, &Answer::satisfiable) > 0
             ? Status::undecided
             : Status::done;
}

bool names_model(const std::string& path) {
  return path.ends_with(".onnx") || path.ends_with(".safetensors");
}

/// Either of SOURCE and --against may be the model, and the other is then its source.
Status ask_about_model(const Arguments& arguments, const BenchmarkOptions& options) {
  refuse_options(arguments, {"--size", "--count", "--seed"}, "--family");
  if (!arguments.has("--against")) {
    throw InputError("a model is compared with its source; name that with --against");
  }
  Arguments reading = arguments;
  std::string path = arguments.text("--against");
  if (!names_model(path)) {
    reading.set("SOURCE", {std::exchange(path, arguments.texts("SOURCE").front())});
  }
  const imported::Model model = model_from(read_file(path), path);
  const Circuit source = read_source(reading);
  const std::string name = std::filesystem::path(path).stem().string();
  const std::filesystem::path folder = arguments.text("--output", name);
  check_instance_paths(arguments, folder, name);
  return print_answers(
      arguments, folder,
      {write_model_benchmark({name, model, source, read_interface(arguments, source)}, folder,
                             options)});
}

Status run_vnnlib(const Arguments& arguments) {
  if (arguments.has("SOURCE") == arguments.has("--family")) {
    throw InputError("give either a SOURCE or --family");
  }
  if (arguments.text("--output") == standard_output) {
    throw InputError("vnnlib writes a folder, which cannot go to standard output");
  }
  const BenchmarkOptions options = read_benchmark_options(arguments);
  if (arguments.has("SOURCE") && (names_model(arguments.texts("SOURCE").front()) ||
                                  names_model(arguments.text("--against")))) {
    return ask_about_model(arguments, options);
  }
  refuse_options(arguments, {"--readout", "--encoding"}, "a model");
  const std::vector<Question> questions =
      arguments.has("SOURCE") ? source_questions(arguments) : family_questions(arguments);
  const std::filesystem::path folder = arguments.text(
      "--output", arguments.text("--family", questions.empty() ? "" : questions[0].name));
  for (const Question& question : questions) {
    check_instance_paths(arguments, folder, question.name);
  }
  return print_answers(arguments, folder, write_benchmark(questions, folder, options));
}

}  // namespace

Command vnnlib_command() {
  std::vector<Option> options = source_options();
  options.front().required = false;
  options.insert(
      options.begin() + 1,
      {{"-o,--output", "The folder to write into; by default named after SOURCE or the family",
        Takes::one, false, "FOLDER"},
       {"--against",
        "Ask instead whether SOURCE ever differs from this circuit; either may be a model",
        Takes::one, false, "OTHER"},
       {.names = "--family",
        .help = "Make seeded questions, half of them satisfiable, in place of a SOURCE",
        .choices = {"equivalence", "needle", "cnf"}},
       {"--size", "Input bits of each question of the family (default 4)", Takes::one, false, "N"},
       {"--count", "How many questions of the family (default 10)", Takes::one, false, "N"},
       {"--seed", "The same seed gives the same bytes (default 0)", Takes::one, false, "N"},
       {.names = "--optimize",
        .help = "As for compile, but none by default: optimising may settle the question",
        .choices = {"none", "size", "depth"}},
       {"--timeout", "What instances.csv allows a verifier (default 60)", Takes::one, false,
        "SECONDS"},
       {"--budget", "Time limit for proving each answer (default 60)", Takes::one, false,
        "SECONDS"}});
  std::ranges::move(interface_options(), std::back_inserter(options));
  return {"vnnlib", "Write benchmarks for network verifiers, with their true verdicts",
          "Each asks whether some input makes a circuit's one output bit 1. The folder gets ONNX\n"
          "and VNN-LIB files, instances.csv, and answers.json with verdicts and witnesses.\n"
          "Exit status 3 means that an answer is unknown within the budget.\n\n"
          "Examples:\n"
          "  relucc vnnlib formula.cnf -o formula\n"
          "  relucc vnnlib trained.onnx --against less.circ --readout sign -o trained\n"
          "  relucc vnnlib --family needle --size 4 --count 10 -o needles",
          std::move(options), run_vnnlib};
}

}  // namespace relucc::cli
