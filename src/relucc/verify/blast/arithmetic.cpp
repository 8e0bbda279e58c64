#include "relucc/verify/blast/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/verify/bounds/ranges.hpp"

namespace relucc::verification {
namespace {

/// Calls `visit` with the exponent of each one bit of |value|.
template <typename Visit>
void for_each_digit(double value, const Visit& visit) {
  const int exponent = grid_exponent(value);
  auto rest = static_cast<std::uint64_t>(std::ldexp(std::abs(value), -exponent));
  for (; rest != 0; rest &= rest - 1) {
    visit(exponent + std::countr_zero(rest));
  }
}

/// Σ weight · literal ≥ bound, with positive weights, heaviest first.
struct Inequality {
  std::vector<std::pair<std::int64_t, Literal>> terms;
  std::int64_t bound = 0;
  std::int64_t total = 0;  // of the weights
};

/// sum ≥ 0 in whole numbers, if they fit.
std::optional<Inequality> in_integers(const Sum& sum, int exponent) {
  double total = 0;
  Inequality inequality;
  for (const auto& [literal, weight] : sum) {
    const double steps = std::ldexp(weight, -exponent);
    total += std::abs(steps);
    if (!(total < 0x1p61)) {
      return std::nullopt;
    }
    const auto whole = static_cast<std::int64_t>(steps);
    if (literal == always || whole < 0) {
      inequality.bound -= whole;
    }
    if (literal != always) {
      inequality.terms.emplace_back(std::abs(whole), literal ^ (whole < 0));
      inequality.total += std::abs(whole);
    }
  }
  std::ranges::sort(inequality.terms, std::greater());
  return inequality;
}

/// Gives the ways of writing one threshold the same terms, so that they become the same gates.
/// Returns whether it now says the opposite.
bool normalize(Inequality& inequality) {
  std::int64_t divisor = 0;
  for (const auto& [weight, literal] : inequality.terms) {
    divisor = std::gcd(divisor, weight);
  }
  const bool complement = inequality.terms[0].second.negated();
  inequality.total /= divisor;
  for (auto& [weight, literal] : inequality.terms) {
    weight /= divisor;
    literal = literal ^ complement;
  }
  const std::int64_t bound = (inequality.bound + divisor - 1) / divisor;
  inequality.bound = complement ? inequality.total - bound + 1 : bound;
  return complement;
}

/// The top bit of the sum, once a constant has made the bound a power of two.
Literal by_adding(Graph& graph, const Inequality& inequality) {
  const auto total = static_cast<std::uint64_t>(inequality.total);
  std::vector<Bits> columns(static_cast<std::size_t>(std::bit_width(total)) + 1);
  const auto add = [&](std::uint64_t weight, Literal literal) {
    for (; weight != 0; weight &= weight - 1) {
      columns[static_cast<std::size_t>(std::countr_zero(weight))].push_back(literal);
    }
  };
  for (const auto& [weight, literal] : inequality.terms) {
    add(static_cast<std::uint64_t>(weight), literal);
  }
  add(std::bit_ceil(total + 1) - static_cast<std::uint64_t>(inequality.bound), always);
  return add_columns(graph, std::move(columns)).back();
}

/// A decision diagram, if it is about as small as an adder. For a wide AND, a comparison or a carry
/// it is the chain that a netlist would have, which a solver finds easy to match.
std::optional<Literal> decision_diagram(Graph& graph, const Inequality& inequality) {
  const auto& terms = inequality.terms;
  std::vector<std::int64_t> rest(terms.size() + 1);
  for (std::size_t level = terms.size(); level-- > 0;) {
    rest[level] = rest[level + 1] + terms[level].first;
  }

  // Level by level, what may still be needed, where that is neither met nor out of reach.
  std::vector<std::int64_t> needs;
  std::vector<std::size_t> starts{0};
  const auto note = [&](std::size_t level, std::int64_t need) {
    if (need > 0 && need <= rest[level]) {
      needs.push_back(need);
    }
  };
  note(0, inequality.bound);
  for (std::size_t level = 0; level < terms.size(); ++level) {
    starts.push_back(needs.size());
    for (std::size_t at = starts[level]; at < starts[level + 1]; ++at) {
      note(level + 1, needs[at]);
      note(level + 1, needs[at] - terms[level].first);
    }
    const auto first = needs.begin() + static_cast<std::ptrdiff_t>(starts.back());
    std::sort(first, needs.end());
    needs.erase(std::unique(first, needs.end()), needs.end());
    if (needs.size() > 6 * terms.size() + 64) {
      return std::nullopt;
    }
  }

  Bits nodes(needs.size());
  const auto node = [&](std::size_t level, std::int64_t need) {
    if (need <= 0 || need > rest[level]) {
      return never ^ (need <= 0);
    }
    const auto row = std::span(needs).subspan(starts[level], starts[level + 1] - starts[level]);
    return nodes[starts[level] + (std::ranges::lower_bound(row, need) - row.begin())];
  };
  for (std::size_t level = terms.size(); level-- > 0;) {
    const auto [weight, literal] = terms[level];
    for (std::size_t at = starts[level]; at < starts[level + 1]; ++at) {
      const Literal with = node(level + 1, needs[at] - weight);
      const Literal without = node(level + 1, needs[at]);
      nodes[at] = with == without ? with : graph.either(graph.both(literal, with), without);
    }
  }
  return node(0, inequality.bound);
}

}  // namespace

void add_scaled(Sum& sum, double scale, const Sum& other) {
  for (const auto& [literal, weight] : other) {
    if (product_is_exact(scale, weight)) {
      sum.push_back({literal, scale * weight});
      continue;
    }
    for_each_digit(weight, [&](int exponent) {
      sum.push_back({literal, exact_product(scale, std::copysign(power_of_two(exponent), weight))});
    });
  }
}

Sum scaled(double scale, const Sum& sum, double offset) {
  Sum result{{always, offset}};
  add_scaled(result, scale, sum);
  return result;
}

Sum difference(const Sum& a, const Sum& b) {
  Sum result = a;
  add_scaled(result, -1, b);
  return result;
}

Sum gathered(const Graph& graph, const Sum& sum) {
  Sum terms;
  terms.reserve(2 * sum.size());
  for (const auto& term : sum) {
    const Literal literal = graph.resolve(term.literal);
    if (literal.negated()) {
      terms.push_back({always, term.weight});
    }
    if (!literal.is_constant()) {
      terms.push_back(
          {Literal::of(literal.node()), literal.negated() ? -term.weight : term.weight});
    }
  }
  std::ranges::sort(terms, {}, [](const Weighted& term) {
    return std::tuple(term.literal, std::abs(term.weight), term.weight);
  });
  std::size_t kept = 0;
  for (const Weighted term : terms) {
    if (kept > 0 && terms[kept - 1].literal == term.literal &&
        sum_error(terms[kept - 1].weight, term.weight) == 0) {
      terms[kept - 1].weight += term.weight;
    } else {
      terms[kept++] = term;
    }
    kept -= terms[kept - 1].weight == 0 ? 1 : 0;
  }
  terms.resize(kept);
  return terms;
}

Range reach(const Sum& sum) {
  Range range = point_range(0);
  for (const auto& [literal, weight] : sum) {
    add_scaled(range, weight, literal.is_constant() ? point_range(literal.code) : bit_range);
  }
  return range;
}

// Weights are made positive first, so that gating a binary number gives its partial products.
Sum gated(Graph& graph, Literal gate, const Sum& sum) {
  Sum result;
  for (const auto& [literal, weight] : sum) {
    result.push_back({graph.both(gate, literal ^ (weight < 0)), std::abs(weight)});
    if (weight < 0) {
      result.push_back({gate, weight});
    }
  }
  return gathered(graph, result);
}

Bits add_columns(Graph& graph, std::vector<Bits> columns) {
  return list_of(columns.size(), [&](std::size_t place) {
    Bits column = std::move(columns[place]);
    std::erase(column, never);
    for (std::size_t at = 0; at + 1 < column.size(); at += 3) {
      const bool full = at + 2 < column.size();
      const Literal a = column[at];
      const Literal b = column[at + 1];
      const Literal c = full ? column[at + 2] : never;
      const Literal odd = graph.differ(a, b);
      column.push_back(graph.differ(odd, c));
      if (place + 1 < columns.size()) {
        const Literal generated = graph.both(a, b);
        columns[place + 1].push_back(graph.either(generated, graph.both(odd, c)));
      }
    }
    return column.empty() ? never : column.back();
  });
}

Bits digits(Graph& graph, const Sum& sum, int exponent, std::size_t width) {
  const Sum terms = gathered(graph, sum);
  const int finest = std::min(exponent, reach(terms).exponent);
  const auto dropped = static_cast<std::size_t>(exponent - finest);
  std::vector<Bits> columns(dropped + width);
  std::vector<std::int64_t> constant(columns.size());
  for (const Weighted& term : terms) {
    const bool negative = term.weight < 0;
    for_each_digit(term.weight, [&](int digit) {
      const auto place = static_cast<std::size_t>(digit - finest);
      if (place >= columns.size()) {
        return;
      }
      // -x is (not x) - 1.
      if (term.literal != always) {
        columns[place].push_back(term.literal ^ negative);
      }
      if (term.literal == always || negative) {
        constant[place] += negative ? -1 : 1;
      }
    });
  }
  std::int64_t carry = 0;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    carry += constant[place];
    columns[place].push_back(never ^ (carry % 2 != 0));
    carry >>= 1;
  }
  const Bits all = add_columns(graph, std::move(columns));
  return {all.begin() + static_cast<std::ptrdiff_t>(dropped), all.end()};
}

