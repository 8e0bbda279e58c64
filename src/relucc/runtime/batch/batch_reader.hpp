#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "relucc/io/csv.hpp"
#include "relucc/io/input_file.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc {

/// VCD is for the steps of a cell alone.
enum class BatchFormat : std::uint8_t { npy, csv, json, vcd };

/// By the extension, in any letter case.
[[nodiscard]] std::optional<BatchFormat> batch_format(const std::filesystem::path& path);

/// Consecutive samples of a file. Each read reuses the storage of the last.
struct Chunk {
  /// A view of `bytes` or of `numbers`.
  Batch batch;
  std::size_t first_row = 0;
  std::vector<char> bytes;
  std::vector<double> numbers;
  /// For a text file, the line of each sample.
  std::vector<std::size_t> lines;
  /// Between `take` and `parse`: the rows, and how many chunks came before them.
  CsvText text;
  std::size_t turn = 0;
};

/// A source of samples, read a chunk at a time. Bad input throws InputError.
class BatchReader {
 public:
  BatchReader() = default;
  BatchReader(const BatchReader&) = delete;
  BatchReader(BatchReader&&) = delete;
  BatchReader& operator=(const BatchReader&) = delete;
  BatchReader& operator=(BatchReader&&) = delete;
  virtual ~BatchReader() = default;

  [[nodiscard]] virtual BatchFormat format() const = 0;
  /// Where the file says so in advance.
  [[nodiscard]] virtual std::optional<std::size_t> samples() const = 0;
  [[nodiscard]] virtual std::size_t bytes_per_sample() const = 0;
  /// The names of all a table's columns, read or not.
  [[nodiscard]] virtual std::vector<std::string> header() const { return {}; }
  /// The next samples, at most `most`; none at the end.
  virtual void read(std::size_t most, Chunk& chunk) = 0;
  /// In place of `read`, for several threads. They take chunks in turn, until that gives false, and
  /// then each must parse its own, which may prove to have no samples.
  virtual bool take(std::size_t most, Chunk& chunk) {
    read(most, chunk);
    return chunk.batch.samples != 0;
  }
  virtual void parse(Chunk& /*chunk*/) {}
  /// The evaluator's complaint about a row of the chunk, with its place in the file. This and
  /// `samples` may be called while another thread reads.
  [[nodiscard]] virtual InputError locate(const Chunk& chunk, const SampleError& error) const = 0;
};

/// Whether the file is a .npy array and not CSV, by its content or its name.
[[nodiscard]] bool holds_array(InputFile& file);

/// Opens a .npy or CSV file of values for the ports, whose network may restore them.
[[nodiscard]] std::unique_ptr<BatchReader> open_batch(InputFile file, std::span<const Port> ports,
                                                      bool restores, InputHandling handling);
[[nodiscard]] inline std::unique_ptr<BatchReader> open_batch(InputFile file, const Network& network,
                                                             InputHandling handling) {
  return open_batch(std::move(file), network.inputs, network.restores, handling);
}

/// A batch of just this sample.
[[nodiscard]] std::unique_ptr<BatchReader> batch_of_one(std::vector<double> sample);

}  // namespace relucc
