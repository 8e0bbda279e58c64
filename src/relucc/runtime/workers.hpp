#pragma once

#include <cstddef>
#include <functional>

namespace relucc {

/// Calls work(worker, task) for every task, on up to `workers` threads of which the caller's is
/// number 0, and reports progress. If tasks throw, so does this: what the earliest of them threw.
void share_tasks(std::size_t tasks, std::size_t workers,
                 const std::function<void(std::size_t worker, std::size_t task)>& work);

}  // namespace relucc
