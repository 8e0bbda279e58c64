#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "relucc/core/limits.hpp"

namespace relucc {

[[nodiscard]] inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// What a gzip file holds, with its members end to end. Throws InputError if it is damaged, or
/// holds more than `most` bytes: by default the limit for a stream, whose size is unknown too.
[[nodiscard]] std::string gunzip(std::string_view bytes, std::string_view file,
                                 std::size_t most = limits::file_bytes / 8);

/// "adder.aig" for "adder.aig.gz", in any letter case.
[[nodiscard]] std::string_view without_gz(std::string_view file);

}  // namespace relucc
