#include "relucc/mapping/restructure/sweep.hpp"

#include <algorithm>
#include <array>
#include <cadical.hpp>
#include <queue>
#include <random>
#include <unordered_map>

#include "relucc/core/progress.hpp"

namespace relucc::mapping {
namespace {

/// For each node, a hash of its values on seeded samples, and its value on the first.
struct Fingerprints {
  std::vector<std::uint64_t> hashes;
  std::vector<bool> phases;
};

// Uniform samples leave a wide comparison or AND constant, so most leaves follow their neighbour
// in long runs, and in some rounds nearly all are 0 or all are 1.
Fingerprints take_fingerprints(const Graph& graph) {
  constexpr unsigned rounds = 64;
  std::mt19937_64 random(1);  // NOLINT(*-msc51-cpp): the same input must give the same network
  const auto sparse = [&](unsigned halvings) {
    std::uint64_t word = random();
    for (unsigned turn = 0; turn < halvings; ++turn) {
      word &= random();
    }
    return word;
  };
  Fingerprints prints{std::vector<std::uint64_t>(graph.size()), std::vector<bool>(graph.size())};
  std::vector<std::uint64_t> values(graph.size());
  for (unsigned round = 0; round < rounds; ++round) {
    report_progress("simulating", round, rounds);
    const unsigned halvings = round / 4 % 6;
    std::uint64_t run = random();
    std::uint64_t noisy = random();
    for (const Node leaf : graph.leaves()) {
      run ^= sparse(halvings);
      noisy ^= sparse(4);
      values[leaf] =
          std::array{run, sparse(halvings), ~sparse(halvings), noisy & random()}[round % 4];
    }
    for (Node node = 0; node < graph.size(); ++node) {
      if (graph.operation(node) != Operation::leaf) {
        std::array<std::uint64_t, 3> words{};
        std::ranges::transform(graph.fanins(node), words.begin(), [&](Literal fanin) {
          return values[fanin.node()] ^ flip(fanin.inverted());
        });
        values[node] = apply(graph.operation(node), words[0], words[1], words[2]);
      }
      if (round == 0) {
        prints.phases[node] = (values[node] & 1U) != 0;
      }
      std::uint64_t& hash = prints.hashes[node];
      hash = (hash ^ values[node] ^ flip(prints.phases[node])) * 0x9e3779b97f4a7c15U;
      hash ^= hash >> 32U;
    }
  }
  return prints;
}

/// Whether two signals are equal whatever the values of those a few gates behind them.
class LocalProof {
 public:
  explicit LocalProof(const Graph& graph) : graph_(&graph) {
    solver_.set("quiet", 1);
    solver_.set("lucky", 0);
  }

  bool holds(Literal a, Literal b, std::size_t most_gates) {
    const int x = variable(a);
    const int y = variable(b);
    add({x, y});
    add({-x, -y});
    // The latest gates come first, so both cones go back together and meet where they can.
    for (; most_gates > 0 && !waiting_.empty(); --most_gates) {
      const Node node = waiting_.top();
      waiting_.pop();
      encode(node);
    }
    constexpr int unsatisfiable = 20;
    solver_.limit("conflicts", 100);
    return solver_.solve() == unsatisfiable;
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(variables_); }

 private:
  int variable(Literal literal) {
    const auto [entry, is_new] =
        variables_.emplace(literal.node(), static_cast<int>(variables_.size()) + 1);
    if (is_new && literal.node() == 0) {
      add({-entry->second});
    } else if (is_new) {
      waiting_.push(literal.node());
    }
    return literal.inverted() ? -entry->second : entry->second;
  }

  void add(std::initializer_list<int> clause) {
    for (const int literal : clause) {
      solver_.add(literal);
    }
    solver_.add(0);
  }

  void encode(Node node) {
    std::array<int, 3> inputs{};
    std::ranges::transform(graph_->fanins(node), inputs.begin(),
                           [&](Literal fanin) { return variable(fanin); });
    const auto [a, b, c] = inputs;
    const int out = variable(Literal(node));
    if (graph_->operation(node) == Operation::conjunction) {
      add({-out, a});
      add({-out, b});
      add({out, -a, -b});
    }
    for (const int sign : {1, -1}) {
      if (graph_->operation(node) == Operation::parity) {
        add({-out, sign * a, sign * b});
        add({out, sign * a, -sign * b});
      } else if (graph_->operation(node) == Operation::majority) {
        add({-sign * out, sign * a, sign * b});
        add({-sign * out, sign * a, sign * c});
        add({-sign * out, sign * b, sign * c});
      }
    }
  }

  const Graph* graph_;
  CaDiCaL::Solver solver_;
  std::unordered_map<Node, int> variables_;
  std::priority_queue<Node> waiting_;
};

/// Asks for proofs while they pay: each gate and each success adds to a budget that they draw on.
class Referee {
 public:
  void note_gate() { budget_ += 4; }

  bool finds_equal(const Graph& graph, Literal a, Literal b) {
    constexpr std::int64_t solver_start = 50;
    constexpr std::int64_t reward = 4'000;
    for (const std::int64_t gates : {40, 1000}) {
      if (budget_ < gates + solver_start) {
        return false;
      }
      LocalProof proof(graph);
      const bool holds = proof.holds(a, b, static_cast<std::size_t>(gates));
      budget_ -= proof.size() + solver_start;
      if (holds) {
        budget_ += reward;
        return true;
      }
    }
    return false;
  }

 private:
  std::int64_t budget_ = 50'000;  // in gates given to the solver
};

/// The gates so far that have one fingerprint.
struct Lookalikes {
  Literal first;
  Literal latest;
  unsigned failures = 0;
};

}  // namespace

Logic merge_equal_signals(const Logic& logic) {
  constexpr unsigned most_failures = 3;
  const Graph& old = logic.graph;
  const std::vector<std::uint32_t> readers = count_readers(logic);
  const Fingerprints prints = take_fingerprints(old);
  Rebuilder rebuilder(logic);
  Referee referee;
  std::unordered_map<std::uint64_t, Lookalikes> classes;
  for (Node node = 0; node < old.size(); ++node) {
    report_turn("merging equal signals", node, old.size());
    const bool is_gate = old.operation(node) != Operation::leaf;
    if (is_gate && readers[node] == 0) {
      continue;
    }
    referee.note_gate();
    const bool phase = prints.phases[node];
    Literal image = (is_gate ? rebuilder.copy(node) : rebuilder[Literal(node)]) ^ phase;
    Lookalikes& known =
        classes.emplace(prints.hashes[node], Lookalikes{image, image}).first->second;
    if (is_gate && known.latest != image && known.first != image &&
        known.failures < most_failures) {
      if (referee.finds_equal(rebuilder.graph(), image, known.latest)) {
        image = known.latest;
      } else {
        ++known.failures;
        known.latest = known.first == zero ? zero : image;
      }
    }
    rebuilder.set(node, image ^ phase);
  }
  return std::move(rebuilder).finish();
}

}  // namespace relucc::mapping
