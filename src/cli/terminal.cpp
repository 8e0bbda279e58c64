#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include <algorithm>
#include <array>
#include <iterator>

#include "relucc/core/error.hpp"

namespace relucc::cli {
namespace {

struct Stage {
  Job job;
  std::string_view name;
  /// Roughly, the time that it takes beside the others.
  double weight;
};

/// A stage that is not here, or that comes again, is named but moves nothing.
constexpr std::array known_stages{Stage{Job::read, "reading", 2},
                                  Stage{Job::read, "building gates", 2},
                                  Stage{Job::lower, "lowering", 4},
                                  Stage{Job::map, "reading logic", 2},
                                  Stage{Job::map, "finding adders", 3},
                                  Stage{Job::map, "merging equal signals", 5},
                                  Stage{Job::map, "mapping", 70},
                                  Stage{Job::map, "writing cells", 3},
                                  Stage{Job::assemble, "assembling", 6},
                                  Stage{Job::layer, "copying values", 20},
                                  Stage{Job::prove, "testing", 5},
                                  Stage{Job::prove, "proving", 60},
                                  Stage{Job::prove, "reading the weights", 10},
                                  Stage{Job::prove, "comparing outputs", 5},
                                  Stage{Job::test, "testing", 100},
                                  Stage{Job::run, "running", 100},
                                  Stage{Job::generate, "generating", 2},
                                  Stage{Job::generate, "printing", 1},
                                  Stage{Job::lift, "lifting", 1},
                                  Stage{Job::convert, "exporting", 1}};

std::vector<Stage> expected_stages;
double share_done = 0;
std::atomic<bool> progress_is_showing = false;  // `run` prints from any of its threads

void write_error(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void expect_jobs(const std::vector<Job>& jobs) {
  expected_stages.clear();
  share_done = 0;
  for (const Job job : jobs) {
    std::ranges::copy_if(known_stages, std::back_inserter(expected_stages),
                         [&](const Stage& stage) { return stage.job == job; });
  }
}

void show_progress(std::string_view stage, std::size_t done, std::size_t total) {
  if (isatty(STDERR_FILENO) == 0) {
    return;
  }
  const double share = total == 0 ? 0 : static_cast<double>(done) / static_cast<double>(total);
  double whole = 0;
  double reached = 0;
  for (const Stage& expected : expected_stages) {
    reached = expected.name == stage ? whole + expected.weight * std::min(share, 1.0) : reached;
    whole += expected.weight;
  }
  share_done = std::max(share_done, reached > 0 ? reached / whole : 0);
  const std::string percent = share_done > 0 ? fmt::format("{:3.0f}% ", 100 * share_done) : "";
  write_error(fmt::format("\r{}{}...\x1b[K", percent, stage));
  progress_is_showing = true;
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
