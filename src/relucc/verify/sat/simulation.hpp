#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "relucc/verify/sat/graph.hpp"

namespace relucc::verification {

/// A value for each input of a graph.
using Assignment = std::vector<bool>;

/// Every node's values on random inputs and on the counterexamples so far. It tells functions
/// apart, and suggests which might be the same. It keeps up with a graph that grows.
class Simulation {
 public:
  explicit Simulation(const Graph& graph);

  /// An input on which the two differ, if there is one among those simulated.
  [[nodiscard]] std::optional<Assignment> separate(Literal a, Literal b);
  /// Whether it has had the same value on all of them.
  [[nodiscard]] bool is_constant(Literal literal);
  /// An earlier literal that has always agreed with this one: a constant if that has, and otherwise
  /// the latest.
  [[nodiscard]] std::optional<Literal> twin(Literal literal);
  /// `is_free` marks inputs that the counterexample does not depend on; it may be empty.
  void learn(const Assignment& assignment, const std::vector<bool>& is_free = {});
  /// How many counterexamples it has been given.
  [[nodiscard]] std::size_t lessons() const { return lessons_; }

 private:
  using Words = std::vector<std::uint64_t>;

  void catch_up();
  void simulate(Words& words, std::size_t from) const;
  void index();
  [[nodiscard]] bool agree(Literal a, Literal b) const;

  const Graph& graph_;
  std::mt19937_64 random_;
  /// Blocks of 64 samples, each with a word for every node. The last block takes counterexamples.
  std::vector<Words> blocks_;
  std::size_t learned_ = 0;  // in the last block
  std::size_t lessons_ = 0;
  /// Nodes by a hash of all blocks but the last: the latest of a bucket, and each one's
  /// predecessor.
  std::vector<std::uint32_t> latest_;
  std::vector<std::uint32_t> earlier_;
};

/// The values of all nodes on one input.
[[nodiscard]] std::vector<bool> evaluate_graph(const Graph& graph, const Assignment& assignment);

}  // namespace relucc::verification
