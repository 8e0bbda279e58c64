#include <array>
#include <random>
#include <unordered_map>

#include "relucc/core/progress.hpp"
#include "relucc/logic/solver.hpp"
#include "relucc/mapping/stages.hpp"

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
    simulate(graph, values);
    for (Node node = 0; node < graph.size(); ++node) {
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
      // Equal whatever the values of the signals that many gates behind them?
      logic::Solver solver(graph);
      solver.require_any(std::array{a, b});
      solver.require_any(std::array{!a, !b});
      const std::optional<bool> can_differ = solver.solve({}, 100, static_cast<std::size_t>(gates));
      budget_ -= std::ssize(solver) + solver_start;
      if (!can_differ.value_or(true)) {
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
    Literal image = (is_gate ? rebuilder.copy(node) : rebuilder[Literal::of(node)]) ^ phase;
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
