#include "relucc/runtime/lowering/arithmetic.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace relucc::planes {
namespace {

/// Long addition that adds three bits of a column as soon as it has them, and so holds two at most.
/// A sum of many words can then stay in registers, and sums that begin alike share adders.
class Columns {
 public:
  Columns(Graph& graph, std::size_t count) : graph_(graph), columns_(count) {}

  void add(std::size_t place, Literal bit) {
    for (; place < columns_.size() && bit != zero; ++place) {
      auto& [total, waiting] = columns_[place];
      if (waiting == zero) {
        (total == zero ? total : waiting) = bit;
        return;
      }
      bit = reduce(place, bit);
    }
  }

  /// Once the columns below it have been settled.
  Literal settle(std::size_t place) {
    add(place + 1, reduce(place, zero));
    return columns_[place].total;
  }

 private:
  struct Column {
    Literal total;
    Literal waiting;
  };

  /// Returns the carry.
  Literal reduce(std::size_t place, Literal bit) {
    const auto [total, waiting] = columns_[place];
    columns_[place] = {graph_.make(parity_table, total, waiting, bit), zero};
    return place + 1 < columns_.size() ? graph_.make(majority_table, total, waiting, bit) : zero;
  }

  Graph& graph_;
  std::vector<Column> columns_;
};

/// Sums of a few words have narrow diagrams, but share nothing with the next digit's.
bool is_of_words(std::span<const Addend> heaviest_first) {
  std::size_t places = 0;
  Whole last = 0;
  for (const Addend& addend : heaviest_first) {
    const Whole size = std::abs(addend.weight);
    if (!std::has_single_bit(static_cast<std::uint64_t>(size))) {
      return false;
    }
    places += std::exchange(last, size) != size ? 1 : 0;
  }
  return places >= 4 && 3 * places >= heaviest_first.size();
}

}  // namespace

std::vector<Literal> add_up(Graph& graph, const Sum& sum, Whole shift, std::size_t count) {
  Columns columns(graph, count);
  auto constant = static_cast<std::uint64_t>(sum.constant + shift);
  for (const Addend& addend : sum.addends) {
    for_signed_digits(addend.weight, [&](std::size_t place, bool is_negative) {
      // -x = (not x) - 1.
      columns.add(place, Literal::of(addend.node, is_negative));
      constant -= is_negative ? std::uint64_t{1} << place : 0;
    });
  }
  std::vector<Literal> digits;
  digits.reserve(count);
  for (std::size_t place = 0; place < count; ++place) {
    columns.add(place, Literal::constant((constant >> place) % 2 != 0));
    digits.push_back(columns.settle(place));
  }
  return digits;
}

std::optional<Literal> decide_positive(Graph& graph, const Sum& sum) {
  std::vector<Addend> bits = sum.addends;
  std::ranges::sort(bits, std::greater(), [](const Addend& addend) {
    return std::pair(std::abs(addend.weight), addend.node);
  });
  if (is_of_words(bits)) {
    return std::nullopt;
  }
  std::size_t adders = 0;
  for (const Addend& bit : bits) {
    for_signed_digits(bit.weight, [&](std::size_t /*place*/, bool /*is_negative*/) { ++adders; });
  }

  // With each weight made positive, a state is what the bits still to come must add up to. Only
  // those in doubt are kept.
  const auto [low, high] = sum.bounds();
  std::vector<std::vector<Whole>> states(bits.size() + 1);
  std::vector<Whole> room(bits.size() + 1, high - low);
  const auto reach = [&](std::size_t level, Whole state) {
    if (state > 0 && state <= room[level] && std::ranges::count(states[level], state) == 0) {
      states[level].push_back(state);
    }
  };
  reach(0, 1 - low);
  constexpr std::size_t widest = 32;
  for (std::size_t level = 0, total = 0; level < bits.size(); ++level) {
    total += states[level].size();
    if (2 * total > 5 * adders || states[level].size() > widest) {
      return std::nullopt;
    }
    room[level + 1] = room[level] - std::abs(bits[level].weight);
    for (const Whole state : states[level]) {
      reach(level + 1, state);
      reach(level + 1, state - std::abs(bits[level].weight));
    }
  }

  std::vector<Literal> below;
  const auto literal_of = [&](std::size_t level, Whole state) {
    const auto found = std::ranges::find(states[level], state);
    return found == states[level].end() ? Literal::constant(state <= 0)
                                        : below[found - states[level].begin()];
  };
  for (std::size_t level = bits.size(); level-- > 0;) {
    const auto& [node, weight] = bits[level];
    std::vector<Literal> here;
    for (const Whole state : states[level]) {
      here.push_back(graph.make(choice_table, literal_of(level + 1, state),
                                literal_of(level + 1, state - std::abs(weight)),
                                Literal::of(node, weight < 0)));
    }
    below = std::move(here);
  }
  return literal_of(0, 1 - low);
}

}  // namespace relucc::planes
