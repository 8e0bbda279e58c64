#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/logic/truth.hpp"
#include "relucc/mapping/cover/recipes.hpp"
#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

enum class Shape : std::uint8_t {
  leaf,
  sum,     // bias + Σ tag · pin, which is known to be 0 or 1
  table,   // any function of up to six pins
  chain,   // the pins joined in turn, by their tags, into one threshold
  parity,  // of all pins
};

/// The most pins of a sum, or of a parity that may be flat. Either is exact in every format.
inline constexpr std::size_t widest_parity = 16;

/// The most pins of a flat parity in sparse logic, since each of its neurons reads them all.
inline constexpr std::size_t widest_sparse_parity = 3;

/// The most pins of a chain, until widen_cells.
inline constexpr std::size_t widest_chain = 64;

/// How a pin joins a chain, which starts as true.
enum Link : std::int32_t {  // NOLINT(performance-enum-size): it shares a field with weights
  and_link,
  or_link,
  vote_link,  // two in a row: the majority of them and the chain so far
};

struct Pin {
  Literal literal;
  std::int32_t tag = 0;
  friend bool operator==(const Pin&, const Pin&) = default;
};

/// One way to compute a node from others, with a few neurons that read only those.
struct Cell {
  Shape shape = Shape::leaf;
  /// In one layer, where the shape also has a deeper form that is smaller or sparser.
  bool flat = false;
  std::int32_t bias = 0;
  Truth truth = 0;
  Price price;
  std::vector<Pin> pins;

  /// Keeps the pins' buffer.
  void reset(Shape new_shape) {
    shape = new_shape;
    flat = false;
    bias = 0;
    truth = 0;
    pins.clear();
  }
  /// Whether it takes a neuron less to give a loose value than a bit.
  [[nodiscard]] bool can_be_loose() const { return shape == Shape::chain && price.neurons == 2; }
  /// Whether the cell just repeats the literal of its one pin.
  [[nodiscard]] bool is_copy() const {
    return shape == Shape::sum && pins.size() == 1 && pins[0].tag == 1 && bias == 0;
  }
};

/// A chain is true where an integer form t is at least 1. This is its range, 1 - down <= t <= up,
/// from which follows the weight that the next pin needs in order to overrule it.
struct Margin {
  std::int64_t up = 1;
  std::int64_t down = 0;
  /// Whether the chain is an OR of one pin with a conjunction, or the dual of that.
  bool is_guarded = false;

  [[nodiscard]] std::int64_t weight(std::int32_t link) const {
    if (link == vote_link) {
      return std::max(up, down);
    }
    return link == and_link ? up : down;
  }
  /// After one more link: a pin, or the two of a vote.
  [[nodiscard]] Margin joined(std::int32_t link) const {
    const std::int64_t step = weight(link);
    return {up + (link == and_link ? 0 : step), down + (link == or_link ? 0 : step),
            link != vote_link && (link == and_link ? down : up) == 1};
  }
  [[nodiscard]] Margin operator^(bool invert) const {
    return invert ? Margin{down, up, is_guarded} : *this;
  }
  [[nodiscard]] bool takes_one_neuron() const { return up == 1 || down == 1 || is_guarded; }
};

[[nodiscard]] inline std::size_t link_pins(std::int32_t link) { return link == vote_link ? 2 : 1; }
[[nodiscard]] Margin margin_of(std::span<const Pin> chain);
/// Appends a chain, or its complement, to an empty list of pins.
void copy_chain(std::span<const Pin> chain, bool invert, std::vector<Pin>& pins);
/// Turns a cell into one for the complement, at the same price.
void complement(Cell& cell);

/// What a reader needs of a node's value. An AND needs only 1 for true and at most 0 for false
/// (`low`), and an OR only 0 for false and at least 1 for true (`high`). A threshold can give
/// either loose value with one neuron, where the exact bit takes two.
enum class Use : std::uint8_t { low, high, exact };

/// The pins of a chain that may be loose: those of its last run of ANDs or of ORs.
struct LooseRun {
  std::size_t first = 0;
  std::size_t end = 0;
  bool is_or = false;

  [[nodiscard]] Use use(const Cell& cell, std::size_t pin) const {
    if (pin < first || pin >= end) {
      return Use::exact;
    }
    return cell.pins[pin].literal.negated() == is_or ? Use::low : Use::high;
  }
};

/// For a cell that has its price.
[[nodiscard]] LooseRun loose_run(const Cell& cell);

/// Calls visit(node, use) for each pin.
template <typename Visit>
void for_each_use(const Cell& cell, Visit visit) {
  const LooseRun run = loose_run(cell);
  for (std::size_t pin = 0; pin < cell.pins.size(); ++pin) {
    visit(cell.pins[pin].literal.signal(), run.use(cell, pin));
  }
}

[[nodiscard]] Price chain_price(const Margin& margin, std::size_t pins, bool flat);
[[nodiscard]] Price parity_price(std::size_t pins, bool flat);
[[nodiscard]] inline Price sum_price(std::size_t pins) { return {0, 0, count_terms(0, pins)}; }
/// The cell's price, were it flat or not. A table of more than four pins keeps the one it has.
[[nodiscard]] Price price_of(const Cell& cell, bool flat);

/// A cell's value on many samples, given each pin's node's. A sum is taken modulo 2.
void simulate(const Cell& cell, std::span<const std::uint64_t* const> nodes,
              std::span<std::uint64_t> result);

}  // namespace relucc::mapping
