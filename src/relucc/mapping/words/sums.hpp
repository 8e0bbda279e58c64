#pragma once

#include <map>
#include <vector>

#include "relucc/mapping/cover/cut.hpp"
#include "relucc/mapping/words/adders.hpp"

namespace relucc::mapping::words {

/// A word whose value may be a simple polynomial in signals far behind it.
struct Sum {
  /// The lowest first.
  std::vector<Literal> digits;
  /// The nodes to multiply out on the way there, each as a function of a few others.
  std::map<Node, Cut> definitions;
  /// Defined nodes that many products share. They are multiplied out after all the others, and
  /// from the last to the first, by when most of their terms have cancelled.
  std::vector<Node> factors;
  /// More definitions, for the gates behind some of its leaves, whose products may cancel too.
  std::map<Node, Cut> offers{};
  /// Carries of its last adder, each with a digit and a shallower bit whose XOR it is. Other logic
  /// that reads one need not keep all the columns beneath it.
  std::map<Node, std::array<Literal, 2>> carries{};
};

/// The words that trees of adders give. A node is a digit of at most one. Trees may share adders.
[[nodiscard]] std::vector<Sum> find_sums(const Adders& adders);

/// The function that gives the sum or the carry of an adder, as a node.
[[nodiscard]] Cut definition_of(const Adder& adder, Node output);

/// A gate's function of these literals, whose nodes are distinct.
[[nodiscard]] Cut cut_of(Operation operation, std::span<const Literal> inputs, bool negated);

}  // namespace relucc::mapping::words
