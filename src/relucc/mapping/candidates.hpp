#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "relucc/network/network.hpp"

namespace relucc::mapping {

struct NetworkCost {
  NetworkCost(const Network& network, bool shallow);

  std::size_t neurons = 0;
  /// What the options want fewest of: layers if `shallow`, and otherwise neurons.
  std::size_t goal = 0;
  /// Neurons and non-zeros together, times the layers if `shallow`.
  double whole = 0;

  [[nodiscard]] bool beats(const NetworkCost& other) const {
    return goal <= other.goal && whole < other.whole;
  }
};

/// One way to build a network.
struct Candidate {
  /// Is told the cost of the best so far, and gives nothing if it does not apply or cannot win.
  std::function<std::optional<Network>(const std::optional<NetworkCost>& best)> build;
  /// The result is promised never to be worse than this one in the goal, so only the goal counts.
  bool is_ceiling = false;
};

/// Builds each in turn, and keeps the best. One that is not exact in the format is passed over, as
/// is one past a limit once there is a best. Throws the last FormatError if none is left.
[[nodiscard]] Network best_network(std::initializer_list<Candidate> candidates, bool shallow);

}  // namespace relucc::mapping
