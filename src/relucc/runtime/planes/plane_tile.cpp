#include "relucc/runtime/planes/plane_tile.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "relucc/runtime/batch/bit_reader.hpp"
#include "relucc/runtime/steps/step_views.hpp"

namespace relucc {
namespace {

std::size_t bytes_for(std::size_t samples) { return (samples + 7) / 8; }

}  // namespace

void PlaneTile::for_blocks(const auto& visit) const {
  std::uint8_t* block = memory_.get() + code_.scratch_planes * plane_bytes_;
  for (std::size_t first = 0; first < samples_; first += 8 * plane_bytes_) {
    visit(block, first, std::min(8 * plane_bytes_, samples_ - first));
    block += code_.planes * plane_bytes_;
  }
}

PlaneTile::PlaneTile(const PlaneCode& code, std::size_t most_samples)
    : code_(code),
      plane_bytes_(code.plane_bytes != 0 ? code.plane_bytes : width_for(most_samples) / 8),
      memory_(hwy::AllocateAligned<std::uint8_t>(code.scratch_planes * plane_bytes_ +
                                                 code.planes * width_for(most_samples) / 8 + 1)),
      samples_(most_samples) {
  if (!memory_) {
    throw std::bad_alloc();
  }
  // The inputs' spare bytes, and the interpreter's plane of zeros.
  for_blocks([&](std::uint8_t* block, std::size_t /*first*/, std::size_t /*samples*/) {
    std::fill_n(block, std::min(code.inputs + 1, code.planes) * plane_bytes_, 0);
  });
}

void PlaneTile::load(std::size_t first_column, const Batch& batch, std::size_t first,
                     std::size_t samples, const InputRules& rules, InputHandling handling) {
  samples_ = samples;
  for_blocks([&](std::uint8_t* block, std::size_t start, std::size_t count) {
    std::uint8_t* const planes = block + first_column * plane_bytes_;
    const Batch rows = some_rows(batch, first + start, count);
    if (load_columns(rows, planes) || load_rows(rows, planes)) {
      return;
    }
    std::vector<double> values(batch.columns);
    bytes_.clear();
    for (std::size_t sample = 0; sample < count; ++sample) {
      rules.read(batch, first + start + sample, handling, values);
      for (const double value : values) {
        bytes_.push_back(value == 0 ? 0 : 1);
      }
    }
    (void)load_bytes(bytes_.data(), count, batch.columns, planes);
  });
}

void PlaneTile::execute() {
  for_blocks([&](std::uint8_t* block, std::size_t /*first*/, std::size_t /*samples*/) {
    code_.run(block, memory_.get(), plane_bytes_);
  });
}

void PlaneTile::store(std::size_t first_column, std::size_t columns, std::uint8_t* rows) {
  for_blocks([&](std::uint8_t* block, std::size_t first, std::size_t samples) {
    store_bytes(block + code_.plane_of_output(first_column) * plane_bytes_, samples, columns,
                rows + first * columns);
  });
}

void PlaneTile::store(std::size_t first_column, std::size_t columns, double* rows) {
  bytes_.resize(samples_ * columns);
  store(first_column, columns, bytes_.data());
  std::ranges::copy(bytes_, rows);
}

void PlaneTile::feed_back(std::size_t first_column, std::size_t columns) {
  if (code_.first_next_state != first_column) {
    for_blocks([&](std::uint8_t* block, std::size_t /*first*/, std::size_t /*samples*/) {
      std::memmove(block + first_column * plane_bytes_,
                   block + code_.first_next_state * plane_bytes_, columns * plane_bytes_);
    });
  }
}

void PlaneTile::run_packed(const PackedBatch& batch, std::size_t first, std::size_t samples,
                           const InputRules& /*rules*/) {
  samples_ = samples;
  const std::size_t block_bytes = code_.planes * plane_bytes_;
  std::uint8_t* const blocks = memory_.get() + code_.scratch_planes * plane_bytes_;
  // A column at a time, since each lies in a stretch of memory of its own.
  kernels_.copy_planes({batch.inputs + first / 8, batch.bytes, plane_bytes_},
                       {blocks, plane_bytes_, block_bytes}, code_.inputs, samples / 8,
                       plane_bytes_);
  execute();
  kernels_.copy_planes({blocks + code_.first_output * plane_bytes_, plane_bytes_, block_bytes},
                       {batch.outputs + first / 8, batch.bytes, plane_bytes_}, code_.plain_outputs,
                       samples / 8, plane_bytes_);
}

/// A stream's steps lie end to end, so several can be transposed at once as if they were one row.
bool PlaneTile::run_steps(const Sequences& inputs, std::uint8_t* outputs,
                          std::size_t sample_stride) {
  const Batch& first = inputs.first;
  const bool is_held = inputs.stride == 0 || first.columns == 0;
  if (!is_held &&
      inputs.stride != static_cast<std::ptrdiff_t>(first.columns * size_of(first.element))) {
    return false;
  }
  samples_ = first.samples;
  const std::size_t input_bytes = first.columns * plane_bytes_;
  const std::size_t output_bytes = code_.plain_outputs * plane_bytes_;
  const std::size_t block_bytes = inputs.count * (input_bytes + output_bytes);
  step_planes_.resize(block_bytes * ((samples_ - 1) / (8 * plane_bytes_) + 1) + 1);
  const auto planes_from = [&](std::size_t sample) {
    return step_planes_.data() + sample / (8 * plane_bytes_) * block_bytes;
  };
  Batch wide = first;
  if (first.columns == 1) {
    wide.column_stride = static_cast<std::ptrdiff_t>(size_of(first.element));
  }
  wide.columns *= is_held ? 1 : inputs.count;
  bool are_bits = true;
  for_blocks([&](std::uint8_t* /*block*/, std::size_t start, std::size_t count) {
    are_bits &= wide.columns == 0 || load_rows(some_rows(wide, start, count), planes_from(start));
  });
  if (!are_bits) {
    return false;
  }
  const std::size_t results = inputs.count * input_bytes;
  for (std::size_t step = 0; step < inputs.count; ++step) {
    for_blocks([&](std::uint8_t* block, std::size_t start, std::size_t /*count*/) {
      std::copy_n(planes_from(start) + (is_held ? 0 : step * input_bytes), input_bytes, block);
      code_.run(block, memory_.get(), plane_bytes_);
      std::copy_n(block + code_.first_output * plane_bytes_, output_bytes,
                  planes_from(start) + results + step * output_bytes);
    });
    feed_back(first.columns, code_.inputs - first.columns);
  }
  const std::size_t columns = inputs.count * code_.plain_outputs;
  for_blocks([&](std::uint8_t* /*block*/, std::size_t start, std::size_t count) {
    if (outputs != nullptr) {
      bytes_.resize(count * columns);
      store_bytes(planes_from(start) + results, count, columns, bytes_.data());
      for (std::size_t sample = 0; sample < count; ++sample) {
        std::copy_n(bytes_.data() + sample * columns, columns,
                    outputs + (start + sample) * sample_stride);
      }
    }
  });
  return true;
}

void PlaneTile::store_bytes(const std::uint8_t* planes, std::size_t samples, std::size_t columns,
                            std::uint8_t* rows) {
  packed_.resize(bytes_for(samples) * columns);
  kernels_.transpose(planes, plane_bytes_, columns, bytes_for(samples), packed_.data(), columns);
  kernels_.unpack(packed_.data(), samples, columns, rows);
}

bool PlaneTile::load_columns(const Batch& rows, std::uint8_t* planes) {
  bytes_.resize(std::max(bytes_.size(), rows.samples));
  bool are_bits = true;
  for (std::size_t column = 0; are_bits && column < rows.columns; ++column) {
    are_bits = read_bit_column(rows, column, 0, rows.samples, bytes_.data()) &&
               kernels_.pack(bytes_.data(), rows.samples, 1, planes + column * plane_bytes_);
  }
  return are_bits;
}

bool PlaneTile::load_rows(const Batch& rows, std::uint8_t* planes) {
  const std::uint8_t* const bytes = read_bit_rows(rows, 0, rows.samples, bytes_);
  return bytes != nullptr && load_bytes(bytes, rows.samples, rows.columns, planes);
}

bool PlaneTile::load_bytes(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
                           std::uint8_t* planes) {
  packed_.resize(bytes_for(samples) * columns);
  if (!kernels_.pack(rows, samples, columns, packed_.data())) {
    return false;
  }
  kernels_.transpose(packed_.data(), columns, bytes_for(samples), columns, planes, plane_bytes_);
  return true;
}

}  // namespace relucc
