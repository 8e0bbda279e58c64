#include "relucc/core/progress.hpp"

#include <chrono>
#include <utility>

#include "relucc/core/observer.hpp"

namespace relucc {
namespace {

constexpr std::chrono::milliseconds report_interval{100};

thread_local ProgressObserver current_observer;
thread_local std::chrono::steady_clock::time_point next_report;

}  // namespace

ProgressScope::ProgressScope(ProgressObserver observer)
    : outer_(std::exchange(current_observer, std::move(observer))) {
  next_report = std::chrono::steady_clock::now() + report_interval;
}

ProgressScope::~ProgressScope() { current_observer = std::move(outer_); }

ProgressObserver progress_observer() { return current_observer; }

void report_progress(std::string_view stage, std::size_t done, std::size_t total) {
  if (!current_observer) {
    return;
  }
  if (const auto now = std::chrono::steady_clock::now(); now >= next_report) {
    next_report = now + report_interval;
    current_observer(stage, done, total);
  }
}

}  // namespace relucc
