#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>

#include "cli/commands/commands.hpp"
#include "cli/commands/graph_sample.hpp"
#include "cli/commands/run_cell.hpp"
#include "cli/imported.hpp"
#include "cli/outputs.hpp"
#include "cli/programs.hpp"
#include "cli/source.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/io/files.hpp"
#include "relucc/network/cell.hpp"
#include "relucc/network/imported/onnx.hpp"
#include "relucc/readers/formats.hpp"
#include "relucc/runtime/batch/batch_reader.hpp"
#include "relucc/runtime/batch/sample_text.hpp"
#include "relucc/runtime/batch/stream.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc::cli {
namespace {

std::vector<std::string> engine_names() {
  return {"auto", "native", "lanes", "interpreter", "avx2", "avx512"};
}

RunOptions requested_run(const Arguments& arguments) {
  if (arguments.has("--real") && arguments.has("--round")) {
    throw InputError("--real leaves inputs as they are and --round rounds them; choose one");
  }
  RunOptions options{.threads = arguments.count("--threads", 0, 1),
                     .engine = arguments.choice<Engine>("--engine", engine_names())};
  if (arguments.has("--real")) {
    options.inputs = InputHandling::real;
  } else if (arguments.has("--round")) {
    options.inputs = InputHandling::round;
  }
  return options;
}

void print_one_sample(const Network& network, const std::vector<double>& sample,
                      InputHandling handling, const Arguments& arguments) {
  std::vector<double> values;
  try {
    // One pass over the weights is quicker than laying them out for a batch.
    values = evaluate_values(network, sample, handling);
  } catch (const SampleError& error) {
    throw InputError(error.cause());
  }
  const auto outputs = std::span(values).last(network.output_columns());
  const SampleFormatter formatter(network.outputs, arguments.has("--signed"));
  if (arguments.has("--json")) {
    std::string text;
    formatter.append_json(outputs, text);
    print(text + '\n');
  } else {
    print(formatter.assignments(outputs));
  }
}

void check_run_output(const Arguments& arguments) {
  const bool is_waveform = batch_format(arguments.text("--output")) == BatchFormat::vcd;
  checked_output(arguments, is_waveform ? FileKind::waveform : FileKind::samples);
}

/// With a source, --steps unrolls it, unless the rest of the command only makes sense for a cell.
/// The ports of an unrolled circuit all have @ in their names. If it has to look at --input, it
/// leaves that open in `input`, since a pipe can be read only once.
bool unrolls(const Arguments& arguments, std::optional<InputFile>& input) {
  constexpr std::size_t head_size = std::size_t{1} << 16U;
  if (!arguments.has("--steps") || asks_for_cell(arguments)) {
    return false;
  }
  std::vector<std::string> texts = arguments.texts("VALUES");
  if (arguments.has("--input") && !holds_array(input.emplace(arguments.text("--input")))) {
    texts.push_back(input.value().peek(head_size));
  }
  const auto has_step = [](const std::string& text) { return text.find('@') != text.npos; };
  return texts.empty() || std::ranges::any_of(texts, has_step);
}

/// Loads NET, or compiles it if it is a source. That and any further files then become SOURCE, and
/// --steps is taken away if it has served to unroll them.
Network obtain_network(Arguments& arguments, std::optional<InputFile>& input) {
  const std::string path = arguments.text("NET");
  const std::string bytes = names_program(path) ? "" : read_file(path);
  if (looks_like_tensors(bytes) || path.ends_with(".safetensors") ||
      imported::is_onnx(bytes, path)) {
    for (const Option& option : source_options()) {
      if (option.names != "--steps" && arguments.has(option.spellings().back())) {
        throw InputError({path}, option.names + " is for a source, and this is a network");
      }
    }
    check_run_output(arguments);
    expect_jobs({Job::run});
    return read_network(arguments, &bytes);
  }
  if (arguments.has("--source") || has_interface(arguments)) {
    throw InputError({path},
                     "--source, --readout and --encoding are for a model, and this is a source");
  }
  std::vector<std::string> files{path};
  std::vector<std::string> values;
  for (const std::string& word : arguments.texts("VALUES")) {
    (format_by_name(word) == "Verilog" ? files : values).push_back(word);
  }
  arguments.set("NET", {});
  arguments.set("SOURCE", files);
  arguments.set("VALUES", values);
  check_run_output(arguments);
  expect_jobs({Job::read, Job::lower, Job::map, Job::assemble, Job::run});
  Arguments reading = arguments;
  (unrolls(arguments, input) ? arguments : reading).set("--steps", {});
  Network network = compile(read_source(reading, &bytes));
  return arguments.has("--bare") ? bare_cell(std::move(network)) : std::move(network);
}

/// Refuses what only a cell can do, if the network is not to run as one.
bool runs_in_steps(const Network& network, const Arguments& arguments) {
  const bool asks_for_steps = asks_for_cell(arguments) || arguments.has("--steps");
  if (register_count(network.inputs) != 0) {
    return asks_for_steps || arguments.has("--input") || arguments.has("--output");
  }
  if (asks_for_steps) {
    throw InputError(
        {arguments.text("NET", arguments.text("SOURCE"))},
        fmt::format(
            "--steps, --until, --state, --final-state, --last and waveforms are for a cell, "
            "and {}",
            arguments.has("--bare") ? "--bare runs one step" : "this network has no state"));
  }
  return false;
}

Status run_network(Arguments arguments) {
  const RunOptions options = requested_run(arguments);
  std::optional<InputFile> input;
  const Network network = obtain_network(arguments, input);
  const bool is_cell = runs_in_steps(network, arguments);
  if (!is_cell && arguments.has("--input") && arguments.has("VALUES")) {
    throw InputError("give the inputs either as name=value or with --input, not both");
  }
  if (!input && arguments.has("--input")) {
    input.emplace(arguments.text("--input"));
  }
  if (is_cell) {
    return run_steps(network, arguments, std::move(input), options);
  }
  std::unique_ptr<BatchReader> reader;
  const std::optional<std::vector<double>> graph =
      read_graph_sample(arguments, input, network, options.inputs);
  if (!graph && input) {
    reader = open_batch(std::move(*input), network, options.inputs);
  } else {
    std::vector<double> sample =
        graph ? *graph : parse_sample(network, arguments.texts("VALUES"), options.inputs);
    if (!arguments.has("--output")) {
      print_one_sample(network, sample, options.inputs, arguments);
      return Status::done;
    }
    reader = batch_of_one(std::move(sample));
  }
  const StreamOptions stream{.format = requested_batch_format(arguments, reader->format()),
                             .run = options,
                             .with_signs = arguments.has("--signed")};
  if (arguments.has("--output")) {
    stream_to_file(network, *reader, arguments.text("--output"), stream);
  } else {
    stream_as_text(
        network, *reader, [](std::string_view text) { print(std::string(text)); }, stream);
  }
  return Status::done;
}

}  // namespace

