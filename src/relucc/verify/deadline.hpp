#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/core/progress.hpp"

namespace relucc::verification {

/// Unwinds a proof whose budget is spent. It never leaves the library.
class OutOfTime : public std::exception {};

/// Unwinds an attempt that no more time would help. Nor does this leave the library.
class OutOfReach : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void check_budget(double seconds) {
  if (!(seconds >= 0)) {
    throw InputError("the budget must be a number of seconds, 0 or more");
  }
}

class Deadline {
 public:
  explicit Deadline(double seconds = std::numeric_limits<double>::infinity()) : seconds_(seconds) {}

  [[nodiscard]] double seconds_left() const {
    return seconds_ - std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// Names the work that `check` reports from here on.
  void set_progress(std::string_view stage, std::size_t done, std::size_t total) {
    stage_ = stage;
    done_ = done;
    total_ = total;
  }

  /// Keeps the first thing that made the work hard, to be shown if time runs out.
  void blame(std::string obstacle) {
    if (obstacle_.empty()) {
      obstacle_ = std::move(obstacle);
    }
  }
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

  /// Throws OutOfTime, or whatever the progress observer does.
  void check() const {
    report_progress(stage_, done_, total_);
    if (seconds_left() <= 0) {
      throw OutOfTime();
    }
  }
  /// For loops whose turns take nanoseconds.
  void tick() {
    if (++ticks_ % 1024 == 0) {
      check();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  double seconds_;
  std::string_view stage_ = "starting";
  std::string obstacle_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  std::size_t ticks_ = 0;
};

}  // namespace relucc::verification
