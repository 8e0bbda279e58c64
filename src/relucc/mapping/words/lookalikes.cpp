#include "relucc/mapping/words/lookalikes.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <random>
#include <set>
#include <tuple>

#include "relucc/core/lists.hpp"
#include "relucc/logic/solver.hpp"

namespace relucc::mapping::words {
namespace {

/// How far behind a claim the solver looks.
struct Horizon {
  std::size_t gates;
  /// Carry logic begins at the pairs of bits that it adds, each of which has its XOR.
  bool ends_at_pairs;
  /// How many XORs a path may have before its last gate.
  int parities = 0;
};

std::set<Node> gates_behind(const Graph& graph, std::span<const Literal> ends, Horizon horizon) {
  std::set<Node> gates;
  auto queue =
      list_of(ends, [&](Literal end) { return std::pair(end.signal(), horizon.parities); });
  for (std::size_t at = 0; at < queue.size() && gates.size() < horizon.gates; ++at) {
    auto [node, parities] = queue[at];
    const Operation operation = graph.operation(node);
    if (operation == Operation::leaf || !gates.insert(node).second ||
        (operation == Operation::parity && parities-- == 0)) {
      continue;
    }
    const std::span<const Literal> fanins = graph.fanins(node);
    for (const Literal fanin : fanins) {
      if (!horizon.ends_at_pairs || std::ranges::none_of(fanins, [&](Literal other) {
            return other != fanin && graph.find(Operation::parity, fanin, other);
          })) {
        queue.emplace_back(fanin.signal(), parities);
      }
    }
  }
  return gates;
}

/// Those gates as a graph of their own, and where in it the output differs from what `build` makes
/// there of the inputs.
std::pair<Graph, Literal> miter_of(const Graph& graph, const std::set<Node>& gates,
                                   std::span<const Literal> inputs, Literal output,
                                   const auto& build) {
  Graph window;
  std::map<Node, Literal> images{{0, zero}};
  const auto image = [&](Literal literal) {
    if (!images.contains(literal.signal())) {
      images[literal.signal()] = window.make_leaf();
    }
    return images[literal.signal()] ^ literal.negated();
  };
  for (const Node gate : gates) {
    images[gate] = window.make(graph.operation(gate), list_of(graph.fanins(gate), image));
  }
  const Literal wanted = build(window, list_of(inputs, image));
  const Literal differs = window.make_xor(wanted, image(output));
  return {std::move(window), differs};
}

}  // namespace

Lookalikes::Lookalikes(const Logic& logic, std::span<const std::uint32_t> readers,
                       std::int64_t effort)
    : graph_(&logic.graph),
      factors_(readers.size()),
      budget_(effort * (50'000 + 32 * std::ssize(readers))),
      failure_budget_(effort * (20'000 + std::ssize(readers))) {
  take_samples();
  std::vector<bool> feeds_sum(readers.size());
  for (const Literal root : logic.roots) {
    feeds_sum[root.signal()] = true;
  }
  for (auto node = static_cast<Node>(readers.size() - 1); node > 0; --node) {
    if (readers[node] > 0 && graph_->operation(node) == Operation::parity) {
      feeds_sum[graph_->fanins(node)[0].signal()] = true;
      feeds_sum[graph_->fanins(node)[1].signal()] = true;
    }
  }
  for (Node node = 1; node < readers.size(); ++node) {
    if (readers[node] > 0 && graph_->operation(node) != Operation::leaf) {
      entries_.push_back({hash_of(samples_[node]), !feeds_sum[node], node});
    }
    if (readers[node] > 0 && graph_->operation(node) == Operation::conjunction) {
      factors_[node] = factors_of(graph_->fanins(node)[0]) + factors_of(graph_->fanins(node)[1]);
      by_factors_.emplace_back(factors_[node], node);
    }
  }
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.hash, entry.feeds_no_sum, ~entry.node);
  });
  std::ranges::sort(by_factors_);
}

void Lookalikes::see_new_gates() {
  for (auto node = static_cast<Node>(samples_.size()); node < graph_->size(); ++node) {
    Inputs fanins{};
    std::ranges::copy(graph_->fanins(node), fanins.begin());
    samples_.push_back(samples_of(graph_->operation(node), fanins));
  }
}

// Long carries are rare in uniform samples, so in half of the rounds the leaves come in runs.
void Lookalikes::take_samples() {
  std::mt19937_64 random(1);  // NOLINT(*-msc51-cpp): the same input must give the same network
  std::vector<std::uint64_t> values(graph_->size());
  samples_.resize(values.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    std::uint64_t run = random();
    for (const Node leaf : graph_->leaves()) {
      std::uint64_t changes = random();
      for (std::size_t quartering = 3; quartering <= round % 6; ++quartering) {
        changes &= random();
        changes &= random();
      }
      values[leaf] = run ^= changes;
    }
    simulate(*graph_, values);
    for (Node node = 0; node < values.size(); ++node) {
      samples_[node][round] = values[node];
    }
  }
}

Lookalikes::Samples Lookalikes::samples_of(Operation operation, const Inputs& inputs) const {
  Samples samples{};
  for (std::size_t round = 0; round < rounds; ++round) {
    const auto word = [&](std::size_t at) {
      return samples_[inputs[at].signal()][round] ^ flip(inputs[at].negated());
    };
    samples[round] = operation == Operation::parity ? word(0) ^ word(1) ^ word(2)
                                                    : apply(operation, word(0), word(1), word(2));
  }
  return samples;
}

// The same for a function and its complement.
std::uint64_t Lookalikes::hash_of(const Samples& samples) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : samples) {
    hash = (hash ^ word ^ flip((samples[0] & 1U) != 0)) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 32U;
  }
  return hash;
}

