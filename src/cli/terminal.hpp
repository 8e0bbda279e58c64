#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace relucc::cli {

/// A run of the library's stages.
enum class Job : std::uint8_t {
  read,
  lower,
  map,
  assemble,
  layer,
  prove,
  test,
  run,
  generate,
  lift,
  convert
};

/// The jobs that a command will do, in order, which share its progress from 0 to 100%.
void expect_jobs(const std::vector<Job>& jobs);
/// Shows how far work has come, on a line of standard error that later output replaces.
/// Does nothing unless that is a terminal.
void show_progress(std::string_view stage, std::size_t done, std::size_t total);
void clear_progress();

/// Prints a line on standard error, clear of any progress line.
void note(const std::string& message);
/// Prints on standard output, clear of any progress line.
void print(const std::string& text);

}  // namespace relucc::cli
