#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/imported/diagram.hpp"
#include "relucc/verify/imported/problem.hpp"
#include "relucc/verify/sat/graph.hpp"

namespace relucc::imported {

/// The valid inputs on which the source gives a field the value of one rank.
struct Case {
  Field field;
  std::uint64_t rank = 0;
  Diagram inputs;
  /// What the diagram's order lies in.
  std::shared_ptr<const std::vector<std::uint32_t>> order;
};

/// The source as logic over a problem's variables.
class SourceLogic {
 public:
  /// Both must outlive this. Throws OutOfReach.
  SourceLogic(const Problem& problem, verification::Deadline& deadline);

  /// One for each value that the field takes. Throws OutOfReach if they would be too large.
  [[nodiscard]] std::vector<Case> cases_of(const Field& field) const;

 private:
  using Order = std::vector<std::uint32_t>;

  [[nodiscard]] Order by_significance() const;
  [[nodiscard]] Order as_read_by(const verification::Bits& roots) const;

  const Problem& problem_;
  verification::Deadline& deadline_;
  verification::Graph graph_;
  verification::Literal is_valid_ = verification::always;
  std::vector<std::size_t> ports_;  // of each variable
  std::vector<verification::Bits> outputs_;
};

}  // namespace relucc::imported