std::uint64_t Lookalikes::parity_hash(Node node) const {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : samples_[node]) {
    hash = std::rotl(hash, 11) ^ word ^ flip((samples_[node][0] & 1U) != 0);
  }
  return hash;
}

std::uint64_t Lookalikes::factors_of(Literal literal) const {
  return !literal.negated() && graph_->operation(literal.signal()) == Operation::conjunction
             ? factors_[literal.signal()]
             : hash_of({2 * std::uint64_t{literal.code()}});
}

std::vector<Literal> Lookalikes::candidates(Operation operation, const Inputs& inputs) const {
  constexpr std::size_t most_alike = 2;
  const bool is_half = inputs[2] == zero;
  if (operation == Operation::majority && is_half) {
    const std::uint64_t factors = factors_of(inputs[0]) + factors_of(inputs[1]);
    const auto found = std::ranges::lower_bound(by_factors_, std::pair(factors, Node{0}));
    if (found != by_factors_.end() && found->first == factors) {
      return {Literal::of(found->second)};
    }
  }
  const Samples wanted = samples_of(operation, inputs);
  if (is_half && wanted == Samples()) {
    return {};
  }
  const std::span<const Entry> alike =
      std::ranges::equal_range(entries_, hash_of(wanted), {}, &Entry::hash);
  return list_of(alike.first(std::min(alike.size(), most_alike)), [&](const Entry& entry) {
    return Literal::of(entry.node, samples_[entry.node][0] != wanted[0]);
  });
}

std::optional<Literal> Lookalikes::find(Operation operation, const Inputs& inputs) {
  for (const Literal output : candidates(operation, inputs)) {
    if (std::ranges::count(inputs, output.signal(), &Literal::signal) == 0 &&
        confirms(operation, inputs, output)) {
      return output;
    }
  }
  return std::nullopt;
}

bool Lookalikes::were_together(Literal a, Literal b) const {
  return samples_of(Operation::conjunction, {a, b, zero}) != Samples();
}

bool Lookalikes::outvote(Literal a, Literal b, Literal third) const {
  return samples_of(Operation::majority, {a, b, third}) ==
         samples_of(Operation::parity, {third, zero, zero});
}

