#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "relucc/runtime/evaluator.hpp"

namespace relucc {

/// A view of a cell's inputs, without its state, for some steps of some streams.
struct Sequences {
  /// The first step, with a sample for each stream.
  Batch first;
  std::size_t count = 1;
  /// The bytes from one step to the next. With 0, the inputs are held.
  std::ptrdiff_t stride = 0;
};

/// Runs a cell, step after step, on any number of independent streams. It holds their state, and
/// keeps no reference to the cell. Outputs are read before each edge.
///
///     Stepper counter(cell);
///     const std::vector<double> count = counter.step(std::vector{1.0});
class Stepper {
 public:
  /// One stream, at reset. A network with no state is a cell whose steps are independent.
  explicit Stepper(const Network& cell, const RunOptions& options = {});
  /// The same for another stepper's cell. The two share what is prepared for it, such as its code.
  Stepper(const Stepper& same_cell, const RunOptions& options);
  Stepper(const Stepper&) = delete;
  Stepper(Stepper&& other) noexcept;
  Stepper& operator=(const Stepper&) = delete;
  Stepper& operator=(Stepper&& other) noexcept;
  ~Stepper();

  /// The inputs and the outputs are counted without the state.
  [[nodiscard]] std::size_t input_columns() const;
  [[nodiscard]] std::size_t output_columns() const;
  [[nodiscard]] std::size_t state_columns() const;
  [[nodiscard]] std::size_t streams() const;
  /// Whether the outputs and the state are certified to be 0 or 1, so that `run` can give bytes.
  [[nodiscard]] bool gives_bits() const;

  /// Starts afresh, with this many streams at reset.
  void reset(std::size_t streams = 1);
  /// Starts afresh, with a stream for each row of [streams, state columns]. Throws SampleError.
  void set_state(const Batch& states);
  /// [streams, state columns], after the last edge.
  [[nodiscard]] std::vector<double> state() const;
  /// [streams, output columns], of each stream's last step; zeros before the first.
  [[nodiscard]] std::vector<double> outputs() const;
  /// How many steps a stream has taken since it started.
  [[nodiscard]] std::uint64_t steps(std::size_t stream = 0) const;

  /// From now on a stream stops after a step in which this output is not 0: it keeps its state, and
  /// repeats its outputs. An empty name asks for no stop. Streams that had stopped go on.
  void stop_at(std::string_view port);
  /// How many streams have not stopped.
  [[nodiscard]] std::size_t running() const;

  /// One step, from [streams, input columns] to [streams, output columns].
  std::vector<double> step(std::span<const double> inputs);
  /// Many steps, in working memory that does not grow with them. `outputs` is [streams, steps,
  /// output columns], or is empty to keep none. Returns the steps that the last stream to stop
  /// took. Reports progress. If anything is thrown, no step has been taken; the row of a
  /// SampleError counts the rows of [streams, steps].
  std::size_t run(const Sequences& inputs, std::span<double> outputs = {});
  /// The same, where gives_bits holds.
  std::size_t run(const Sequences& inputs, std::span<std::uint8_t> outputs);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace relucc
