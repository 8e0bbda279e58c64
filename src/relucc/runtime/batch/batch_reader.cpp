#include "relucc/runtime/batch/batch_reader.hpp"

#include <fmt/format.h>

#include <utility>

#include "relucc/io/npy.hpp"
#include "relucc/runtime/batch/csv_batch.hpp"

namespace relucc {
namespace {

class NpyBatch final : public BatchReader {
 public:
  NpyBatch(InputFile file, std::size_t columns)
      : name_(file.name()), array_(std::move(file), columns), columns_(columns) {}

  [[nodiscard]] BatchFormat format() const override { return BatchFormat::npy; }
  [[nodiscard]] std::optional<std::size_t> samples() const override { return array_.samples(); }
  [[nodiscard]] std::size_t bytes_per_sample() const override {
    return columns_ * size_of(array_.element());
  }
  void read(std::size_t most, Chunk& chunk) override {
    chunk.batch = array_.read(most, chunk.bytes);
    chunk.first_row = std::exchange(rows_, rows_ + chunk.batch.samples);
  }
  [[nodiscard]] InputError locate(const Chunk& chunk, const SampleError& error) const override {
    return {
        {name_},
        fmt::format("row {} (counting from 0), {}", chunk.first_row + error.row(), error.cause())};
  }

 private:
  std::string name_;
  NpyReader array_;
  std::size_t columns_;
  std::size_t rows_ = 0;
};

class SingleSample final : public BatchReader {
 public:
  explicit SingleSample(std::vector<double> sample) : sample_(std::move(sample)) {}

  [[nodiscard]] BatchFormat format() const override { return BatchFormat::csv; }
  [[nodiscard]] std::optional<std::size_t> samples() const override { return 1; }
  [[nodiscard]] std::size_t bytes_per_sample() const override {
    return sample_.size() * sizeof(double);
  }
  void read(std::size_t /*most*/, Chunk& chunk) override {
    chunk.batch = std::exchange(is_read_, true) ? Batch{} : row_major(sample_, 1);
  }
  [[nodiscard]] InputError locate(const Chunk& /*chunk*/, const SampleError& error) const override {
    return InputError(error.cause());
  }

 private:
  std::vector<double> sample_;
  bool is_read_ = false;
};

}  // namespace

std::optional<BatchFormat> batch_format(const std::filesystem::path& path) {
  const std::string extension = fold_case(path.extension().native());
  if (extension == ".npy") {
    return BatchFormat::npy;
  }
  if (extension == ".csv") {
    return BatchFormat::csv;
  }
  if (extension == ".vcd") {
    return BatchFormat::vcd;
  }
  return extension == ".json" ? std::optional(BatchFormat::json) : std::nullopt;
}

bool holds_array(InputFile& file) {
  const std::string start = file.peek(npy_magic.size());
  if (start.starts_with("PK\x03\x04")) {
    throw InputError({file.name()},
                     "this is a zip archive, as .npz and .xlsx are; save it as .npy or .csv");
  }
  return start == npy_magic || batch_format(file.name()) == BatchFormat::npy;
}

std::unique_ptr<BatchReader> open_batch(InputFile file, std::span<const Port> ports, bool restores,
                                        InputHandling handling) {
  if (holds_array(file)) {
    return std::make_unique<NpyBatch>(std::move(file), column_count(ports));
  }
  if (ports.empty()) {
    throw InputError({file.name()}, "the network has no inputs, so there is no column to read");
  }
  return csv_batch(std::move(file), ports, restores, handling);
}

std::unique_ptr<BatchReader> batch_of_one(std::vector<double> sample) {
  return std::make_unique<SingleSample>(std::move(sample));
}

}  // namespace relucc
