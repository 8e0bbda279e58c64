#pragma once

#include <cstddef>
#include <cstdint>

#include "relucc/runtime/batch/inputs.hpp"
#include "relucc/runtime/stepper.hpp"

namespace relucc {

/// Inputs and outputs as [columns, bytes], with eight samples in a byte.
struct PackedBatch {
  const std::uint8_t* inputs;
  std::uint8_t* outputs;
  std::size_t output_columns;
  std::size_t bytes;
};

/// One thread's working memory, in which a back end takes some samples through a network: load,
/// execute, store. This is all that batches and cells ask of a back end.
class Tile {
 public:
  Tile() = default;
  Tile(const Tile&) = delete;
  Tile(Tile&&) = delete;
  Tile& operator=(const Tile&) = delete;
  Tile& operator=(Tile&&) = delete;
  virtual ~Tile() = default;

  /// Gives the input columns from `first_column` on the values of some samples of a batch. Loads
  /// that fill one set of inputs must agree on `samples`. Throws SampleError.
  virtual void load(std::size_t first_column, const Batch& batch, std::size_t first,
                    std::size_t samples, const InputRules& rules, InputHandling handling) = 0;
  /// Uses up the inputs.
  virtual void execute() = 0;
  /// Some output columns, as [samples, columns]. Bytes are for outputs that are all certified bits.
  virtual void store(std::size_t first_column, std::size_t columns, std::uint8_t* rows) = 0;
  virtual void store(std::size_t first_column, std::size_t columns, double* rows) = 0;
  /// Gives the input columns from `first_column` on the values of the last `columns` outputs,
  /// which uses the outputs up.
  virtual void feed_back(std::size_t first_column, std::size_t columns) = 0;
  /// Loads, executes and stores some whole bytes of a batch. Throws SampleError.
  virtual void run_packed(const PackedBatch& batch, std::size_t first, std::size_t samples,
                          const InputRules& rules);
  /// A quick way through some steps of a cell, if the back end has one for these inputs; otherwise
  /// false, with nothing done. The outputs go to [samples, steps, columns], unless that is null.
  [[nodiscard]] virtual bool run_steps(const Sequences& /*inputs*/, std::uint8_t* /*outputs*/,
                                       std::size_t /*sample_stride*/) {
    return false;
  }
};

}  // namespace relucc
