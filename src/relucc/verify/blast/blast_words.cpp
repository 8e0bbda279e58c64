#include <algorithm>
#include <utility>

#include "relucc/verify/blast/blast.hpp"

namespace relucc::verification {
namespace {

Bits complemented(Bits word) {
  for (Literal& bit : word) {
    bit = ~bit;
  }
  return word;
}

/// Bit k is bit k + offset of the word, with zeros below the word and `fill` above it.
Bits moved(const Bits& word, std::ptrdiff_t offset, std::size_t width, Literal fill = never) {
  Bits result(width);
  for (Literal& bit : result) {
    if (offset >= 0) {
      bit = offset < std::ssize(word) ? word[static_cast<std::size_t>(offset)] : fill;
    }
    ++offset;
  }
  return result;
}

/// The words, all equally wide, and a carry into the lowest bit.
Bits add_words(Graph& graph, const std::vector<Bits>& words, Literal carry = never) {
  std::vector<Bits> columns(words[0].size());
  for (std::size_t place = 0; place < columns.size(); ++place) {
    for (const Bits& word : words) {
      columns[place].push_back(word[place]);
    }
    columns[place].push_back(std::exchange(carry, never));
  }
  return add_columns(graph, std::move(columns));
}

/// Modulo 2^width.
Bits multiply_words(Graph& graph, const Bits& a, const Bits& b, std::size_t width) {
  std::vector<Bits> columns(width);
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; a[i] != never && j < b.size() && i + j < width; ++j) {
      graph.tick();
      columns[i + j].push_back(graph.both(a[i], b[j]));
    }
  }
  return add_columns(graph, std::move(columns));
}

Literal is_less(Graph& graph, const Bits& a, const Bits& b) {
  Literal less = never;
  for (std::size_t place = 0; place < a.size(); ++place) {
    less = graph.select(graph.differ(a[place], b[place]), less, b[place]);
  }
  return less;
}

Literal is_signed_less(Graph& graph, Bits a, Bits b) {
  std::swap(a.back(), b.back());
  return is_less(graph, a, b);
}

Literal is_unequal(Graph& graph, const Bits& a, const Bits& b) {
  Literal unequal = never;
  for (std::size_t place = 0; place < a.size(); ++place) {
    unequal = graph.either(unequal, graph.differ(a[place], b[place]));
  }
  return unequal;
}

Literal combine_bits(Graph& graph, GateKind kind, Literal a, Literal b) {
  switch (kind) {
    case GateKind::bit_and:
    case GateKind::nand:
      return graph.both(a, b);
    case GateKind::bit_or:
    case GateKind::nor:
      return graph.either(a, b);
    case GateKind::imply:
      return graph.either(~a, b);
    default:
      return graph.differ(a, b);
  }
}

Bits bitwise(Graph& graph, GateKind kind, std::span<const Blasted> operands) {
  Bits result = operands[0].bits;
  for (const Blasted& operand : operands.subspan(1)) {
    for (std::size_t place = 0; place < result.size(); ++place) {
      result[place] = combine_bits(graph, kind, result[place], operand.bits[place]);
    }
  }
  return result;
}

Bits extreme_word(Graph& graph, bool least, std::span<const Blasted> operands) {
  Bits best = operands[0].bits;
  for (const Blasted& operand : operands.subspan(1)) {
    best = select_word(graph, is_less(graph, best, operand.bits) ^ least, best, operand.bits);
  }
  return best;
}

Bits add_operands(Graph& graph, std::span<const Blasted> operands) {
  Bits total = operands[0].bits;
  for (const Blasted& operand : operands.subspan(1)) {
    total = add_words(graph, {total, operand.bits});
  }
  return total;
}

Literal test_words(Graph& graph, GateKind kind, const Bits& a, const Bits& b) {
  switch (kind) {
    case GateKind::eq:
      return ~is_unequal(graph, a, b);
    case GateKind::ne:
      return is_unequal(graph, a, b);
    case GateKind::lt:
      return is_less(graph, a, b);
    case GateKind::le:
      return ~is_less(graph, b, a);
    case GateKind::gt:
      return is_less(graph, b, a);
    case GateKind::ge:
      return ~is_less(graph, a, b);
    case GateKind::signed_lt:
      return is_signed_less(graph, a, b);
    case GateKind::signed_le:
      return ~is_signed_less(graph, b, a);
    case GateKind::majority: {
      Sum twice;
      for (const Literal bit : a) {
        twice.push_back({bit, 2});
      }
      return at_least(graph, twice, static_cast<double>(a.size()));
    }
    case GateKind::parity:
      return add_columns(graph, {a})[0];
    default:
      throw InternalError("the prover does not know a gate on words");
  }
}

}  // namespace

