#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>

#include "relucc/runtime/batch/batch_reader.hpp"
#include "relucc/runtime/evaluator.hpp"

// A batch from its file through a network, in memory that does not grow with the batch.

namespace relucc {

struct StreamOptions {
  BatchFormat format = BatchFormat::csv;
  RunOptions run = {};
  /// The most of the inputs and outputs that a thread has in hand, unless one sample is more.
  std::size_t chunk_bytes = std::size_t{16} << 20;
  /// Whether text gives the values of signed ports as signed.
  bool with_signs = false;
};

/// Writes the outputs to a file, whole or not at all.
void stream_to_file(const Network& network, BatchReader& reader, const std::filesystem::path& path,
                    const StreamOptions& options);

/// Hands them, as CSV or JSON, to `write` piece by piece, from any thread.
void stream_as_text(const Network& network, BatchReader& reader,
                    const std::function<void(std::string_view)>& write,
                    const StreamOptions& options);

}  // namespace relucc
