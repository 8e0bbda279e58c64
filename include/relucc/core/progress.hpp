#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace relucc {

/// Told how far long work has come; `total` is 0 where it is unknown. It may throw to stop the
/// work.
using ProgressObserver =
    std::function<void(std::string_view stage, std::size_t done, std::size_t total)>;

/// While it lives, work started on this thread reports to `observer`, about ten times a second.
class ProgressScope {
 public:
  explicit ProgressScope(ProgressObserver observer);
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope(ProgressScope&&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ProgressScope& operator=(ProgressScope&&) = delete;
  ~ProgressScope();

 private:
  ProgressObserver outer_;
};

/// Costs a read of the clock. Anything may be thrown from here, so call it from the caller's
/// thread.
void report_progress(std::string_view stage, std::size_t done, std::size_t total);

/// For loops whose turns take nanoseconds: reports one turn in 4096.
inline void report_turn(std::string_view stage, std::size_t done, std::size_t total) {
  if (done % 4096 == 4095) {
    report_progress(stage, done, total);
  }
}

}  // namespace relucc
