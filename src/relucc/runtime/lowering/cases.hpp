#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "relucc/logic/truth.hpp"
#include "relucc/runtime/logic/window.hpp"
#include "relucc/runtime/lowering/sum.hpp"

namespace relucc::planes {

/// A number that depends on few bits, with its value for each pattern of them.
struct Lookup {
  std::vector<Node> bits;
  std::vector<Whole> values;
};

/// A neuron that may be more than 1. A leaf of the graph stands in for it.
struct Number {
  /// It is the ReLU of this sum, which lies within the claim.
  Sum sum;
  Bounds claim;
  /// It has no values unless the sum depends on few bits.
  Lookup lookup;
  // What has been built for its readers.
  std::optional<Literal> is_positive = {};
  std::optional<Sum> in_bits = {};
};

class Numbers {
 public:
  void add(Node node, Number number) {
    places_.resize(node + 1);
    numbers_.push_back(std::move(number));
    places_[node] = &numbers_.back();
  }
  /// Null for a bit.
  [[nodiscard]] Number* find(Node node) const {
    return node < places_.size() ? places_[node] : nullptr;
  }
  [[nodiscard]] bool contains(Node node) const { return find(node) != nullptr; }
  [[nodiscard]] bool any_in(std::span<const Addend> addends) const {
    return std::ranges::any_of(addends, [&](const Addend& each) { return contains(each.node); });
  }

 private:
  std::deque<Number> numbers_;
  std::vector<Number*> places_;
};

/// The patterns that some bits can show. Any that is left out occurs on no input.
struct Cases {
  /// The most for which it is worth opening a window.
  static constexpr std::size_t most_bits = 12;

  /// Ascending. The first is bit 0 of a pattern.
  std::vector<Node> bits;
  std::vector<std::uint32_t> patterns;

  /// The bits that the addends depend on. Nothing if one has no table, or if they are too many.
  [[nodiscard]] static std::optional<Cases> of(std::span<const Addend> addends,
                                               const Numbers& numbers, std::size_t most);
  void take_every_pattern();
  /// Takes those that a window on the bits shows. False if there is no such window.
  [[nodiscard]] bool take_patterns(const Graph& graph, Window& window);

  /// Adds the addend's value in each case.
  void add(const Addend& addend, const Numbers& numbers, std::span<Whole> totals) const;
  [[nodiscard]] std::vector<Whole> totals(const Sum& sum, const Numbers& numbers) const;
  /// Gates for a function that is 1 in the cases whose sign is positive, 0 where it is negative,
  /// and free in the rest. They read only the bits in the mask. Nothing if it needs more than six.
  [[nodiscard]] std::optional<Literal> build(Graph& graph, std::span<const Whole> signs,
                                             std::uint32_t mask = UINT32_MAX) const;
  /// The bits that the addend depends on.
  [[nodiscard]] std::uint32_t mask_of(const Addend& addend, const Numbers& numbers) const;
};

}  // namespace relucc::planes
