#pragma once

#include "relucc/runtime/batch/batch_reader.hpp"

namespace relucc {

/// A table with a column for each port. Its samples and its errors are the same however many
/// threads parse it.
[[nodiscard]] std::unique_ptr<BatchReader> csv_batch(InputFile file, std::span<const Port> ports,
                                                     bool restores, InputHandling handling);

}  // namespace relucc
