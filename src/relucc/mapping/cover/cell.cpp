#include "relucc/mapping/cover/cell.hpp"

#include <array>
#include <bit>

namespace relucc::mapping {
namespace {

using Result = std::span<std::uint64_t>;
using PinSamples = std::span<const std::uint64_t* const>;

void simulate_chain(const Cell& cell, PinSamples nodes, Result result) {
  std::ranges::fill(result, always);
  for (std::size_t pin = 0; pin < cell.pins.size(); pin += link_pins(cell.pins[pin].tag)) {
    const std::int32_t link = cell.pins[pin].tag;
    // AND and OR are votes with a constant.
    const bool is_vote = link == vote_link;
    const std::uint64_t* first = nodes[pin];
    const std::uint64_t* second = nodes[is_vote ? pin + 1 : pin];
    const std::uint64_t first_flip = flip(cell.pins[pin].literal.negated());
    const std::uint64_t second_flip =
        flip(is_vote ? cell.pins[pin + 1].literal.negated() : link == or_link);
    for (std::size_t word = 0; word < result.size(); ++word) {
      result[word] = apply(Operation::majority, first[word] ^ first_flip,
                           (second[word] & flip(is_vote)) ^ second_flip, result[word]);
    }
  }
}

void simulate_parity(const Cell& cell, PinSamples nodes, Result result) {
  std::ranges::fill(result, flip(cell.bias % 2 != 0));
  for (std::size_t pin = 0; pin < cell.pins.size(); ++pin) {
    if (cell.shape == Shape::parity || cell.pins[pin].tag % 2 != 0) {
      const std::uint64_t pin_flip = flip(cell.pins[pin].literal.negated());
      for (std::size_t word = 0; word < result.size(); ++word) {
        result[word] ^= nodes[pin][word] ^ pin_flip;
      }
    }
  }
}

void simulate_table(const Cell& cell, PinSamples nodes, Result result) {
  std::array<std::uint64_t, 64> entries{};
  const std::size_t count = std::size_t{1} << cell.pins.size();
  for (std::size_t point = 0; point < count; ++point) {
    entries[point] = flip(((cell.truth >> point) & 1U) != 0);
  }
  std::array<std::uint64_t, 32> chosen{};
  for (std::size_t word = 0; word < result.size(); ++word) {
    const std::uint64_t* from = entries.data();
    for (std::size_t pin = 0, left = count / 2; left > 0; ++pin, left /= 2) {
      const std::uint64_t select = nodes[pin][word] ^ flip(cell.pins[pin].literal.negated());
      for (std::size_t point = 0; point < left; ++point) {
        chosen[point] = (from[2 * point] & ~select) | (from[2 * point + 1] & select);
      }
      from = chosen.data();
    }
    result[word] = from[0];
  }
}

void complement_chain(std::span<Pin> chain) {
  for (Pin& pin : chain) {
    pin.literal = !pin.literal;
    // The first pin joins the chain's start by AND on either side.
    if (pin.tag != vote_link && &pin != chain.data()) {
      pin.tag = pin.tag == and_link ? or_link : and_link;
    }
  }
}

}  // namespace

Margin margin_of(std::span<const Pin> chain) {
  Margin margin;
  for (std::size_t pin = 0; pin < chain.size(); pin += link_pins(chain[pin].tag)) {
    margin = margin.joined(chain[pin].tag);
  }
  return margin;
}

void copy_chain(std::span<const Pin> chain, bool invert, std::vector<Pin>& pins) {
  pins.assign(chain.begin(), chain.end());
  if (invert) {
    complement_chain(pins);
  }
}

void complement(Cell& cell) {
  if (cell.shape == Shape::chain) {
    complement_chain(cell.pins);
  } else if (cell.shape == Shape::table) {
    cell.truth = ~cell.truth;
  } else if (cell.shape == Shape::parity || cell.is_copy()) {
    cell.pins[0].literal = !cell.pins[0].literal;
  } else {
    cell.bias = 1 - cell.bias;
    for (Pin& pin : cell.pins) {
      pin.tag = -pin.tag;
    }
  }
}

LooseRun loose_run(const Cell& cell) {
  const std::vector<Pin>& pins = cell.pins;
  if (cell.shape != Shape::chain || pins.size() < 2 || pins.back().tag == vote_link) {
    return {};
  }
  // The guard of a chain of one neuron is added to it as it is.
  const bool has_guard =
      cell.price.neurons == 1 && pins.size() > 2 && pins.back().tag != pins[pins.size() - 2].tag;
  const std::size_t end = pins.size() - (has_guard ? 1 : 0);
  std::size_t first = end - 1;
  while (first == 1 || (first > 1 && pins[first - 1].tag == pins[first].tag)) {
    --first;
  }
  // After many pins the run weighs so much that a loose value would not fit the format.
  constexpr std::size_t latest_start = 6;
  return first > latest_start ? LooseRun{} : LooseRun{first, end, pins[end - 1].tag == or_link};
}

Price chain_price(const Margin& margin, std::size_t pins, bool flat) {
  if (margin.takes_one_neuron()) {
    return {1, 1, count_terms(pins, margin.up == 1 || margin.down == 1 ? 1 : 2)};
  }
  return flat ? Price{2, 1, count_terms(2 * pins, 2)} : Price{2, 2, count_terms(pins + 1, 1)};
}

Price parity_price(std::size_t pins, bool flat) {
  const std::size_t neurons = flat ? pins - 1 : std::bit_width(pins - 1);
  const std::size_t between = flat ? 0 : neurons * (neurons - 1) / 2;
  return {static_cast<std::uint16_t>(neurons), static_cast<std::uint16_t>(flat ? 1 : neurons),
          count_terms(neurons * pins + between, pins + neurons)};
}

Price price_of(const Cell& cell, bool flat) {
  switch (cell.shape) {
    case Shape::sum:
      return cell.is_copy() ? Price{} : sum_price(cell.pins.size());
    case Shape::table:
      return cell.pins.size() <= 4 ? recipe_price(cell.truth, flat) : cell.price;
    case Shape::chain:
      return chain_price(margin_of(cell.pins), cell.pins.size(), flat);
    case Shape::parity:
      return parity_price(cell.pins.size(), flat);
    default:
      return {};
  }
}

void simulate(const Cell& cell, PinSamples nodes, Result result) {
  if (cell.shape == Shape::chain) {
    simulate_chain(cell, nodes, result);
  } else if (cell.shape == Shape::table) {
    simulate_table(cell, nodes, result);
  } else {
    simulate_parity(cell, nodes, result);
  }
}

}  // namespace relucc::mapping
