#pragma once

#include "relucc/core/progress.hpp"

namespace relucc {

/// The observer of this thread's innermost ProgressScope, for a new scope to pass reports on to.
/// Empty if there is none.
[[nodiscard]] ProgressObserver progress_observer();

/// While it lives, a stage that is gone through several times reports one run from start to end,
/// in equal turns. Reports of other stages stand for the start of the turn. These nest: an inner
/// one divides the outer one's turn, and reports under the outer one's name.
class ProgressTurns {
 public:
  ProgressTurns(std::string_view stage, std::size_t turns);
  ProgressTurns(const ProgressTurns&) = delete;
  ProgressTurns(ProgressTurns&&) = delete;
  ProgressTurns& operator=(const ProgressTurns&) = delete;
  ProgressTurns& operator=(ProgressTurns&&) = delete;
  ~ProgressTurns();

  void next() { start_ += length_; }

 private:
  friend void report_progress(std::string_view stage, std::size_t done, std::size_t total);

  const ProgressTurns* outer_;
  std::string_view stage_;
  double start_;
  double length_;
};

}  // namespace relucc
