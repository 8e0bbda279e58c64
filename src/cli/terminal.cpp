#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "cli/source.hpp"

namespace relucc::cli {
namespace {

std::atomic<bool> progress_is_showing = false;  // `run` prints from any of its threads

void write_error(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void show_progress(std::string_view stage, std::size_t done, std::size_t total) {
  if (isatty(STDERR_FILENO) != 0) {
    const double percent =
        total == 0 ? 0 : 100 * static_cast<double>(done) / static_cast<double>(total);
    write_error(
        fmt::format("\r{}{}\x1b[K", stage, total == 0 ? "..." : fmt::format(" {:.0f}%", percent)));
    progress_is_showing = true;
  }
}

void clear_progress() {
  if (progress_is_showing.exchange(false)) {
    write_error("\r\x1b[K");
  }
}

void note(const std::string& message) {
  clear_progress();
  write_error(message + "\n");
}

void print(const std::string& text) {
  clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output");
  }
}

}  // namespace relucc::cli
