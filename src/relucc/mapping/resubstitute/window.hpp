#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cover.hpp"

namespace relucc::mapping {

/// The values of a signal on each sample, 64 to a word.
using Samples = std::span<const std::uint64_t>;

/// The cells around one node, evaluated on every assignment to a few signals behind it. What holds
/// between them on all those samples holds on every input.
class Window {
 public:
  /// Both must outlive the window.
  Window(const Cover& cover, const Settings& settings);

  /// Tells the window that a node now reads its cell's pins.
  void note_pins(Node node);

  /// False if the node has too many pins.
  bool open(Node root);
  /// Those that the root could read, as none of them depends on it.
  [[nodiscard]] std::span<const Node> signals() const { return signals_; }
  /// Of the root or a signal. The first word is drawn at random, so that it tells most apart.
  [[nodiscard]] Samples samples(Node node) const {
    return std::span(samples_).subspan(places_[node].place * words_, words_);
  }

 private:
  struct Mark {
    std::uint32_t turn = 0;
    std::uint32_t place = 0;
  };
  static constexpr std::uint32_t unplaced = ~std::uint32_t{0};

  [[nodiscard]] bool has(Node node) const { return places_[node].turn == turn_; }
  void add_leaves(const Cell& cell);
  bool deepen();
  void place(Node node);
  void place_cone(Node node);
  void add_side_signals();

  const Cover* cover_;
  const Settings* settings_;
  std::vector<std::vector<Node>> readers_;  // some may no longer read
  std::vector<Mark> places_;
  std::uint32_t turn_ = 0;
  Node root_ = 0;
  std::size_t inner_ = 0;
  std::vector<Node> leaves_;
  std::vector<Node> signals_;
  std::size_t placed_ = 0;
  std::size_t words_ = 0;
  std::vector<std::uint64_t> samples_;
  std::vector<const std::uint64_t*> pin_samples_;
};

}  // namespace relucc::mapping
