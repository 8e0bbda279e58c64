// throughput NET [GATES]: prints, as JSON, the samples a second at which each engine runs a network
// on bits, what machine code costs to prepare, and what a second thread gains. GATES is the source
// circuit as three-input gates, for the rate of machine code that is made straight from those.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "relucc/network/file.hpp"
#include "relucc/runtime/evaluator.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/native/machine_code.hpp"
#include "relucc/runtime/planes/plane_code.hpp"

namespace {

using relucc::Engine;
using relucc::Evaluator;
using relucc::Literal;

constexpr std::size_t large_batch = 1 << 15;
/// Too few for a new evaluator to optimise anything.
constexpr std::size_t modest_batch = 6144;

double cpu_clock() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The best of at least three turns of a millisecond or more, and of all that fit in `seconds`.
double samples_a_second(std::size_t samples, const std::function<void()>& run,
                        double (*clock)() = cpu_clock, double seconds = 0.1) {
  double best = 0;
  const double end = clock() + seconds;
  for (int turns = 0; turns < 3 || clock() < end; ++turns) {
    const double start = clock();
    double done = 0;
    double now = start;
    for (std::size_t runs = 1; now - start < 1e-3; runs *= 2) {
      for (std::size_t each = 0; each < runs; ++each) {
        run();
      }
      done += static_cast<double>(runs * samples);
      now = clock();
    }
    best = std::max(best, done / (now - start));
  }
  return best;
}

/// Random bits, as rows or as planes, with room for their outputs.
struct Samples {
  Samples(const Evaluator& evaluator, std::size_t samples, bool as_planes)
      : count(samples),
        is_packed(as_planes),
        inputs(count * evaluator.input_columns() / (is_packed ? 8 : 1)),
        outputs(count * evaluator.output_columns() / (is_packed ? 8 : 1)) {
    std::ranges::generate(inputs, [random = std::minstd_rand(1), as_planes]() mutable {
      return (random() >> 8U) % (as_planes ? 256 : 2);
    });
  }

  void run(const Evaluator& evaluator, Engine engine, std::size_t threads = 1) {
    const relucc::RunOptions options{.threads = threads, .engine = engine};
    if (is_packed) {
      evaluator.run_packed(inputs, outputs, options);
    } else {
      evaluator.run(relucc::row_major(inputs, count), outputs, options);
    }
  }

  double rate(const Evaluator& evaluator, Engine engine, std::size_t threads = 1,
              double (*clock)() = cpu_clock) {
    return samples_a_second(count, [&] { run(evaluator, engine, threads); }, clock);
  }

  std::size_t count;
  bool is_packed;
  std::vector<std::uint8_t> inputs;
  std::vector<std::uint8_t> outputs;
};

/// As JSON: the best rate, its batch, and the rate on a large batch.
std::string by_batch(const Evaluator& evaluator, Engine engine, bool is_packed) {
  std::pair<double, std::size_t> best;
  double rate = 0;
  for (std::size_t batch = 512; batch <= large_batch; batch *= 4) {
    rate = Samples(evaluator, batch, is_packed).rate(evaluator, engine);
    best = std::max(best, {rate, batch});
  }
  return fmt::format("[{:.0f}, {}, {:.0f}]", best.first, best.second, rate);
}

/// On batches of about 50 ms, beside which starting a thread is nothing.
double gain_from_two_threads(const Evaluator& evaluator, double rate) {
  Samples samples(evaluator, static_cast<std::size_t>(std::clamp(0.05 * rate, 1e4, 2e6)), false);
  return samples.rate(evaluator, Engine::native, 2, wall_clock) /
         samples.rate(evaluator, Engine::native, 1, wall_clock);
}

/// The file has the number of gates, a table and three nodes for each, and each output's node.
relucc::planes::Logic read_gates(const std::string& path, std::size_t inputs) {
  relucc::planes::Logic logic{relucc::planes::Graph(inputs), {}};
  std::vector<Literal> nodes;
  for (std::size_t node = 0; node <= inputs; ++node) {
    nodes.push_back(Literal::of(node));
  }
  std::ifstream file(path);
  std::size_t gates = 0;
  file >> gates;
  for (std::size_t table = 0, a = 0, b = 0, c = 0; gates-- > 0 && file >> table >> a >> b >> c;) {
    nodes.push_back(logic.graph.make(table, nodes.at(a), nodes.at(b), nodes.at(c)));
  }
  for (std::size_t node = 0; file >> node;) {
    logic.outputs.push_back(nodes.at(node));
  }
  return logic;
}

/// The code runs on one block that stays in the cache, with nothing copied in or out.
double ceiling(const Evaluator& evaluator, const std::string& path) {
  const relucc::PlaneCode code = relucc::native_code(read_gates(path, evaluator.input_columns()), 0,
                                                     relucc::planes::can_run(true), false)
                                     .value();
  Samples samples(evaluator, 8 * code.plane_bytes, true);
  samples.run(evaluator, Engine::native);
  const std::size_t block_bytes = code.planes * code.plane_bytes;
  const auto block =
      hwy::AllocateAligned<std::uint8_t>(block_bytes + code.scratch_planes * code.plane_bytes);
  const std::uint8_t* const outputs = std::ranges::copy(samples.inputs, block.get()).out;
  const double rate = samples_a_second(
      8 * code.plane_bytes,
      [&] { code.run(block.get(), block.get() + block_bytes, code.plane_bytes); }, cpu_clock, 0.4);
  if (!std::ranges::equal(samples.outputs, std::span(outputs, samples.outputs.size()))) {
    throw relucc::InputError("the network and the source differ");
  }
  return rate;
}

void report(const std::vector<std::string>& files) {
  const relucc::Network network = relucc::load_network(files[0]);
  const Evaluator evaluator(network);
  std::vector<std::string> fields{fmt::format(R"("target": "{}", "lanes": "{}")",
                                              relucc::best_kernels().target,
                                              to_string(evaluator.lanes()))};
  const auto add = [&](std::string_view key, const auto& value) {
    fields.push_back(fmt::format(R"("{}": {})", key, value));
  };
  Samples modest(evaluator, modest_batch, false);
  const Evaluator fresh(network);
  double least = 1e9;
  for (int turn = 0; turn < 20; ++turn) {
    const double start = cpu_clock();
    modest.run(fresh, Engine::automatic);
    least = std::min(least, cpu_clock() - start);
  }
  add("unprepared", modest_batch / least);
  const double start = cpu_clock();
  modest.run(evaluator, Engine::native);
  add("preparing", cpu_clock() - start);
  add("prepared", modest.rate(evaluator, Engine::native));
  add("in_lanes", modest.rate(evaluator, Engine::lanes));
  add("rows", by_batch(evaluator, Engine::native, false));
  add("packed", by_batch(evaluator, Engine::native, true));
  const double rate =
      Samples(evaluator, large_batch, false).rate(evaluator, Engine::native, 1, wall_clock);
  add("by_wall_clock", rate);
  if (files.size() == 2) {
    add("gain", gain_from_two_threads(evaluator, rate));
    add("interpreter", by_batch(evaluator, Engine::interpreter, true));
    if (relucc::planes::can_run(false)) {
      add("avx2", by_batch(evaluator, Engine::avx2, true));
      add("ceiling", ceiling(evaluator, files[1]));
    }
  }
  fmt::print("{{{}}}\n", fmt::join(fields, ", "));
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count != 2 && count != 3) {
      throw relucc::InputError("usage: throughput NET [GATES]");
    }
    report({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
