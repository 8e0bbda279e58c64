#include "relucc/runtime/workers.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

/// Any one call of `serve` must be able to do all the work, and none may throw.
void on_threads(std::size_t workers, const std::function<void(std::size_t worker)>& serve) {
  std::vector<std::jthread> helpers;
  for (std::size_t worker = 1; worker < workers; ++worker) {
    try {
      helpers.emplace_back(serve, worker);
    } catch (const std::system_error&) {
      break;  // those that did start do the work
    }
  }
  serve(0);
}

template <typename Action>
std::exception_ptr failure_of(Action action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

class SharedStream {
 public:
  explicit SharedStream(const PieceStages& stages) : stages_(stages) {}

  /// False once there is nothing left for this worker to do.
  bool serve_piece(std::size_t worker) {
    std::unique_lock taking(take_mutex_);
    if (ended_) {
      return false;
    }
    const std::size_t piece = taken_++;
    bool is_piece = false;
    std::exception_ptr failure = failure_of([&] { is_piece = stages_.take(worker); });
    ended_ = !is_piece;
    taking.unlock();
    if (is_piece) {
      failure = failure_of([&] { stages_.work(worker); });
    }

    std::unique_lock delivering(deliver_mutex_);
    turn_changed_.wait(delivering, [&] { return delivered_ == piece; });
    if (!failure_ && (failure || is_piece)) {
      failure_ = failure ? failure : failure_of([&] { stages_.deliver(worker); });
    }
    ++delivered_;
    turn_changed_.notify_all();
    return !failure_;
  }

  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

 private:
  const PieceStages& stages_;
  std::mutex take_mutex_;
  std::size_t taken_ = 0;
  bool ended_ = false;
  std::mutex deliver_mutex_;
  std::condition_variable turn_changed_;
  std::size_t delivered_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::size_t thread_count(std::size_t asked) {
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  return asked == 0 ? cores : std::min(asked, 4 * cores);
}

void share_tasks(std::size_t tasks, std::size_t workers,
                 const std::function<void(std::size_t worker, std::size_t task)>& work) {
  using Clock = std::chrono::steady_clock;
  // A caller that works through many short batches reports for itself.
  const Clock::time_point quiet_until = Clock::now() + std::chrono::milliseconds(250);
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::size_t failed_task = tasks;

  // Tasks start in order, so when one fails, all before it have started and will end.
  on_threads(workers, [&](std::size_t worker) {
    for (std::size_t task = next++; task < tasks; task = next++) {
      try {
        work(worker, task);
        if (worker == 0 && Clock::now() > quiet_until) {
          report_progress("evaluating", task, tasks);
        }
      } catch (...) {
        next = tasks;
        const std::scoped_lock lock(failure_mutex);
        if (task < failed_task) {
          failed_task = task;
          failure = std::current_exception();
        }
      }
    }
  });
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void share_stream(std::size_t workers, const PieceStages& stages) {
  SharedStream stream(stages);
  on_threads(workers, [&](std::size_t worker) {
    while (stream.serve_piece(worker)) {
    }
  });
  if (stream.failure()) {
    std::rethrow_exception(stream.failure());
  }
}

}  // namespace relucc
