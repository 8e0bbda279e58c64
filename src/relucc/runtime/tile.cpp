#include "relucc/runtime/tile.hpp"

#include <fmt/format.h>

#include <vector>

namespace relucc {

void Tile::run_packed(const PackedBatch& batch, std::size_t first, std::size_t samples,
                      const InputRules& rules) {
  const std::size_t inputs = rules.columns();
  std::vector<std::uint8_t> rows(samples * inputs);
  for (std::size_t column = 0; column < inputs; ++column) {
    const std::uint8_t* const plane = batch.inputs + column * batch.bytes + first / 8;
    for (std::size_t sample = 0; sample < samples; ++sample) {
      rows[sample * inputs + column] = (plane[sample / 8] >> sample % 8) % 2;
    }
  }
  load(0, row_major(rows, samples), 0, samples, rules, InputHandling::checked);
  execute();
  std::vector<double> outputs(samples * batch.output_columns);
  store(0, batch.output_columns, outputs.data());
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const std::size_t sample = at / batch.output_columns;
    const std::size_t column = at % batch.output_columns;
    if (outputs[at] != 0 && outputs[at] != 1) {
      throw SampleError(first + sample,
                        fmt::format("output column {} is {}, which cannot be packed as a bit",
                                    column, outputs[at]));
    }
    std::uint8_t& byte = batch.outputs[column * batch.bytes + (first + sample) / 8];
    byte = (sample % 8 == 0 ? 0 : byte) | (outputs[at] == 1 ? 1U : 0U) << sample % 8;
  }
}

}  // namespace relucc
