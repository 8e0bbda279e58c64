#include <limits>
#include <utility>

#include "relucc/mapping/tables/tables.hpp"

namespace relucc::mapping {

// The recursion is no deeper than there are inputs.
std::optional<Literal> Decomposer::build(const Function& function) {
  const bool invert = function.at(0);
  if (function.is_constant()) {
    return zero ^ invert;
  }
  Function normal = function ^ invert;
  if (const auto found = built_.find(normal); found != built_.end()) {
    return found->second ^ invert;
  }
  if (splits_left_ == 0) {
    return std::nullopt;
  }
  --splits_left_;
  const unsigned input = choose_input(normal);
  const std::optional<Literal> low = build(normal.cofactor(input, false));
  const std::optional<Literal> high = low ? build(normal.cofactor(input, true)) : std::nullopt;
  if (!low || !high) {
    return std::nullopt;
  }
  const Literal literal = graph_->make_mux(inputs_[input], *low, *high);
  built_.emplace(std::move(normal), literal);
  return literal ^ invert;
}

// The best split leaves the fewest inputs in the halves that are still to be built.
unsigned Decomposer::choose_input(const Function& function) const {
  unsigned best = 0;
  std::pair least{std::numeric_limits<std::size_t>::max(), 0.0};
  for (const unsigned input : function.support()) {
    const Function low = function.cofactor(input, false);
    const Function high = function.cofactor(input, true);
    const bool peels_off = low.is_constant() || high.is_constant() || low == (high ^ true);
    const std::pair rank{peels_off ? 0 : low.support().size() + high.support().size(),
                         order_ == SplitOrder::most_influence ? -function.influence(input) : 0.0};
    if (rank <= least) {
      best = input;
      least = rank;
    }
  }
  return best;
}

}  // namespace relucc::mapping
