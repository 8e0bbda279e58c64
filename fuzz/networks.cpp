// The parsers of a network and of its inputs.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "relucc/algorithms/graph_input.hpp"
#include "relucc/algorithms/graphs.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/explain/key.hpp"
#include "relucc/explain/trace.hpp"
#include "relucc/explain/view.hpp"
#include "relucc/io/csv.hpp"
#include "relucc/network/file.hpp"
#include "relucc/network/imported/onnx.hpp"
#include "relucc/network/stats.hpp"
#include "relucc/runtime/batch/stream.hpp"
#include "relucc/runtime/steps/cell_run.hpp"
#include "relucc/verify/transformer/recover.hpp"
#include "targets.hpp"

namespace relucc::fuzz {
namespace {

/// The path of a file in memory that holds `bytes` until the next call.
std::string memory_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw InternalError("cannot write a file in memory");
  }
  return fmt::format("/proc/self/fd/{}", file);
}

/// Made once, so it must not be interrupted.
Network fixture(const Circuit& circuit) {
  const ProgressScope unobserved(nullptr);
  return compile(circuit, {.optimize = Optimize::none});
}

}  // namespace

void try_network(std::string_view bytes, std::string_view file) {
  const Network network = parse_network(bytes, file);
  if (network.input_columns() > 2000) {
    return;
  }
  (void)gather_stats(network);
  const std::vector<double> zeros(network.input_columns());
  (void)Evaluator(network).run(zeros, 1, {.inputs = InputHandling::round, .threads = 1});
  (void)to_dot(network);
  (void)answer_key(network);
  (void)to_json(trace(network, zeros, true));
}

void try_model(std::string_view bytes, std::string_view /*file*/) {
  (void)recovery::recover(memory_file(bytes));
}

void try_onnx(std::string_view bytes, std::string_view file) {
  (void)gather_stats(network_of(imported::parse_onnx(bytes, file)));
}

void try_batch(std::string_view bytes, std::string_view /*file*/) {
  static const Network network = fixture(parse_circuit(
      "input a : bits<2>\ninput x : fixed<2>\ninput n : num<-1000,2000>\noutput a\noutput x\n"
      "output n\n"));
  const auto handling = static_cast<InputHandling>(bytes.size() % 3);
  const auto reader = open_batch(InputFile(memory_file(bytes)), network, handling);
  stream_as_text(network, *reader, [](std::string_view) {},
                 {.run = {.inputs = handling, .threads = 1}, .chunk_bytes = 256});
}

void try_steps(std::string_view bytes, std::string_view /*file*/) {
  static const Network cell = fixture(parse_circuit(
      "input a : bits<2>\ninput x : fixed<2>\ninput n : num<-1000,2000>\n"
      "state before : bits<2> = 0\nnext before = a\noutput before\noutput x\noutput n\n"));
  const auto reader = open_steps(InputFile(memory_file(bytes)), cell, InputHandling::checked);
  run_cell(cell, *reader,
           {.start = {{0, 0}},
            .until = bytes.size() % 2 == 0 ? "before" : "",
            .outputs = {.print = [](std::string_view) {}},
            .options = {.threads = 1},
            .chunk_bytes = 256});
}

void try_table(std::string_view bytes, std::string_view /*file*/) {
  for (CsvReader table{InputFile(memory_file(bytes))}; table.next();) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      (void)table.number(column);
    }
  }
}

void try_graph(std::string_view bytes, std::string_view file) {
  static const Network complete = fixture(shortest_paths({.vertices = 3, .max_weight = 50000}));
  static const Network partial = fixture(shortest_paths(
      {.vertices = 3, .max_weight = 100, .fraction = 1, .directed = true, .missing = true}));
  const Network& network = bytes.size() % 2 == 0 ? complete : partial;
  if (parse_graph_input(network, bytes, file).columns.size() != network.input_columns()) {
    throw InternalError("a graph does not fill the network's inputs");
  }
}

}  // namespace relucc::fuzz
