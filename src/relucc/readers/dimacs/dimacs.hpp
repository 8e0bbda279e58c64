#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace relucc {

/// A formula in DIMACS CNF or QDIMACS. Variables count from 1, and -v is the negation of v.
struct DimacsFormula {
  struct Block {
    bool universal = false;
    std::vector<std::int32_t> variables;
  };

  std::size_t variables = 0;
  /// Outermost first. No variable is in two blocks.
  std::vector<Block> prefix;
  std::vector<std::int32_t> literals;
  std::vector<std::size_t> clause_starts{0};

  [[nodiscard]] std::size_t clause_count() const { return clause_starts.size() - 1; }
  [[nodiscard]] std::span<const std::int32_t> clause(std::size_t k) const {
    return std::span(literals).subspan(clause_starts[k], clause_starts[k + 1] - clause_starts[k]);
  }
};

/// A quantified variable may pass the header's count, as in published files; `variables` covers it.
[[nodiscard]] DimacsFormula parse_dimacs(std::string_view text, std::string_view file);

/// Whether a DIMACS header is followed by a quantifier.
[[nodiscard]] bool looks_like_qdimacs(std::string_view text);

}  // namespace relucc
