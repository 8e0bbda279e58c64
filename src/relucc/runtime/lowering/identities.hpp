#pragma once

#include <cstdint>
#include <vector>

#include "relucc/runtime/lowering/sum.hpp"

namespace relucc::planes {

/// Sums that are known to equal shorter ones. A weighted sum costs a network no neuron, so every
/// row that reads one spells it out again; here it is worked out once.
class Identities {
 public:
  /// The node stands for a number of this many digits, and counts as that many addends.
  void note_number(Node node, std::size_t digits);
  void record(const Sum& longer, const Sum& shorter);
  /// An equal sum, with each identity applied that leaves it fewer addends.
  [[nodiscard]] Sum shorten(const Sum& sum);

 private:
  struct Identity {
    /// Always 0.
    Sum difference;
    /// The latest and the earliest addend of the longer side.
    Addend latest;
    Addend earliest;
    /// The one before it that has the same latest node.
    std::uint32_t previous = 0;
  };

  /// How many addends subtracting this multiple of the difference would save.
  [[nodiscard]] Whole gain(const Identity& identity, Whole scale) const;
  void apply_best(Node node, Whole& constant);
  void change(Node node, Whole weight);

  std::vector<Identity> identities_{Identity{}};
  std::vector<std::uint32_t> last_;         // by node
  std::vector<std::uint8_t> extra_digits_;  // by node
  // The sum in hand.
  std::vector<Whole> weights_;  // by node
  std::vector<Node> touched_;
  std::vector<Node> waiting_;  // a heap, the earliest first
};

}  // namespace relucc::planes
