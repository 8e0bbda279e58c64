#include "relucc/runtime/planes/plane_tile.hpp"

#include <algorithm>
#include <new>

#include "relucc/runtime/batch/bit_reader.hpp"

namespace relucc {

PlaneTile::PlaneTile(const PlaneProgram& program, const InputRules& rules, std::size_t most_samples)
    : program_(program),
      rules_(rules),
      slot_bytes_(width_for(most_samples) / 8),
      slots_(hwy::AllocateAligned<std::uint8_t>(program.slot_count * slot_bytes_)) {
  if (!slots_) {
    throw std::bad_alloc();
  }
  // The inputs' spare bytes, and the slot of zeros.
  std::fill_n(slots_.get(), (rules.columns() + 1) * slot_bytes_, 0);
}

void PlaneTile::evaluate(const Batch& batch, std::size_t first, std::size_t samples,
                         InputHandling handling, std::span<std::uint8_t> outputs) {
  execute(batch, first, samples, handling);
  store(outputs.data() + first * program_.outputs);
}

void PlaneTile::evaluate(const Batch& batch, std::size_t first, std::size_t samples,
                         InputHandling handling, std::span<double> outputs) {
  execute(batch, first, samples, handling);
  bytes_.resize(samples * program_.outputs);
  store(bytes_.data());
  std::ranges::copy(bytes_, outputs.data() + first * program_.outputs);
}

void PlaneTile::execute(const Batch& batch, std::size_t first, std::size_t samples,
                        InputHandling handling) {
  samples_ = samples;
  if (!load_columns(batch, first) && !load_rows(batch, first)) {
    load_values(batch, first, handling);
  }
  best_kernels().run_adders(program_.adders, slots_.get(), slot_bytes_);
}

bool PlaneTile::load_columns(const Batch& batch, std::size_t first) {
  bytes_.resize(std::max(bytes_.size(), samples_));
  bool are_bits = true;
  for (std::size_t column = 0; are_bits && column < batch.columns; ++column) {
    are_bits = read_bit_column(batch, column, first, samples_, bytes_.data()) &&
               kernels_.pack(bytes_.data(), samples_, 1, slots_.get() + column * slot_bytes_);
  }
  return are_bits;
}

bool PlaneTile::load_rows(const Batch& batch, std::size_t first) {
  const std::uint8_t* const rows = read_bit_rows(batch, first, samples_, bytes_);
  return rows != nullptr && load_bytes(rows);
}

void PlaneTile::load_values(const Batch& batch, std::size_t first, InputHandling handling) {
  std::vector<double> values(batch.columns);
  bytes_.clear();
  for (std::size_t sample = 0; sample < samples_; ++sample) {
    rules_.read(batch, first + sample, handling, values);
    for (const double value : values) {
      bytes_.push_back(value == 0 ? 0 : 1);
    }
  }
  (void)load_bytes(bytes_.data());
}

bool PlaneTile::load_bytes(const std::uint8_t* rows) {
  const std::size_t columns = rules_.columns();
  packed_.resize(groups() * columns);
  if (!kernels_.pack(rows, samples_, columns, packed_.data())) {
    return false;
  }
  kernels_.transpose(packed_.data(), columns, groups(), columns, slots_.get(), slot_bytes_);
  return true;
}

void PlaneTile::store(std::uint8_t* rows) {
  const std::size_t columns = program_.outputs;
  packed_.resize(groups() * columns);
  kernels_.transpose(slots_.get() + (program_.slot_count - columns) * slot_bytes_, slot_bytes_,
                     columns, groups(), packed_.data(), columns);
  kernels_.unpack(packed_.data(), samples_, columns, rows);
}

}  // namespace relucc
