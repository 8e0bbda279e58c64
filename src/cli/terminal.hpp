#pragma once

#include <cstddef>
#include <string_view>

namespace relucc::cli {

/// Shows how far work has come, on a line of standard error that later output replaces.
/// Does nothing unless that is a terminal.
void show_progress(std::string_view stage, std::size_t done, std::size_t total);
void clear_progress();

}  // namespace relucc::cli
