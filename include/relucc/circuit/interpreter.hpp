#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/circuit/circuit.hpp"

// The interpreter defines what a circuit means. It shares no code with the lowering.

namespace relucc {

/// The output columns for one sample's input columns. Throws InputError for a value outside its
/// port.
[[nodiscard]] std::vector<double> interpret(const Circuit& circuit, std::span<const double> inputs);

/// The same for `samples` rows, [samples, columns] in row-major order, 64 at a time.
[[nodiscard]] std::vector<double> interpret(const Circuit& circuit, std::span<const double> inputs,
                                            std::size_t samples);

/// Every wire's columns for one sample, indexed by wire.
[[nodiscard]] std::vector<std::vector<double>> interpret_wires(const Circuit& circuit,
                                                               std::span<const double> inputs);

/// Evaluates 64 samples at once. A column of bits is one word, with sample k in bit k; a number is
/// 64 words, each a double's representation. Inputs are not checked.
class Simulator {
 public:
  static constexpr std::size_t lanes = 64;

  /// The circuit must outlive the simulator. Numbers get only `width` lanes, to save memory.
  explicit Simulator(const Circuit& circuit, std::size_t width = lanes);

  /// Write the inputs here, and read any wire after `run`.
  [[nodiscard]] std::span<std::uint64_t> words(Wire wire) {
    return std::span(words_).subspan(starts_[index(wire)],
                                     starts_[index(wire) + 1] - starts_[index(wire)]);
  }
  void set(Wire wire, std::size_t lane, std::span<const double> columns);
  void get(Wire wire, std::size_t lane, std::span<double> columns);
  /// Lanes from `used` up may be left unevaluated.
  void run(std::size_t used = lanes);

 private:
  bool run_sliced(Wire wire);
  void run_by_lane(Wire wire, std::size_t used);
  void run_call(Wire wire, std::size_t used);
  void run_quantifier(Wire wire, std::size_t used);
  Simulator& enter(Wire wire);

  const Circuit* circuit_;
  std::size_t width_;
  std::vector<std::size_t> starts_;
  std::vector<std::uint64_t> words_;
  std::vector<std::unique_ptr<Simulator>> callees_;
};

}  // namespace relucc
