#include "relucc/runtime/workers.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "relucc/core/progress.hpp"

namespace relucc {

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
  const auto serve = [&](std::size_t worker) {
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
  };

  {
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
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace relucc