double Lookalikes::correlation(Node a, Node b) const {
  double all = 0;
  double in_a = 0;
  double in_b = 0;
  double in_both = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    if (round % 6 < 3) {  // in the others, the runs make all nodes alike
      all += 64;
      in_a += count_ones(samples_[a][round]);
      in_b += count_ones(samples_[b][round]);
      in_both += count_ones(samples_[a][round] & samples_[b][round]);
    }
  }
  const double covariance = all * in_both - in_a * in_b;
  return covariance * covariance / (1 + in_a * (all - in_a) * in_b * (all - in_b));
}

std::optional<std::array<Truth, 2>> Lookalikes::values_on(const Cut& cut, Node node) const {
  std::array<Truth, 2> values{};
  for (std::size_t round = 0; round < rounds; ++round) {
    std::array<std::uint64_t, 64> there{always};  // the samples at each point
    for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
      for (unsigned point = 0; point < 1U << leaf; ++point) {
        there[point + (1U << leaf)] = there[point] & samples_[cut.nodes[leaf]][round];
        there[point] &= ~samples_[cut.nodes[leaf]][round];
      }
    }
    for (unsigned point = 0; point < 1U << cut.size; ++point) {
      values[0] |= (there[point] & ~samples_[node][round]) != 0 ? Truth{1} << point : 0;
      values[1] |= (there[point] & samples_[node][round]) != 0 ? Truth{1} << point : 0;
    }
    if ((values[0] & values[1]) != 0) {
      return std::nullopt;
    }
  }
  for (unsigned points = 1U << cut.size; points < 64; points *= 2) {
    values = {values[0] | values[0] << points, values[1] | values[1] << points};
  }
  return values;
}

// Only questions that fail draw on the smaller budget, and each success earns a little back.
bool Lookalikes::solve(std::span<const Literal> inputs, Literal output, const auto& horizons,
                       const auto& build) {
  constexpr std::int64_t solver_start = 50;
  constexpr int most_conflicts = 2'000;
  failure_budget_ += solver_start / 2;
  std::int64_t spent = 0;
  bool holds = false;
  std::vector<Literal> ends{output};
  ends.insert(ends.end(), inputs.begin(), inputs.end());
  for (const Horizon horizon : horizons) {
    if (holds || budget_ < 0 || failure_budget_ < 0) {
      break;
    }
    const auto [window, differs] =
        miter_of(*graph_, gates_behind(*graph_, ends, horizon), inputs, output, build);
    spent += std::ssize(window) + solver_start;
    holds = differs == zero ||
            !logic::Solver(window).solve(std::array{differs}, most_conflicts).value_or(true);
  }
  budget_ -= spent;
  failure_budget_ += holds ? 4 * solver_start : -spent;
  return holds;
}

bool Lookalikes::confirms(Operation operation, const Inputs& inputs, Literal output) {
  constexpr std::array<Horizon, 3> horizons{{{60, false}, {2'000, true}, {2'000, false}}};
  return solve(inputs, output, horizons, [&](Graph& window, const std::vector<Literal>& images) {
    return operation == Operation::parity ? window.make_tree(operation, images)
                                          : window.make(operation, images);
  });
}

// Synthesis may have moved the ends of the carry logic behind the XORs.
bool Lookalikes::confirms(Node node, const Cut& cut) {
  constexpr std::array<Horizon, 4> horizons{
      {{60, false, 60}, {2'000, true}, {3'000, false, 3}, {300, false, 300}}};
  const auto build = [&](Graph& window, const std::vector<Literal>& images) {
    std::vector<Literal> parts = list_of(std::size_t{1} << cut.size, [&](std::size_t point) {
      return Literal::constant(((cut.truth >> point) & 1U) != 0);
    });
    for (const Literal select : images) {
      parts = list_of(parts.size() / 2, [&](std::size_t pair) {
        return window.make_mux(select, parts[2 * pair], parts[2 * pair + 1]);
      });
    }
    return parts[0];
  };
  return solve(list_of(cut.leaves(), [](Node leaf) { return Literal::of(leaf); }),
               Literal::of(node), horizons, build);
}

}  // namespace relucc::mapping::words