std::size_t width_of(const Range& range) {
  if (!std::isfinite(range.low) || !std::isfinite(range.high) || range.exponent < -1074) {
    throw InexactError();
  }
  const auto places = [&](double value) {
    return value <= 0 ? 0 : std::max(std::ilogb(value) + 1 - range.exponent, 0);
  };
  if (range.low >= 0) {
    return static_cast<std::size_t>(places(range.high));
  }
  const int negative = places(sum_up(-range.low, -range.step()));
  return static_cast<std::size_t>(std::max(places(range.high), negative)) + 1;
}

Bits to_bits(Graph& graph, const Sum& sum, const Range& range) {
  return digits(graph, sum, range.exponent, width_of(range));
}

Sum from_unsigned(std::span<const Literal> bits, int exponent) {
  Sum sum;
  for (const Literal bit : bits) {
    sum.push_back({bit, power_of_two(exponent++)});
    if (sum.back().weight == 0 || std::isinf(sum.back().weight)) {
      throw InexactError();
    }
  }
  return sum;
}

Sum from_bits(std::span<const Literal> bits, const Range& range) {
  Sum sum = from_unsigned(bits, range.exponent);
  if (range.low < 0) {
    sum.back().weight *= -1;
  }
  return sum;
}

Literal at_least(Graph& graph, Sum sum, double bound) {
  if (std::isinf(bound)) {
    return never ^ (bound < 0);
  }
  sum.push_back({always, -bound});
  sum = gathered(graph, sum);
  const Range range = reach(sum);
  if (range.low >= 0 || range.high < 0) {
    return never ^ (range.low >= 0);
  }
  std::optional<Inequality> inequality = in_integers(sum, range.exponent);
  if (!inequality) {
    return ~to_bits(graph, sum, range).back();
  }
  if (inequality->bound <= 0 || inequality->bound > inequality->total) {
    return never ^ (inequality->bound <= 0);
  }
  const bool complement = normalize(*inequality);
  const std::optional<Literal> diagram = decision_diagram(graph, *inequality);
  return (diagram ? *diagram : by_adding(graph, *inequality)) ^ complement;
}

