#include "relucc/network/stats.hpp"

#include "relucc/network/certificate.hpp"

namespace relucc {

Stats gather_stats(const Network& network) {
  Stats stats{count(network), exact_formats(network)};
  for (const auto* ports : {&network.inputs, &network.outputs}) {
    for (const Port& port : *ports) {
      stats.q = std::max(stats.q, port.type.fraction());
    }
  }
  stats.weights_in_r_q_plus_1 = weights_lie_in(network, stats.q + 1);
  return stats;
}

}  // namespace relucc
