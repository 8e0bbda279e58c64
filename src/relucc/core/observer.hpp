#pragma once

#include "relucc/core/progress.hpp"

namespace relucc {

/// The observer of this thread's innermost ProgressScope, for a new scope to pass reports on to.
/// Empty if there is none.
[[nodiscard]] ProgressObserver progress_observer();

}  // namespace relucc
