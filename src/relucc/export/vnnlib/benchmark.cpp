#include "relucc/export/benchmark.hpp"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/copy.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/explain/trace.hpp"
#include "relucc/export/onnx.hpp"
#include "relucc/export/onnx/onnx_forms.hpp"
#include "relucc/export/text.hpp"
#include "relucc/export/vnnlib/benchmark_index.hpp"
#include "relucc/export/vnnlib/miter.hpp"
#include "relucc/export/vnnlib/vnnlib.hpp"
#include "relucc/io/files.hpp"
#include "relucc/network/file_layout.hpp"
#include "relucc/verify/imported/judge.hpp"
#include "relucc/verify/verify.hpp"

namespace relucc {
namespace {

/// A number reaches a verifier as the bits of its rank among its type's values.
std::size_t rank_bits(const Type& type) {
  if (type.is_bits()) {
    return type.columns();
  }
  return std::max<std::size_t>(1,
                               std::bit_width(static_cast<std::uint64_t>(type.value_count()) - 1));
}

/// Ranks past the last give the highest value.
Wire value_from_rank(CircuitBuilder& builder, Wire rank, const Type& type) {
  if (type.is_bits()) {
    return rank;
  }
  std::vector<Wire> bits;
  std::vector<double> weights;
  for (int bit = 0; bit < static_cast<int>(rank_bits(type)); ++bit) {
    bits.push_back(builder.gate(GateKind::slice, {rank}, {static_cast<double>(bit), 1}));
    weights.push_back(power_of_two(bit) * type.range().step());
  }
  weights.push_back(type.range().low);
  return builder.gate(GateKind::convert, {builder.gate(GateKind::affine, bits, weights)}, {}, type);
}

/// From the bits that a verifier sees to the ports' values.
Circuit rank_decoder(std::span<const Port> ports) {
  CircuitBuilder builder;
  for (const Port& port : ports) {
    const Wire rank = builder.input(port.name, Type::bits(rank_bits(port.type)));
    builder.output(port.name, value_from_rank(builder, rank, port.type));
  }
  return std::move(builder).finish();
}

std::vector<double> ranks_of(std::span<const Port> ports, std::span<const double> columns) {
  std::vector<double> bits;
  for (const Port& port : ports) {
    const std::span<const double> value = columns.first(port.type.columns());
    const std::vector<double> rank =
        port.type.is_bits()
            ? std::vector(value.begin(), value.end())
            : value_at_rank(Type::bits(rank_bits(port.type)), value_rank(port.type, value));
    bits.insert(bits.end(), rank.begin(), rank.end());
    columns = columns.subspan(value.size());
  }
  return bits;
}

std::vector<Wire> add_inputs(CircuitBuilder& builder, std::span<const Port> ports) {
  return list_of(ports, [&](const Port& port) { return builder.input(port.name, port.type); });
}

Circuit behind_decoder(const Circuit& circuit, const Circuit& decoder) {
  CircuitBuilder builder;
  const std::vector<Wire> ranks = add_inputs(builder, decoder.inputs());
  const std::vector<Wire> values = builder.call(builder.define("ranks", decoder), ranks);
  builder.output("answer", builder.call(builder.define("question", circuit), values)[0]);
  return std::move(builder).finish();
}

std::string list_types(std::span<const Port> ports) {
  constexpr std::size_t shown = 8;
  std::string text;
  for (const Port& port : ports.first(std::min(shown, ports.size()))) {
    text += (text.empty() ? "" : ", ") + to_string(port.type);
  }
  return ports.size() > shown ? fmt::format("({} and {} more)", text, ports.size() - shown)
                              : "(" + text + ")";
}

void check_question(const Question& question) {
  require_no_state(question.circuit, in_quotes(question.name) + ": a benchmark");
  const std::vector<Port>& outputs = question.circuit.outputs();
  if (outputs.size() != 1 || !outputs[0].type.is_bit()) {
    throw InputError(fmt::format(
        "{}: a benchmark needs a circuit whose only output is one bit, and this one gives {}",
        in_quotes(question.name),
        outputs.size() == 1 ? to_string(outputs[0].type)
                            : fmt::format("{} outputs", outputs.size())));
  }
  if (question.circuit.inputs().empty()) {
    throw InputError(in_quotes(question.name) + ": a benchmark needs a circuit with an input");
  }
  if (question.witness && interpret(question.circuit, *question.witness)[0] != 1) {
    throw InputError(in_quotes(question.name) + ": the witness does not make the output 1");
  }
}

/// Asks the prover whether the network's weights give 0 on all bits.
void find_answer(const Network& network, double budget, Answer& answer) {
  CircuitBuilder never;
  add_inputs(never, network.inputs);
  never.output(network.outputs[0].name, never.constant(Type::bit(), 0));
  ProveResult result = prove(network, std::move(never).finish(), {.budget = budget});
  if (result.verdict == Verdict::proved) {
    answer.satisfiable = Satisfiable::no;
  } else if (result.verdict == Verdict::refuted) {
    answer.satisfiable = Satisfiable::yes;
    answer.witness = std::move(result.counterexample->inputs);
  }
}

Answer write_instance(const Question& question, const std::filesystem::path& folder,
                      const std::string& name, const BenchmarkOptions& options) {
  const Circuit decoder = rank_decoder(question.circuit.inputs());
  const Network network = compile(behind_decoder(question.circuit, decoder),
                                  {.optimize = options.optimize, .format = NumberFormat::float32});
  const Network guarded = guard_inputs(network);
  const std::string model = serialize_onnx(guarded, {.dense = true});

  Answer answer{.name = name, .relus = guarded.neuron_count()};
  if (question.witness) {
    answer.satisfiable = Satisfiable::yes;
    answer.witness = ranks_of(question.circuit.inputs(), *question.witness);
  } else {
    find_answer(network, options.budget, answer);
  }
  if (answer.satisfiable == Satisfiable::yes) {
    const std::vector<double> values = activations(guarded, answer.witness);
    if (values[values.size() - 2] != 1 || values.back() != 0) {
      throw InternalError("a witness does not replay in its benchmark's network");
    }
  }
  write_file(folder / (name + ".onnx"), model);
  write_file(folder / (name + ".vnnlib"), vnnlib_property(decoder.inputs()));
  return answer;
}

/// `outputs` are the witness's Y, and `more` any further members, each after a comma.
std::string answer_json(std::span<const Port> ports, const Answer& answer,
                        std::string_view outputs = "[1, 0]", std::string_view more = "") {
  std::string witness = "null";
  if (answer.satisfiable == Satisfiable::yes) {
    witness = fmt::format(
        R"({{"X": {}, "Y": {}, "ports": {}}})",
        json_array(answer.witness.size(),
                   [&](std::size_t at) { return json_number(answer.witness[at]); }),
        outputs,
        json_text(format_assignments(ports, interpret(rank_decoder(ports), answer.witness))));
  }
  return fmt::format(
      R"({{"onnx": "{0}.onnx", "vnnlib": "{0}.vnnlib", "relus": {1}, "answer": "{2}", )"
      R"("witness": {3}{4}}})",
      answer.name, answer.relus, to_string(answer.satisfiable), witness, more);
}

void prepare_folder(const std::filesystem::path& folder, const BenchmarkOptions& options) {
  if (std::isnan(options.budget) || options.budget < 0) {
    throw InputError("the budget must be a number of seconds, 0 or more");
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw InputError({folder.native()}, "cannot make the folder: " + error.message());
  }
}

}  // namespace

std::string_view to_string(Satisfiable satisfiable) {
  if (satisfiable == Satisfiable::unknown) {
    return "unknown";
  }
  return satisfiable == Satisfiable::yes ? "sat" : "unsat";
}

Circuit differ(const Circuit& first, const Circuit& second) {
  require_no_state(first, "a comparison");
  require_no_state(second, "a comparison");
  const auto same_types = [](std::span<const Port> a, std::span<const Port> b) {
    return std::ranges::equal(a, b, {}, &Port::type, &Port::type);
  };
  const auto signature = [](const Circuit& circuit) {
    return list_types(circuit.inputs()) + " -> " + list_types(circuit.outputs());
  };
  if (!same_types(first.inputs(), second.inputs()) ||
      !same_types(first.outputs(), second.outputs()) || first.outputs().empty()) {
    throw InputError(fmt::format(
        "to be compared, two circuits need outputs, and ports of the same types in the same order; "
        "these are {} and {}",
        signature(first), signature(second)));
  }
  CircuitBuilder builder;
  const std::vector<Wire> inputs = add_inputs(builder, first.inputs());
  const std::vector<Wire> ones = builder.call(builder.define("first", first), inputs);
  const std::vector<Wire> others = builder.call(builder.define("second", second), inputs);
  const std::vector<Wire> unequal = list_of(ones.size(), [&](std::size_t port) {
    return builder.gate(GateKind::ne, {ones[port], others[port]});
  });
  builder.output("differ",
                 unequal.size() == 1 ? unequal[0] : builder.gate(GateKind::bit_or, unequal));
  return std::move(builder).finish();
}

std::vector<Answer> write_benchmark(std::span<const Question> questions,
                                    const std::filesystem::path& folder,
                                    const BenchmarkOptions& options) {
  std::ranges::for_each(questions, check_question);
  prepare_folder(folder, options);

  std::vector<Answer> answers;
  std::set<std::string> names;
  BenchmarkIndex index(folder);
  for (const Question& question : questions) {
    report_progress("writing instances", answers.size(), questions.size());
    std::string name = plain_name(question.name);
    for (std::size_t repeat = 2; !names.insert(name).second; ++repeat) {
      name = fmt::format("{}-{}", plain_name(question.name), repeat);
    }
    answers.push_back(write_instance(question, folder, name, options));
    index.add(name, options.timeout, answer_json(question.circuit.inputs(), answers.back()));
    index.write();  // an interrupted run must leave no instance with another's answer
  }
  return answers;
}

Answer write_model_benchmark(const ModelQuestion& question, const std::filesystem::path& folder,
                             const BenchmarkOptions& options) {
  require_no_state(question.source, "a benchmark");
  const std::vector<Port>& ports = question.source.inputs();
  const Circuit decoder = rank_decoder(ports);
  const Miter miter = make_miter(question, decoder, options.optimize);
  prepare_folder(folder, options);
  BenchmarkIndex index(folder);
  const imported::Judgement judgement =
      prove_model(question.model, question.source, question.interface, {.budget = options.budget});

  Answer answer{.name = plain_name(question.name), .relus = miter.network.neuron_count()};
  double margin = miter.margin;
  std::string outputs;
  if (judgement.rounding) {
    // With no margin, a tie that reads rightly could make Y_0 zero.
    margin = std::max(margin, std::min(judgement.rounding->margin, 1.0));
    answer.satisfiable = margin > 0 ? Satisfiable::no : Satisfiable::unknown;
  } else if (!judgement.failures.empty()) {
    answer.satisfiable = Satisfiable::yes;
    answer.witness = ranks_of(ports, judgement.failures[0].inputs);
    const std::vector<double> values = activations(miter.network, answer.witness);
    outputs = fmt::format("[{}, 0]", values[values.size() - 2]);
  }
  write_file(
      folder / (answer.name + ".onnx"),
      perceptron_onnx_graph(miter.network).model(7, 13, file_layout::ports_text(miter.network)));
  write_file(folder / (answer.name + ".vnnlib"), miter_property(decoder.inputs()));
  index.add(answer.name, options.timeout,
            answer_json(ports, answer, outputs, fmt::format(R"(, "margin": {})", margin)));
  index.write();
  return answer;
}

}  // namespace relucc
