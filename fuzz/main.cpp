// One libFuzzer program for all the parsers, of which --target=NAME chooses one.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <span>
#include <string>

#include "relucc/core/error.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/io/files.hpp"
#include "targets.hpp"

namespace relucc::fuzz {
namespace {

struct Target {
  std::string_view name;
  void (*take)(std::string_view bytes, std::string_view file);
  std::string_view file;
};

constexpr auto targets = std::to_array<Target>({
    {"aiger", try_source, "input.aig"},      {"bench", try_source, "input.bench"},
    {"blif", try_source, "input.blif"},      {"bristol", try_source, "input.txt"},
    {"circ", try_source, "input.circ"},      {"cnf", try_source, "input.cnf"},
    {"compile", try_compiler, "input.circ"}, {"csv", try_batch, "input.csv"},
    {"edges", try_graph, "input.txt"},       {"gguf", try_model, "input.gguf"},
    {"machine", try_machine, "input.tm"},    {"network", try_network, "input.safetensors"},
    {"npy", try_batch, "input.npy"},         {"onnx", try_onnx, "input.onnx"},
    {"pla", try_source, "input.pla"},        {"qdimacs", try_source, "input.qdimacs"},
    {"rtlil", try_rtlil, "input.il"},        {"steps", try_steps, "input.npy"},
    {"table", try_table, "input.csv"},       {"truth", try_source, "input.truth"},
    {"tsplib", try_graph, "input.tsp"},
});

const Target* chosen = nullptr;

struct Interrupted {};

// A short file can ask for millions of gates. Such work is stopped as Ctrl-C stops it, at a report
// of progress, so a timeout marks work that a user could not stop either.
void take_input(std::string_view bytes) {
  const std::clock_t deadline = std::clock() + (CLOCKS_PER_SEC / 10);
  const ProgressScope scope([deadline](std::string_view, std::size_t, std::size_t) {
    if (std::clock() > deadline) {
      throw Interrupted();
    }
  });
  try {
    chosen->take(bytes, chosen->file);
  } catch (const InputError& error) {
    if (*error.what() == '\0') {
      throw InternalError("a refusal has no message");
    }
  } catch (const Interrupted&) {
    return;
  }
}

void choose_target(std::span<char*> arguments) {
  for (const Target& target : targets) {
    if (std::ranges::count(arguments, fmt::format("--target={}", target.name)) > 0) {
      chosen = &target;
      return;
    }
  }
  for (const Target& target : targets) {
    fmt::print("{}\n", target.name);
  }
  fmt::print(stderr, "give one of these as --target=NAME\n");
  std::exit(2);
}

}  // namespace
}  // namespace relucc::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  relucc::fuzz::choose_target({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  relucc::fuzz::take_input(relucc::bytes_of(std::span(data, size)));
  return 0;
}