Bits select_word(Graph& graph, Literal selector, const Bits& a, const Bits& b) {
  Bits result(a.size());
  for (std::size_t place = 0; place < a.size(); ++place) {
    result[place] = graph.select(selector, a[place], b[place]);
  }
  return result;
}

// What remains is no more than the bits brought down so far, and less than any divisor but zero.
Division divide_words(Graph& graph, const Bits& a, const Bits& b) {
  Division division{Bits(a.size()), {}};
  Bits& rest = division.remainder;
  for (std::size_t place = a.size(); place-- > 0;) {
    graph.tick();
    rest.insert(rest.begin(), a[place]);
    const std::size_t width = std::max(rest.size(), b.size());
    division.quotient[place] = ~is_less(graph, moved(rest, 0, width), moved(b, 0, width));
    rest.resize(std::min(rest.size(), b.size()));
    const Bits less = add_words(graph, {rest, complemented(moved(b, 0, rest.size()))}, always);
    rest = select_word(graph, division.quotient[place], rest, less);
  }
  return division;
}

Bits negate_where(Graph& graph, Literal negate, const Bits& word) {
  Bits result;
  Literal any_lower = never;
  for (const Literal bit : word) {
    result.push_back(graph.differ(bit, graph.both(negate, any_lower)));
    any_lower = graph.either(any_lower, bit);
  }
  return result;
}

Bits blast_word_gate(Graph& graph, const Gate& gate, std::span<const Blasted> operands) {
  const Bits& a = operands.front().bits;
  const Bits& b = operands.back().bits;
  const std::size_t width = gate.type.columns();
  const auto distance =
      gate.parameters.empty() ? 1 : static_cast<std::ptrdiff_t>(gate.parameters[0]);
  switch (gate.kind) {
    case GateKind::mux:
      return select_word(graph, a[0], operands[1].bits, b);
    case GateKind::bit_and:
    case GateKind::bit_or:
    case GateKind::bit_xor:
    case GateKind::imply:
      return bitwise(graph, gate.kind, operands);
    case GateKind::bit_not:
    case GateKind::nand:
    case GateKind::nor:
    case GateKind::equal:
      return complemented(bitwise(graph, gate.kind, operands));
    case GateKind::lshift:
      return moved(a, -distance, width);
    case GateKind::rshift:
    case GateKind::slice:
      return moved(a, distance, width);
    case GateKind::convert:
      return moved(a, 0, width);
    case GateKind::sign_extend:
      return moved(a, 0, width, a.back());
    case GateKind::concat: {
      Bits whole;
      for (const Blasted& operand : operands) {
        whole.insert(whole.end(), operand.bits.begin(), operand.bits.end());
      }
      return whole;
    }
    case GateKind::add:
      return add_operands(graph, operands);
    case GateKind::sub:
      return add_words(graph, {a, complemented(b)}, always);
    case GateKind::signed_add:
      return add_words(graph, {moved(a, 0, width, a.back()), moved(b, 0, width, b.back())});
    case GateKind::neg:
      return negate_where(graph, always, a);
    case GateKind::mul:
      return multiply_words(graph, a, b, width);
    case GateKind::div:
      return divide_words(graph, a, b).quotient;
    case GateKind::rem:
      return divide_words(graph, a, b).remainder;
    case GateKind::min:
    case GateKind::max:
      return extreme_word(graph, gate.kind == GateKind::min, operands);
    case GateKind::to_twos:
      return negate_where(graph, a.back(), moved(moved(a, 0, width - 1), 0, width));
    case GateKind::from_twos: {
      Bits word = negate_where(graph, a.back(), moved(a, 0, width - 1));
      word.push_back(graph.both(a.back(), graph.any(word)));
      return word;
    }
    default:
      return {test_words(graph, gate.kind, a, b)};
  }
}

}  // namespace relucc::verification
