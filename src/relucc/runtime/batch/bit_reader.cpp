#include "relucc/runtime/batch/bit_reader.hpp"

#include "relucc/runtime/batch/bit_kernels.hpp"
#include "relucc/runtime/batch/inputs.hpp"

namespace relucc {

bool read_bit_column(const Batch& batch, std::size_t column, std::size_t first, std::size_t samples,
                     std::uint8_t* bits) {
  const std::size_t size = size_of(batch.element);
  return batch.sample_stride == static_cast<std::ptrdiff_t>(size) &&
         best_bit_kernels().read_bits(address_of(batch, first, column), size,
                                      representation_of_one(batch.element), samples, bits);
}

const std::uint8_t* read_bit_rows(const Batch& batch, std::size_t first, std::size_t samples,
                                  std::vector<std::uint8_t>& storage) {
  const std::size_t size = size_of(batch.element);
  if (batch.column_stride != static_cast<std::ptrdiff_t>(size)) {
    return nullptr;
  }
  if (size == 1 && batch.sample_stride == static_cast<std::ptrdiff_t>(batch.columns)) {
    return reinterpret_cast<const std::uint8_t*>(address_of(batch, first, 0));
  }
  const BitKernels& kernels = best_bit_kernels();
  const std::uint64_t one = representation_of_one(batch.element);
  storage.resize(samples * batch.columns);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    if (!kernels.read_bits(address_of(batch, first + sample, 0), size, one, batch.columns,
                           storage.data() + sample * batch.columns)) {
      return nullptr;
    }
  }
  return storage.data();
}

}  // namespace relucc
