#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/graph.hpp"
#include "relucc/verify/local.hpp"
#include "relucc/verify/simulation.hpp"
#include "relucc/verify/solver.hpp"

namespace relucc::verification {

/// How far the solver may go on one question: the gates that it may see, and its conflicts.
struct Effort {
  std::size_t gates;
  int conflicts;
};

namespace effort {
/// Truth tables and cancelling only.
inline constexpr Effort glance{0, 0};
inline constexpr Effort light{20'000, 1'000};
inline constexpr Effort firm{200'000, 50'000};
inline constexpr Effort full{std::numeric_limits<std::size_t>::max(), -1};
}  // namespace effort

/// Decides whether nodes of a graph are the same function, and merges those that are, so that each
/// later question concerns only a few gates.
class Sweeper {
 public:
  Sweeper(Graph& graph, Deadline& deadline);

  [[nodiscard]] Answer compare(Literal a, Literal b, const Effort& effort);
  /// After `different`: an input that shows it.
  [[nodiscard]] const Assignment& counterexample() const { return counterexample_; }

  /// The earlier literal that this one turns out to equal, or else itself.
  Literal settle(Literal literal, const Effort& effort);

  /// An input that makes one of the literals true, if there is any. Only the deadline stops it.
  [[nodiscard]] std::optional<Assignment> satisfy_any(std::vector<Literal> literals);

  [[nodiscard]] std::size_t solver_calls() const { return solver_calls_; }

 private:
  [[nodiscard]] Answer solve(Literal a, Literal b, const Effort& effort);

  Graph& graph_;
  Deadline& deadline_;
  Simulation simulation_;
  LocalChecker local_;
  Assignment counterexample_;
  std::size_t solver_calls_ = 0;
};

}  // namespace relucc::verification
