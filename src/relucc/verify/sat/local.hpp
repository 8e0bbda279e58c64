#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "relucc/verify/sat/graph.hpp"

namespace relucc::verification {

/// Gates, descending, and the other nodes that they read.
struct Window {
  std::vector<std::uint32_t> gates;
  std::vector<std::uint32_t> leaves;
};

/// Shows two nodes equal without a solver, where the reason lies close by. Most questions are such,
/// and starting a solver would cost more than answering them.
class LocalChecker {
 public:
  explicit LocalChecker(Graph& graph) : graph_(graph) {}

  /// False says nothing.
  [[nodiscard]] bool shows_same(Literal a, Literal b);
  /// Whether the two are ANDs, or ORs, of the same literals.
  [[nodiscard]] bool have_same_factors(Literal a, Literal b, std::size_t most_gates) const;
  /// Up to so many of the gates that just one side reads, down to the nodes that both do.
  [[nodiscard]] Window unshared(Literal a, Literal b, std::size_t most_gates);

 private:
  [[nodiscard]] Window reconvergent(Literal a, Literal b, std::size_t most_leaves) const;
  [[nodiscard]] bool same_tables(const Window& window, Literal a, Literal b);
  [[nodiscard]] std::optional<Literal> cancelled(Literal a, Literal b);

  Graph& graph_;
  std::vector<std::uint8_t> sides_;   // for each node; all zero between calls
  std::vector<std::uint64_t> words_;  // for each node; scratch
};

}  // namespace relucc::verification
