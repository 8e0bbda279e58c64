#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cut.hpp"

namespace relucc::mapping::words {

/// A few nodes, and the gates that read nothing else, directly or through each other.
struct Window {
  struct Gate {
    Node node;
    Truth truth;
  };

  /// Its truth is not used.
  Cut cut;
  std::vector<Gate> gates;

  /// Of a gate or a leaf.
  [[nodiscard]] std::optional<Truth> truth_of(Node node) const;
  [[nodiscard]] bool has_leaf(Node node) const {
    return std::ranges::count(cut.leaves(), node) > 0;
  }
};

/// Whether the function always changes with that input.
[[nodiscard]] inline bool is_parity_of(Truth truth, unsigned input) {
  return cofactor(truth, input, false) == ~cofactor(truth, input, true);
}

/// Looks at the live gates of a graph, a few at a time.
class Windows {
 public:
  /// The logic must outlive it.
  explicit Windows(const Logic& logic);

  /// The gates that were added since count as live.
  void see_new_gates();

  [[nodiscard]] std::span<const Node> readers(Node node) const { return readers_[node]; }
  /// How many windows it has made.
  [[nodiscard]] std::size_t made() const { return made_; }

  /// Offers windows that hold a gate, those with the fewest leaves first, until one is accepted.
  bool any_around(Node gate, unsigned most_leaves,
                  const std::function<bool(const Window&)>& accept);

 private:
  void fill(Window& window);

  const Graph* graph_;
  std::vector<std::vector<Node>> readers_;
  std::vector<Truth> truths_;
  std::vector<std::size_t> homes_;  // for each node, the last window that it was in
  std::size_t made_ = 0;
};

}  // namespace relucc::mapping::words
