// throughput NET [AIG]: prints, as JSON, the samples a second at which the runtime evaluates a
// network on bits, the same without planes, what a second thread gains, and the rate of simulating
// its source bit-parallel.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "relucc/network/file.hpp"
#include "relucc/network/slots.hpp"
#include "relucc/readers/read.hpp"
#include "relucc/runtime/evaluator.hpp"
#include "relucc/runtime/kernels.hpp"

#if defined(__x86_64__)
#define WIDEST_VECTORS [[gnu::target_clones("avx2", "default")]]
#else
#define WIDEST_VECTORS
#endif

namespace {

using relucc::Circuit;
using relucc::GateKind;
using relucc::Wire;

constexpr std::size_t words_in_a_slot = 64;
constexpr std::size_t simulated_samples = 64 * words_in_a_slot;

struct alignas(64) Slot {
  std::array<std::uint64_t, words_in_a_slot> words;
};

/// 2 · slot, plus 1 if inverted.
using Literal = std::uint32_t;

struct AndGate {
  std::uint32_t target;
  Literal a;
  Literal b;
};

WIDEST_VECTORS void simulate(std::span<const AndGate> gates, Slot* slots) {
  using Vector [[gnu::vector_size(32), gnu::may_alias]] = std::uint64_t;
  for (const AndGate gate : gates) {
    const auto* const a = reinterpret_cast<const Vector*>(&slots[gate.a / 2]);
    const auto* const b = reinterpret_cast<const Vector*>(&slots[gate.b / 2]);
    auto* const target = reinterpret_cast<Vector*>(&slots[gate.target]);
    const Vector flip_a = Vector{} - std::uint64_t{gate.a % 2};
    const Vector flip_b = Vector{} - std::uint64_t{gate.b % 2};
#pragma GCC unroll 16
    for (std::size_t part = 0; part < sizeof(Slot) / sizeof(Vector); ++part) {
      target[part] = (a[part] ^ flip_a) & (b[part] ^ flip_b);
    }
  }
}

/// An and-inverter graph with the runtime's advantages: flat code, free inverters, reused slots.
class BitParallel {
 public:
  explicit BitParallel(const Circuit& circuit) : literals_(circuit.size()) {
    // Slot 0 is false, and the inputs follow. At first, every gate has a slot of its own.
    inputs_ = static_cast<std::uint32_t>(relucc::column_count(circuit.inputs()));
    std::uint32_t next_input = 1;
    for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
      const Wire wire = relucc::wire_at(gate);
      if (circuit.kind(wire) == GateKind::input) {
        for (std::size_t bit = 0; bit < circuit.type(wire).columns(); ++bit) {
          literals_[gate].push_back(2 * next_input++);
        }
      } else {
        literals_[gate] = translate(circuit.gate(wire));
      }
    }
    for (const Wire wire : circuit.output_wires()) {
      outputs_.insert(outputs_.end(), of(wire).begin(), of(wire).end());
    }
    reuse_slots();
  }

  void run() { simulate(gates_, slots_.data()); }

  /// Whether it gives these outputs for the first of these inputs, both a byte a bit.
  bool agrees(std::span<const std::uint8_t> inputs, std::span<const std::uint8_t> outputs) {
    for (std::size_t at = 0; at < simulated_samples * inputs_; ++at) {
      const std::size_t sample = at / inputs_;
      slots_[1 + at % inputs_].words.at(sample / 64) |= std::uint64_t{inputs[at]} << (sample % 64);
    }
    run();
    for (std::size_t at = 0; at < simulated_samples * outputs_.size(); ++at) {
      const std::size_t sample = at / outputs_.size();
      const Literal output = outputs_[at % outputs_.size()];
      if (((slots_[output / 2].words.at(sample / 64) >> (sample % 64)) ^ output) % 2 !=
          outputs[at]) {
        return false;
      }
    }
    return true;
  }

 private:
  [[nodiscard]] const std::vector<Literal>& of(Wire wire) const { return literals_[index(wire)]; }

  std::vector<Literal> translate(const relucc::Gate& gate) {
    std::vector<Literal> bits;
    for (const Wire operand : gate.operands) {
      bits.insert(bits.end(), of(operand).begin(), of(operand).end());
    }
    if (gate.kind == GateKind::concat || gate.kind == GateKind::identity) {
      return bits;
    }
    if (gate.type.is_bit()) {
      if (gate.kind == GateKind::constant) {
        return {static_cast<Literal>(gate.parameters[0])};
      }
      if (gate.kind == GateKind::slice) {
        return {bits[static_cast<std::size_t>(gate.parameters[0])]};
      }
      if (gate.kind == GateKind::bit_not) {
        return {bits[0] ^ 1U};
      }
      if (gate.kind == GateKind::bit_and && bits.size() == 2) {
        const auto target = static_cast<std::uint32_t>(1 + inputs_ + gates_.size());
        gates_.push_back({target, bits[0], bits[1]});
        return {2 * target};
      }
    }
    throw relucc::InputError("the source is not an and-inverter graph");
  }

