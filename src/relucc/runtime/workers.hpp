#pragma once

#include <cstddef>
#include <functional>

namespace relucc {

/// One a core for 0. Otherwise as many as asked, up to a few for each core.
[[nodiscard]] std::size_t thread_count(std::size_t asked);

/// Calls work(worker, task) for every task, on up to `workers` threads of which the caller's is
/// number 0, and reports progress. If tasks throw, so does this: what the earliest of them threw.
void share_tasks(std::size_t tasks, std::size_t workers,
                 const std::function<void(std::size_t worker, std::size_t task)>& work);

/// What a worker does with each piece of a stream.
struct PieceStages {
  /// Takes the next piece; false at the end. One worker does this at a time.
  std::function<bool(std::size_t worker)> take;
  /// All may do this at once.
  std::function<void(std::size_t worker)> work;
  /// One at a time, in the order of taking.
  std::function<void(std::size_t worker)> deliver;
};

/// Takes every piece through the stages. If any throw, so does this: what the earliest piece threw,
/// after those before it are delivered, and no other.
void share_stream(std::size_t workers, const PieceStages& stages);

}  // namespace relucc
