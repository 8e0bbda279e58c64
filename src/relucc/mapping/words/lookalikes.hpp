#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cut.hpp"

namespace relucc::mapping::words {

/// Those of a half adder end with zero.
using Inputs = std::array<Literal, 3>;

/// Finds the outputs of an adder where the graph computes them in some other way, as a fast adder
/// does with its carries. Simulation proposes a gate, and a SAT solver confirms it, within an
/// effort that is linear in the graph's size.
class Lookalikes {
 public:
  /// The logic must outlive it. The solver may do `effort` times its usual work.
  Lookalikes(const Logic& logic, std::span<const std::uint32_t> readers, std::int64_t effort = 1);

  /// Lets the gates that were added since be asked about. They are never found.
  void see_new_gates();

  /// The nodes that it has seen.
  [[nodiscard]] std::size_t size() const { return samples_.size(); }
  /// A live gate that equals the inputs' parity or majority.
  [[nodiscard]] std::optional<Literal> find(Operation operation, const Inputs& inputs);
  /// Whether the solver shows that the output is their parity or majority.
  [[nodiscard]] bool confirms(Operation operation, const Inputs& inputs, Literal output);
  /// Whether the solver shows that the node is this function.
  [[nodiscard]] bool confirms(Node node, const Cut& cut);
  /// Where on a cut the node was 0 in simulation, and where 1. Empty if it was both in one place.
  [[nodiscard]] std::optional<std::array<Truth, 2>> values_on(const Cut& cut, Node node) const;
  /// How much each tells of the other in simulation, from 0 to 1.
  [[nodiscard]] double correlation(Node a, Node b) const;
  /// Whether in simulation the third bit always followed the other two where they agreed.
  [[nodiscard]] bool outvote(Literal a, Literal b, Literal third) const;
  /// Whether the two were ever both 1 in simulation.
  [[nodiscard]] bool were_together(Literal a, Literal b) const;
  /// A hash of its values in simulation, such that that of an XOR is the XOR of its operands'.
  [[nodiscard]] std::uint64_t parity_hash(Node node) const;

 private:
  /// With fewer, one of the thousands of adders in a wide product is often misjudged.
  static constexpr std::size_t rounds = 24;
  using Samples = std::array<std::uint64_t, rounds>;

  struct Entry {
    std::uint64_t hash;
    /// A carry usually feeds a sum, where the gates that merely resemble it do not.
    bool feeds_no_sum;
    Node node;
  };

  void take_samples();
  [[nodiscard]] Samples samples_of(Operation operation, const Inputs& inputs) const;
  [[nodiscard]] static std::uint64_t hash_of(const Samples& samples);
  [[nodiscard]] std::uint64_t factors_of(Literal literal) const;
  [[nodiscard]] std::vector<Literal> candidates(Operation operation, const Inputs& inputs) const;
  [[nodiscard]] bool solve(std::span<const Literal> inputs, Literal output, const auto& horizons,
                           const auto& build);

  const Graph* graph_;
  std::vector<Samples> samples_;  // for each node
  std::vector<Entry> entries_;    // by hash, and then the likeliest first
  // The carries of an increment are long ANDs, which simulation seldom sets. So each AND also has a
  // hash of its factors, however they are grouped.
  std::vector<std::uint64_t> factors_;
  std::vector<std::pair<std::uint64_t, Node>> by_factors_;
  // Both in gates given to the solver.
  std::int64_t budget_;
  std::int64_t failure_budget_;
};

}  // namespace relucc::mapping::words
