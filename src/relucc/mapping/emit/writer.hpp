#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/cover/cubes.hpp"
#include "relucc/mapping/settings.hpp"
#include "relucc/network/draft.hpp"

namespace relucc::mapping {

/// The value that each node is to give. A threshold whose readers all take the same loose value
/// gives that, unless it would stretch the form of one of them past the number format.
[[nodiscard]] std::vector<Use> choose_values(const Cover& cover, const Settings& settings);

/// Writes a cover's cells into a draft as they are asked for. Each becomes one step that reads only
/// its pins' steps and its own neurons, and that is claimed to be a bit unless it is loose.
class CellWriter {
 public:
  /// `gates` gives the source gate of each node that has one. Cover and draft must outlive this.
  CellWriter(const Cover& cover, const Settings& settings, std::vector<std::uint32_t> gates,
             Draft& draft);

  void bind(Node leaf, const Affine& form);
  /// Writes the node's cell and all that it needs, whose leaves must be bound. Nodes that have no
  /// gate of their own count as made for `gate`.
  [[nodiscard]] Affine write(Literal literal, std::uint32_t gate);
  /// The form of a node that has been bound or written as a bit, or is a copy of such a one.
  [[nodiscard]] std::optional<Affine> find(Literal literal) const;

 private:
  struct Written {
    Reading reading;
    /// About how many terms it has, once sums are multiplied out. Zero until it is written.
    std::uint32_t length = 0;
  };

  [[nodiscard]] Affine form(Literal literal) const;
  [[nodiscard]] Affine chain_form(std::span<const Pin> pins) const;
  void record(Node node, const Affine& form);
  Affine write_cell(Node node);
  Affine write_chain(const Cell& cell, Use use);
  Affine write_parity(const Cell& cell);
  Affine write_recipe(const Cell& cell, std::uint32_t readers);
  Affine write_cubes(const Cell& cell);
  [[nodiscard]] Wiring shortest_wiring(const Cell& cell, std::uint32_t readers) const;

  const Cover* cover_;
  std::vector<std::uint32_t> gates_;
  std::vector<Use> values_;
  Storage storage_;
  bool is_sparse_;
  Draft* draft_;
  std::vector<Written> written_;
  std::vector<std::uint32_t> step_lengths_;
  CubeSums cube_sums_;
};

}  // namespace relucc::mapping