Literal at_most(Graph& graph, const Sum& sum, double bound) {
  return at_least(graph, scaled(-1, sum), -bound);
}

Literal off_grid(Graph& graph, const Sum& sum, int exponent) {
  const Range range = reach(sum);
  if (exponent <= range.exponent) {
    return never;
  }
  // Past the number's own width, the only multiple left is zero.
  const auto places = static_cast<std::size_t>(std::int64_t{exponent} - range.exponent);
  return graph.any(digits(graph, sum, range.exponent, std::min(places, width_of(range))));
}

Literal outside(Graph& graph, const Sum& sum, const Range& range) {
  if (!(range.low <= range.high)) {
    return always;
  }
  const Bits faults{~at_least(graph, sum, range.low), ~at_most(graph, sum, range.high),
                    off_grid(graph, sum, range.exponent)};
  return graph.any(faults);
}

Literal from_table(Graph& graph, std::span<const Literal> variables,
                   const std::vector<bool>& table) {
  Bits layer = list_of(table, [](bool entry) { return never ^ entry; });
  // A variable that always flips the value is kept as an XOR on top, where it can be cancelled.
  Literal flips = layer[0];
  for (const Literal variable : variables) {
    const std::size_t half = layer.size() / 2;
    bool always_flips = true;
    for (std::size_t at = 0; at < half; ++at) {
      always_flips = always_flips && layer[2 * at] == ~layer[2 * at + 1];
    }
    flips = always_flips ? graph.differ(flips, variable) : flips;
    for (std::size_t at = 0; at < half; ++at) {
      layer[at] = graph.select(always_flips ? never : variable, layer[2 * at], layer[2 * at + 1]);
    }
    layer.resize(half);
  }
  return graph.differ(layer[0] ^ table[0], flips);
}

}  // namespace relucc::verification
