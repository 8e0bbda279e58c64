#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/driver/compile.hpp"

/// The paper's Table 1, beside the networks that both dictionaries really build.
namespace relucc::table_one {

struct Sizes {
  /// The paper's B: the bits in a word.
  std::size_t bits = 4;
  int q = 2;
  /// The paper's n: how many words or numbers a gate takes.
  std::size_t count = 5;
};

/// An entry of the paper's table: a number, an order such as "O(q)", or neither.
struct Bound {
  std::optional<double> value = {};
  std::string order = {};
};

struct Row {
  std::string gate;
  /// What it is applied to: "2 × bits<4>".
  std::string operands;
  /// Where the paper builds it: "Lemma 26".
  std::string source;
  Circuit circuit;
  Bound depth;
  Bound width;
  Bound parameters;
};

/// The rows in the paper's order, and then one for Theorem 2. That row and the quantifier's grow
/// exponentially in both dictionaries, and stop at q = 6 and B = 8.
[[nodiscard]] std::vector<Row> rows(const Sizes& sizes);

/// Empty where the compiler refuses.
[[nodiscard]] std::optional<Counts> measure(const Row& row, Gates gates, Layout layout);

}  // namespace relucc::table_one
