#pragma once

#include <cstdint>
#include <vector>

#include "relucc/core/number_format.hpp"
#include "relucc/mapping/words/netlist.hpp"
#include "relucc/mapping/words/rows.hpp"

namespace relucc::mapping::words {

/// Some columns of a sum, added up as one number with the carry from those below.
struct Limb {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  /// The greatest value of that number.
  std::uint64_t most = 0;

  /// The terms of a row that fall in these columns.
  [[nodiscard]] std::span<const Row::Term> part_of(const Row& row) const;
};

/// A way to build a sum as arithmetic.
struct Plan {
  Sum sum;
  Expansion expansion;
  std::vector<Limb> limbs;
  /// The digits that its own rows depend on, ascending. They stay logic.
  std::vector<Node> early_digits{};
  /// About how many neurons it takes, and how many it spares the mapper.
  float cost = 0;
  float saving = 0;
  /// Whether its limbs take in no carry, so that their bits have still to be added up.
  bool is_parted = false;
};

/// The sums that take fewer neurons as arithmetic that is exact in the format. Adds a gate for each
/// sum or carry that they need and the logic lacks.
[[nodiscard]] std::vector<Plan> plan_sums(Logic& logic, NumberFormat format);

/// Gives each plan of several limbs narrow ones that do not wait for each other. False if there is
/// no such plan.
[[nodiscard]] bool part_limbs(std::span<Plan> plans, NumberFormat format);

/// The carries that the plans give back from their digits.
[[nodiscard]] std::map<Node, std::array<Literal, 2>> given_carries(std::span<const Plan> plans);

/// For each node, one more than the number of the plan that gives it, or else 0.
[[nodiscard]] std::vector<std::uint32_t> digit_owners(const Graph& graph,
                                                      std::span<const Plan> plans);

}  // namespace relucc::mapping::words
