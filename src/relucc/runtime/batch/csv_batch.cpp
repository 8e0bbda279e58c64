#include "relucc/runtime/batch/csv_batch.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/runtime/batch/sample_text.hpp"

namespace relucc {
namespace {

/// The quick way, for a valid value that is written as a short whole number. False for any other.
bool append_plain_value(const Type& type, std::string_view cell, std::vector<double>& numbers) {
  std::int64_t value = 0;
  const char* const last = std::to_address(cell.end());
  const auto [end, error] = std::from_chars(std::to_address(cell.begin()), last, value);
  if (error != std::errc() || end != last) {
    return false;
  }
  if (!type.is_bits()) {
    if (!type.range().contains(static_cast<double>(value))) {
      return false;
    }
    numbers.push_back(static_cast<double>(value));
    return true;
  }
  if (value < 0 ||
      std::cmp_greater(std::bit_width(static_cast<std::uint64_t>(value)), type.columns())) {
    return false;
  }
  for (std::size_t bit = 0; bit < type.columns(); ++bit, value /= 2) {
    numbers.push_back(static_cast<double>(value % 2));
  }
  return true;
}

class CsvBatch final : public BatchReader {
 public:
  CsvBatch(InputFile file, std::span<const Port> ports, bool restores, InputHandling handling)
      : name_(file.name()),
        table_(std::move(file), list_of(ports, &Port::name)),
        columns_(static_cast<const CsvRow&>(table_)),
        ports_(ports.begin(), ports.end()),
        handling_(handling),
        restores_(restores) {}

  [[nodiscard]] BatchFormat format() const override { return BatchFormat::csv; }
  [[nodiscard]] std::optional<std::size_t> samples() const override { return std::nullopt; }
  [[nodiscard]] std::size_t bytes_per_sample() const override {
    return sizeof(std::size_t) + column_count(ports_) * sizeof(double);
  }
  [[nodiscard]] std::vector<std::string> header() const override { return table_.header(); }

  void read(std::size_t most, Chunk& chunk) override {
    start(chunk, rows_);
    for (; chunk.lines.size() < most && table_.next(); ++rows_) {
      append_sample(table_, chunk);
    }
    chunk.batch = row_major(chunk.numbers, chunk.lines.size());
  }

  bool take(std::size_t most, Chunk& chunk) override {
    chunk.turn = taken_++;
    return table_.cut(most, chunk.text);
  }

  // A chunk depends on those before it for its row numbers, and for which mark is the decimal one.
  // It is parsed ahead of its turn with what is known so far. In its turn it is parsed again if
  // more has been learnt since, or if it failed.
  void parse(Chunk& chunk) override {
    std::optional<TableNumbers> assumed;
    TableNumbers learnt;
    std::unique_lock lock(mutex_);
    try {
      assumed = learnt = numbers_;
      lock.unlock();
      parse_rows(chunk, 0, learnt);
    } catch (...) {
      assumed.reset();
    }
    if (!lock) {
      lock.lock();
    }
    turn_changed_.wait(lock, [&] { return parsed_ == chunk.turn; });
    // The next chunk cannot wake until this one lets go of the lock, whether or not it throws.
    ++parsed_;
    turn_changed_.notify_all();
    if (assumed == numbers_) {
      numbers_ = std::move(learnt);
    } else {
      parse_rows(chunk, rows_, numbers_);
    }
    chunk.first_row = std::exchange(rows_, rows_ + chunk.batch.samples);
  }

  [[nodiscard]] InputError locate(const Chunk& chunk, const SampleError& error) const override {
    return row_error(chunk.lines[error.row()], chunk.first_row + error.row(), error.cause());
  }

 private:
  [[nodiscard]] InputError row_error(std::size_t line, std::size_t row,
                                     std::string_view cause) const {
    return {{name_, line}, fmt::format("data row {}, {}", row + 1, cause)};
  }

  static void start(Chunk& chunk, std::size_t first_row) {
    chunk.first_row = first_row;
    chunk.numbers.clear();
    chunk.lines.clear();
  }

  void parse_rows(Chunk& chunk, std::size_t first_row, TableNumbers& numbers) const {
    CsvRow row = columns_;
    row.numbers() = numbers;
    start(chunk, first_row);
    for (std::size_t index = 0; index < chunk.text.rows.size(); ++index) {
      if (row.move_to(chunk.text, index)) {
        append_sample(row, chunk);
      }
    }
    if (chunk.text.failure) {
      std::rethrow_exception(chunk.text.failure);
    }
    chunk.batch = row_major(chunk.numbers, chunk.lines.size());
    numbers = row.numbers();
  }

  void append_sample(CsvRow& row, Chunk& chunk) const {
    for (std::size_t port = 0; port < ports_.size(); ++port) {
      if (!append_plain_value(ports_[port].type, row.cell(port), chunk.numbers)) {
        const std::vector<double> columns =
            read_cell(row, port, chunk.first_row + chunk.lines.size());
        chunk.numbers.insert(chunk.numbers.end(), columns.begin(), columns.end());
      }
    }
    chunk.lines.push_back(row.location().line);
  }

  std::vector<double> read_cell(CsvRow& row, std::size_t port, std::size_t row_number) const {
    const Type& type = ports_[port].type;
    // Where no fraction is expected, 1.000 is as likely to be a thousand that is out of range.
    const bool is_whole = type.fraction() == 0 && handling_ == InputHandling::checked && !restores_;
    const double largest = type.is_bits() ? type.value_count() : type.range().magnitude();
    const std::string text =
        row.number(port, is_whole ? std::numeric_limits<double>::infinity() : largest);
    try {
      return parse_input(ports_[port], text, handling_, restores_);
    } catch (const InputError& error) {
      throw row_error(row.location().line, row_number,
                      fmt::format("port {}: {}", in_quotes(ports_[port].name), error.what()));
    }
  }

  std::string name_;
  CsvReader table_;
  /// For the parsers to copy, as `table_` changes under them.
  CsvRow columns_;
  std::vector<Port> ports_;
  InputHandling handling_;
  bool restores_;
  std::size_t taken_ = 0;

  // What the chunks that have had their turn add up to.
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::size_t parsed_ = 0;
  std::size_t rows_ = 0;
  TableNumbers numbers_;
};

}  // namespace

std::unique_ptr<BatchReader> csv_batch(InputFile file, std::span<const Port> ports, bool restores,
                                       InputHandling handling) {
  return std::make_unique<CsvBatch>(std::move(file), ports, restores, handling);
}

}  // namespace relucc
