#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cell.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// What it takes to have some pins ready: their shares of their cells' costs, and their last layer.
struct Load {
  float cost = 0;
  std::uint32_t layer = 0;
  Load operator+(const Load& other) const {
    return {cost + other.cost, std::max(layer, other.layer)};
  }
};

/// A node as a chain or as a parity, with more pins than a truth table could hold.
struct WideCut {
  std::vector<Pin> pins;
  Margin margin;  // of a chain
  Load load;
};

/// A node's best wide cuts, one of each sort. Those with no pins are missing.
struct WideCuts {
  std::array<WideCut, 5> chains;
  std::array<WideCut, 4> parities;
};

/// Finds a gate's wide cuts from those of its fanins.
class WideCutFinder {
 public:
  /// `loads` has an entry for each node, and must outlive the finder, as must `settings`.
  WideCutFinder(const Settings& settings, const std::vector<Load>& loads)
      : settings_(&settings), loads_(&loads) {}

  void find(Operation operation, std::span<const Literal> fanins,
            std::span<const WideCuts* const> of_fanins, std::uint32_t deadline, WideCuts& cuts);

 private:
  /// A fanin, as one pin or as one of its chains.
  struct Part {
    std::span<const Pin> pins;
    bool inverted = false;
    Margin margin;
    Load load;
  };
  /// A chain that has been weighed but not written out.
  struct Join {
    const Part* body = nullptr;
    const Part* tail = nullptr;  // a conjunction; or null, for a vote with the other two fanins
    std::size_t side = 0;        // the fanin that the body stands for
    Margin margin;
    Load load;
    std::array<float, 3> rank{};
  };

  void list_parts(std::size_t side, const WideCuts& cuts);
  void offer(Join join, std::size_t pins);
  void write(const Join& join, WideCut& cut) const;
  void find_chains(Operation operation, WideCuts& cuts);
  void find_parities(std::span<const WideCuts* const> of_fanins, WideCuts& cuts);
  void offer_parity(WideCuts& cuts);
  [[nodiscard]] Load load_of(std::span<const Pin> pins) const;

  const Settings* settings_;
  const std::vector<Load>* loads_;
  std::uint32_t deadline_ = 0;
  std::array<Pin, 3> fanins_;
  std::array<std::vector<Part>, 3> parts_;
  std::array<Join, 5> best_;
  WideCut parity_;
};

}  // namespace relucc::mapping
