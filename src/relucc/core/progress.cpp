#include "relucc/core/progress.hpp"

#include <chrono>
#include <utility>

#include "relucc/core/observer.hpp"

namespace relucc {
namespace {

constexpr std::chrono::milliseconds report_interval{100};

thread_local ProgressObserver current_observer;
thread_local const ProgressTurns* current_turns = nullptr;
thread_local std::chrono::steady_clock::time_point next_report;

}  // namespace

ProgressScope::ProgressScope(ProgressObserver observer)
    : outer_(std::exchange(current_observer, std::move(observer))) {
  next_report = std::chrono::steady_clock::now() + report_interval;
}

ProgressScope::~ProgressScope() { current_observer = std::move(outer_); }

ProgressObserver progress_observer() { return current_observer; }

ProgressTurns::ProgressTurns(std::string_view stage, std::size_t turns)
    : outer_(std::exchange(current_turns, this)),
      stage_(outer_ != nullptr ? outer_->stage_ : stage),
      start_(outer_ != nullptr ? outer_->start_ : 0),
      length_((outer_ != nullptr ? outer_->length_ : 1) / static_cast<double>(turns)) {}

ProgressTurns::~ProgressTurns() { current_turns = outer_; }

void report_progress(std::string_view stage, std::size_t done, std::size_t total) {
  if (!current_observer) {
    return;
  }
  if (const auto now = std::chrono::steady_clock::now(); now >= next_report) {
    next_report = now + report_interval;
    if (const ProgressTurns* turns = current_turns) {
      const bool counts = std::exchange(stage, turns->stage_) == turns->stage_ && total > 0;
      const double share = counts ? static_cast<double>(done) / static_cast<double>(total) : 0;
      total = 1000000;
      done = static_cast<std::size_t>(1e6 * (turns->start_ + turns->length_ * share));
    }
    current_observer(stage, done, total);
  }
}

}  // namespace relucc
