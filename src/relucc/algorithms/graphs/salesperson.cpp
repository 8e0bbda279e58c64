// Held and Karp's dynamic program. path(S, j) is the shortest way from city 0 through just the
// cities of S, ending at j. In an undirected graph a tour is two such paths that meet half-way, so
// only the smaller half of the sets is needed.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <unordered_map>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/graphs/graph_ports.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

// Bit c stands for city c.
using Cities = std::uint32_t;

Cities only(std::size_t city) { return Cities{1} << city; }

std::vector<std::size_t> members(Cities cities) {
  std::vector<std::size_t> result;
  for (; cities != 0; cities &= cities - 1) {
    result.push_back(static_cast<std::size_t>(std::countr_zero(cities)));
  }
  return result;
}

class HeldKarp {
 public:
  HeldKarp(CircuitBuilder& builder, PairWires weight)
      : builder_(&builder), weight_(std::move(weight)) {}

  // The length of each tour that ends its last path at a different city.
  std::vector<Wire> whole_tours(Cities all) {
    return list_of(members(all),
                   [&](std::size_t last) { return join(path(all, last), weight_.at(last, 0)); });
  }

  // The length of the best tour for each first half and its end. A tour can be reversed, so city 1
  // is taken to lie in the first half.
  std::vector<Wire> joined_halves(Cities all) {
    const int half = (std::popcount(all) + 1) / 2;
    std::vector<Wire> tours;
    for (Cities first = only(1); first <= all; first += only(2)) {
      report_turn("generating", first / 4, all / 4);
      if (std::popcount(first) != half) {
        continue;
      }
      for (const std::size_t middle : members(first)) {
        const Wire out = path(first, middle);
        tours.push_back(join(out, path((all ^ first) | only(middle), middle)));
      }
    }
    return tours;
  }

 private:
  Wire join(Wire out, Wire back) {
    builder_->set_scope("tours");
    return builder_->gate(GateKind::add, {out, back});
  }

  // Built on demand. The recursion is as deep as there are cities, which the budget keeps few.
  Wire path(Cities through, std::size_t last) {
    const Cities before = through ^ only(last);
    if (before == 0) {
      return weight_.at(0, last);
    }
    const std::uint64_t key = (std::uint64_t{through} << 8U) | last;
    if (const auto found = paths_.find(key); found != paths_.end()) {
      return found->second;
    }
    report_turn("generating", paths_.size(), 0);
    const std::vector<std::size_t> previous = members(before);
    std::vector<Wire> ways =
        list_of(previous.size(), [&](std::size_t k) { return path(before, previous[k]); });
    builder_->set_scope(fmt::format("visit{}", previous.size() + 1));
    for (std::size_t k = 0; k < previous.size(); ++k) {
      ways[k] = builder_->gate(GateKind::add, {ways[k], weight_.at(previous[k], last)});
    }
    const Wire best = ways.size() == 1 ? ways[0] : builder_->gate(GateKind::min, ways);
    builder_->set_name(best, fmt::format("set{:x}_to{}", through, last));
    paths_.emplace(key, best);
    return best;
  }

  CircuitBuilder* builder_;
  PairWires weight_;
  std::unordered_map<std::uint64_t, Wire> paths_;
};

}  // namespace

Circuit travelling_salesperson(const GraphOptions& options) {
  const double others = static_cast<double>(options.vertices) - 1;
  check_budget(fmt::format("a tour of {} cities", options.vertices),
               others * (others - 1) * std::exp2(others - (options.directed ? 2 : 3)));
  CircuitBuilder builder;
  HeldKarp program(builder, add_weight_ports(builder, options, GraphProblem::tour));
  const Cities all = only(options.vertices) - 2;
  const std::vector<Wire> tours =
      options.directed ? program.whole_tours(all) : program.joined_halves(all);
  builder.set_scope("");
  add_total_port(builder, options, GraphProblem::tour, builder.gate(GateKind::min, tours));
  return std::move(builder).finish();
}

}  // namespace relucc