  void reuse_slots() {
    std::vector<std::uint32_t> readers(1 + inputs_ + gates_.size());
    std::fill_n(readers.begin(), 1 + inputs_, 1);  // these keep their slots
    for (const AndGate& gate : gates_) {
      ++readers[gate.a / 2];
      ++readers[gate.b / 2];
    }
    for (const Literal output : outputs_) {
      ++readers[output / 2];
    }
    relucc::Slots places(std::move(readers));
    for (std::uint32_t input = 0; input <= inputs_; ++input) {
      places.write(input);
    }
    const auto read = [&](Literal literal) { return 2 * places.read(literal / 2) + literal % 2; };
    for (AndGate& gate : gates_) {
      gate.target = places.write(gate.target);
      gate.a = read(gate.a);
      gate.b = read(gate.b);
    }
    std::ranges::transform(outputs_, outputs_.begin(), read);
    slots_.resize(places.count());
  }

  std::vector<std::vector<Literal>> literals_;
  std::uint32_t inputs_ = 0;
  std::vector<AndGate> gates_;
  std::vector<Literal> outputs_;
  std::vector<Slot> slots_;
};

double cpu_clock() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The best of the runs that fit in 0.4 s, and of at least three.
double samples_a_second(std::size_t samples, double (*clock)(), const std::function<void()>& run) {
  double best = 0;
  double total = 0;
  for (int runs = 0; runs < 3 || total < 0.4; ++runs) {
    const double start = clock();
    run();
    const double seconds = clock() - start;
    total += seconds;
    best = std::max(best, static_cast<double>(samples) / seconds);
  }
  return best;
}

/// A batch of random bits, with room for its outputs.
struct Workload {
  Workload(const relucc::Evaluator& evaluator, std::size_t count)
      : samples(count),
        inputs(count * evaluator.input_columns()),
        outputs(count * evaluator.output_columns()) {
    std::ranges::generate(inputs, [random = std::mt19937(1)]() mutable { return random() % 2; });
  }

  double rate(const relucc::Evaluator& evaluator, std::size_t threads, double (*clock)()) {
    return samples_a_second(samples, clock, [&] {
      evaluator.run(relucc::row_major(inputs, samples), outputs, {.threads = threads});
    });
  }

  std::size_t samples;
  std::vector<std::uint8_t> inputs;
  std::vector<std::uint8_t> outputs;
};

/// On a batch of 50 ms, beside which starting a thread is nothing.
double gain_from_two_threads(const relucc::Evaluator& evaluator, double rate) {
  Workload work(evaluator, static_cast<std::size_t>(std::clamp(0.05 * rate, 1e4, 1e6)));
  return work.rate(evaluator, 2, wall_clock) / work.rate(evaluator, 1, wall_clock);
}

void report(const std::vector<std::string>& files) {
  constexpr std::size_t samples = 1 << 15;
  const relucc::Network network = relucc::load_network(files[0]);
  const relucc::Evaluator evaluator(network);
  Workload work(evaluator, samples);
  const double in_lanes =
      work.rate(relucc::Evaluator(network, {.lanes = evaluator.lanes()}), 1, cpu_clock);
  const double rate = work.rate(evaluator, 1, cpu_clock);
  std::string fields = fmt::format(
      R"("target": "{}", "lanes": "{}", "one_by_cpu": {:.0f}, "one": {:.0f}, "gain": {:.3f})",
      relucc::best_kernels().target, to_string(evaluator.lanes()), rate,
      work.rate(evaluator, 1, wall_clock), gain_from_two_threads(evaluator, rate));
  fields += fmt::format(R"(, "in_lanes": {:.0f})", in_lanes);
  if (files.size() == 2) {
    BitParallel simulator(relucc::read_circuit(files[1]));
    if (!simulator.agrees(work.inputs, work.outputs)) {
      throw relucc::InputError("the network and the source differ");
    }
    const double ceiling = samples_a_second(samples, cpu_clock, [&] {
      for (std::size_t done = 0; done < samples; done += simulated_samples) {
        simulator.run();
      }
    });
    fields += fmt::format(R"(, "ceiling": {:.0f})", ceiling);
  }
  fmt::print("{{{}}}\n", fields);
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count != 2 && count != 3) {
      throw relucc::InputError("usage: throughput NET [AIG]");
    }
    report({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
