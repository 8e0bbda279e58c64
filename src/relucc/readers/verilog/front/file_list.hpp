#pragma once

#include <filesystem>

#include "relucc/readers/read.hpp"

namespace relucc::verilog {

/// Whether the name ends as that of a simulator's file list does.
[[nodiscard]] bool is_file_list(const std::filesystem::path& path);

/// Appends a list's sources to `options.more_files`, and likewise its folders and macros.
void add_file_list(const std::filesystem::path& list, ReadOptions& options);

}  // namespace relucc::verilog
