#include "relucc/mapping/candidates.hpp"

#include "relucc/mapping/settings.hpp"
#include "relucc/network/assemble.hpp"

namespace relucc::mapping {

NetworkCost::NetworkCost(const Network& network, bool shallow) {
  const Counts counts = count(network);
  neurons = counts.neurons;
  goal = shallow ? counts.depth : neurons;
  whole = static_cast<double>(neurons) + term_cost * static_cast<double>(counts.nonzeros);
  whole *= shallow ? static_cast<double>(counts.depth) : 1;
}

Network best_network(std::initializer_list<Candidate> candidates, bool shallow) {
  std::optional<Network> best;
  std::optional<NetworkCost> least;
  std::uint32_t inexact_gate = no_gate;
  for (const Candidate& candidate : candidates) {
    try {
      if (std::optional<Network> network = candidate.build(least)) {
        const NetworkCost cost(*network, shallow);
        if (!least || (candidate.is_ceiling ? cost.goal < least->goal : cost.beats(*least))) {
          best = std::move(network);
          least = cost;
        }
      }
    } catch (const FormatError& error) {
      inexact_gate = error.gate();
    } catch (const InputError&) {
      if (!best) {
        throw;
      }
    }
  }
  if (!best) {
    throw FormatError(inexact_gate);
  }
  return std::move(*best);
}

}  // namespace relucc::mapping
