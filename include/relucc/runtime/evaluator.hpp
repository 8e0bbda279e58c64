#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "relucc/core/batch.hpp"
#include "relucc/core/error.hpp"
#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// What becomes of a value outside its port's type. NaN and the infinities are always refused.
enum class InputHandling : std::uint8_t {
  /// It is refused, unless the network restores it.
  checked,
  /// It is evaluated as it is, in float64, and the outputs may lie outside their types.
  real,
  /// It is rounded toward zero onto the port's grid, and then saturated (the paper's Example 1).
  round,
};

/// How a network is run. Results do not depend on it. Only a certified network from bits to bits,
/// with whole weights, can leave the lanes; for any other, the last three are an InputError.
enum class Engine : std::uint8_t {
  /// Whichever is quickest, counting the time to prepare it. What is prepared is kept.
  automatic,
  /// The fastest that this network and this machine allow, however few the samples.
  native,
  /// Arithmetic on the weights, with a vector lane for each sample.
  lanes,
  /// The logic that the weights compute, optimised, with a bit for each sample.
  interpreter,
  /// The same as machine code for one instruction set.
  avx2,
  avx512,
};

struct EvaluatorOptions {
  /// Unset, no claim is read: the weights are evaluated in float64, whatever the file says.
  bool trust_certificate = true;
  /// int8, int16, float32 or float64. Left out: the narrowest that the certificate allows, and for
  /// large batches from bits to bits, as few binary digits of that format as each row needs.
  std::optional<NumberFormat> lanes = {};
};

struct RunOptions {
  InputHandling inputs = InputHandling::checked;
  /// The most threads to use; 0 for one a core. Results do not depend on it.
  std::size_t threads = 0;
  Engine engine = Engine::automatic;
};

/// A refused value. Reads as "row 3, port a: ...", with rows counted from 0.
class SampleError : public InputError {
 public:
  SampleError(std::size_t row, const std::string& cause);
  /// The first row of the batch that has such a value.
  [[nodiscard]] std::size_t row() const { return row_; }
  /// The message without the row: "port a: ...".
  [[nodiscard]] std::string cause() const;

 private:
  std::size_t row_;
};

/// A network's weights, laid out for fast evaluation. It keeps no reference to the network. Copies
/// are cheap, and any number of threads may call one at once.
class Evaluator {
 public:
  /// Throws InputError if the options ask for lanes that the certificate does not cover.
  explicit Evaluator(const Network& network, const EvaluatorOptions& options = {});

  [[nodiscard]] std::size_t input_columns() const;
  [[nodiscard]] std::size_t output_columns() const;
  /// The format in which valid inputs are evaluated. With int16, rows that fit bytes may use them.
  [[nodiscard]] NumberFormat lanes() const;
  /// Whether every output is certified to be 0 or 1, so that `run` can give bytes.
  [[nodiscard]] bool gives_bits(InputHandling inputs = InputHandling::checked) const;

  /// Fills `outputs`, [samples, output columns] in row-major order. Working memory does not grow
  /// with the batch. Throws SampleError, or InputError for a wrong shape. Reports progress.
  void run(const Batch& inputs, std::span<double> outputs, const RunOptions& options = {}) const;
  /// The same, where gives_bits holds.
  void run(const Batch& inputs, std::span<std::uint8_t> outputs,
           const RunOptions& options = {}) const;
  /// The same for `samples` rows of doubles.
  [[nodiscard]] std::vector<double> run(std::span<const double> inputs, std::size_t samples = 1,
                                        const RunOptions& options = {}) const;
  /// For a network from bits to bits: `inputs` is [input columns, bytes] and `outputs` is [output
  /// columns, bytes], with sample s of a column in bit s % 8 of its byte s / 8. Throws SampleError
  /// if an uncertified network gives something other than a bit.
  void run_packed(std::span<const std::uint8_t> inputs, std::span<std::uint8_t> outputs,
                  const RunOptions& options = {}) const;

 private:
  class State;
  std::shared_ptr<const State> state_;
};

/// Every value for one sample, in float64: the inputs, the neurons, and after them the outputs.
/// Throws InputError for a refused input.
[[nodiscard]] std::vector<double> evaluate_values(const Network& network,
                                                  std::span<const double> inputs,
                                                  InputHandling handling = InputHandling::checked);

}  // namespace relucc
