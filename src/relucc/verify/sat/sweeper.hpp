#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/sat/graph.hpp"
#include "relucc/verify/sat/local.hpp"
#include "relucc/verify/sat/simulation.hpp"
#include "relucc/verify/sat/solver.hpp"

namespace relucc::verification {

/// How far the solver may go on one question: the gates that it may see, and its conflicts.
struct Effort {
  std::size_t gates;
  int conflicts;
  /// How long the last questions of a proof may take to be simulated on every input instead.
  double seconds;
};

namespace effort {
/// Truth tables and cancelling only.
inline constexpr Effort glance{0, 0, 1};
inline constexpr Effort brief{1'000, 100, 0};
inline constexpr Effort light{20'000, 1'000, 30};
inline constexpr Effort firm{200'000, 50'000, 300};
inline constexpr Effort full{std::numeric_limits<std::size_t>::max(), -1, 0};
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
  /// Settles the gates nearest beneath the literal, each only once over all calls.
  void settle_near(Literal literal, const Effort& effort);

  /// Whether all the literals are false on every input: `same` if so, `different` with a
  /// counterexample if not. Only the deadline stops the full effort.
  [[nodiscard]] Answer refute_all(Bits literals, const Effort& most);
  /// The counterexample of the full effort, if there is one.
  [[nodiscard]] std::optional<Assignment> satisfy_any(Bits literals);

  [[nodiscard]] std::size_t solver_calls() const { return solver_calls_; }

 private:
  [[nodiscard]] Answer ask_each(Bits& literals, const Effort& effort);
  /// The shallowest gates beneath the literals that have had one value in every simulation.
  [[nodiscard]] std::vector<std::uint32_t> dormant_gates(const Bits& literals);
  /// Settles the gates, unless it first meets an input that makes one of the literals true.
  [[nodiscard]] bool sweep_refutes(const Bits& literals, std::span<const std::uint32_t> gates,
                                   const Effort& effort);
  /// As refute_all, if simulating every input takes less than so long.
  [[nodiscard]] Answer simulate_all(const Bits& literals, double seconds);
  [[nodiscard]] Answer solve(Literal a, Literal b, const Effort& effort);

  Graph& graph_;
  Deadline& deadline_;
  Simulation simulation_;
  LocalChecker local_;
  Assignment counterexample_;
  std::size_t solver_calls_ = 0;
  std::vector<bool> settled_;
};

}  // namespace relucc::verification
