#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/mapping/words/lookalikes.hpp"

namespace relucc::mapping::words {

/// The inputs add up to sum + 2 · carry. A half adder's third input is zero. Where one of its
/// inputs implies the other, the carry is that input, or zero, and is not counted as the adder's
/// own.
struct Adder {
  Inputs inputs{};
  Literal sum;
  Literal carry;

  [[nodiscard]] std::span<const Literal> operands() const {
    return std::span(inputs).first(inputs[2] == zero ? 2 : 3);
  }
};

/// A graph read as adders and other gates. An adder's outputs count as reading just its inputs,
/// however the graph computes them, so what lies between is not live.
class Adders {
 public:
  /// Adds a gate for the sum of each adder that has only its carry. The logic must outlive it.
  explicit Adders(Logic& logic);

  /// Lets the gates that were added since be asked about. They are not live.
  void see_new_gates();

  [[nodiscard]] const Graph& graph() const { return logic_->graph; }
  [[nodiscard]] const std::vector<Adder>& all() const { return adders_; }
  /// The adder of which the node is the sum or the carry, or null.
  [[nodiscard]] const Adder* giving(Node node) const {
    return givers_[node] == 0 ? nullptr : &adders_[givers_[node] - 1];
  }
  [[nodiscard]] bool is_sum(Node node) const {
    return givers_[node] != 0 && giving(node)->sum.signal() == node;
  }
  /// How many roots, adders and other live gates read the node.
  [[nodiscard]] std::uint32_t reads(Node node) const { return reads_[node]; }
  /// How many of those are not adders.
  [[nodiscard]] std::uint32_t taps(Node node) const { return taps_[node]; }

  /// How many of those are not XORs either.
  [[nodiscard]] std::uint32_t firm_taps(Node node) const;

  /// `to` is the sum of an adder that reads `from`, or another live XOR that does.
  struct Edge {
    Node from;
    Node to;
    friend auto operator<=>(const Edge&, const Edge&) = default;
  };
  [[nodiscard]] std::span<const Edge> parities_reading(Node node) const;

 private:
  /// False if an output is another adder's.
  bool add(const Inputs& inputs, Literal sum, Literal carry);
  /// For a sum that is the XOR of the inputs' nodes.
  void add_on_parity(const Inputs& inputs, Node sum, Literal carry);
  void add_lone_carry(Node carry, Lookalikes& finder);
  void restore_half_adders(Lookalikes& finder);
  void restore_half_adder(Node sum, Node a, Node b, Lookalikes& finder);
  void add_with_new_sum(Node carry);
  void pair_outputs(std::span<const Node> parities, std::span<const std::uint32_t> readers,
                    Lookalikes& finder);
  void find_lone_half_carries();
  void find_implied_carries(std::span<const Node> parities, const Lookalikes& finder);
  void count_reads();
  void drop_unread_carries();

  Logic* logic_;
  std::vector<Adder> adders_;
  std::vector<std::uint32_t> givers_;  // for each node, one more than its adder's number
  std::vector<std::uint32_t> reads_;
  std::vector<std::uint32_t> taps_;
  std::vector<Edge> edges_;  // ascending
};

}  // namespace relucc::mapping::words