Command run_command() {
  Command command{
      .name = "run",
      .summary = "Evaluate a network's weights on one sample or on a batch, or run a cell",
      .footer =
          "A .npy batch is [samples, columns], with a word's least significant bit first. A CSV\n"
          "batch has a header of port names and one number a port.\n"
          "`relucc stats` lists the ports.\n"
          "The networks of `generate apsp`, `tsp` and `mst` also take a TSPLIB file or a list of\n"
          "weighted edges, with or without --input.\n"
          "A cell starts from reset and takes a row a step, without its state: [steps, columns],\n"
          "or [streams, steps, columns] for many at once. name=value holds an input, or gives a\n"
          "register its start value. The exit status is 3 if the steps run out before --until.\n"
          "\n"
          "Examples:\n"
          "  relucc run adder.safetensors a=3 b=0xff\n"
          "  relucc run adder.circ a=3 b=0xff\n"
          "  relucc run adder.safetensors --input pairs.csv\n"
          "  relucc run adder.safetensors --input bits.npy --output sums.npy\n"
          "  relucc run counter.safetensors enable=1 --steps 100 --output counter.vcd",
      .options =
          {
              {"NET", "The network file, an ONNX model, or a source to compile first", Takes::one,
               true},
              {.names = "VALUES",
               .help = "name=value for each input port: decimal, 0x or 0b, of any width",
               .takes = Takes::many},
              {.names = "-i,--input",
               .help = "A batch of inputs: .npy or CSV; or a graph",
               .value_name = "IN"},
              {.names = "-o,--output",
               .help =
                   "Where the outputs go: .npy, .csv, .json or .vcd. Left out, they are printed",
               .value_name = "OUT"},
              {.names = "--json",
               .help = "Give {\"port\": value, ...}, or for a batch a list of those",
               .takes = Takes::nothing},
              {.names = "--signed",
               .help = "Give signed ports as signed numbers: -1 and not 255",
               .takes = Takes::nothing},
              {.names = "--threads",
               .help = "The most threads to evaluate on (default: one a core)",
               .value_name = "N"},
              {.names = "--engine",
               .help = "How to run a batch or a cell, which changes only the speed (default: auto)",
               .choices = engine_names()},
              {.names = "--real",
               .help = "Take any finite inputs as they are, and evaluate in float64",
               .takes = Takes::nothing},
              {.names = "--round",
               .help = "First round each input toward zero onto its port's grid, and saturate it",
               .takes = Takes::nothing},
              {.names = "--bare",
               .help = "Run a cell as a plain network, with its state among inputs and outputs",
               .takes = Takes::nothing},
          },
      .run = run_network};
  std::ranges::copy(cell_options(), std::back_inserter(command.options));
  std::vector<Option> reading = source_options();
  std::ranges::find(reading, "--steps", &Option::names)->help =
      "Run a cell for T steps, holding its last inputs; or unroll a source for T steps";
  command.options.insert(command.options.end(), reading.begin() + 1, reading.end());
  return command;
}

}  // namespace relucc::cli
