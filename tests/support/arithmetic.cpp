#include "support/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "relucc/core/lists.hpp"

namespace relucc::testing {

Arithmetic::Word Arithmetic::input(std::size_t width) {
  return list_of(width, [&](std::size_t /*bit*/) { return builder.input("x", Type::bit()); });
}

Wire Arithmetic::differ(Wire a, Wire b) {
  if (!style_.only_ands) {
    return logic.differ(a, b);
  }
  const Wire first = both(a, logic.negate(b));
  return either(first, both(logic.negate(a), b));
}

// With look-ahead this is Kogge and Stone's adder.
Arithmetic::Word Arithmetic::add_rows(const Word& a, const Word& b) {
  const Word halves = list_of(a.size(), [&](std::size_t k) { return differ(a[k], b[k]); });
  Word makes = list_of(a.size(), [&](std::size_t k) { return both(a[k], b[k]); });
  Word passes = halves;
  for (std::size_t reach = 1; style_.looks_ahead && reach < a.size(); reach *= 2) {
    for (std::size_t k = a.size(); k-- > reach;) {
      makes[k] = either(makes[k], both(passes[k], makes[k - reach]));
      passes[k] = both(passes[k], passes[k - reach]);
    }
  }
  for (std::size_t k = 1; !style_.looks_ahead && k < a.size(); ++k) {
    makes[k] = either(makes[k], both(halves[k], makes[k - 1]));
  }
  return list_of(a.size(), [&](std::size_t k) {
    return k == 0 ? halves[0] : differ(halves[k], makes[k - 1]);
  });
}

Arithmetic::Word Arithmetic::total(Columns columns) {
  Word first;
  Word second;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    Word& column = columns[place];
    std::erase(column, logic.constant(false));
    while (column.size() > 2) {
      const Wire half = differ(column[0], column[1]);
      const Wire sum = differ(half, column[2]);
      if (place + 1 < columns.size()) {
        const Wire made = both(column[0], column[1]);
        columns[place + 1].push_back(either(made, both(half, column[2])));
      }
      column.erase(column.begin(), column.begin() + 3);
      column.insert(style_.is_tree ? column.end() : column.begin(), sum);
    }
    column.resize(2, logic.constant(false));
    first.push_back(column[0]);
    second.push_back(column[1]);
  }
  return add_rows(first, second);
}

Arithmetic::Word Arithmetic::sum(const std::vector<Word>& words, std::size_t width) {
  Columns columns(width);
  for (const Word& word : words) {
    for (std::size_t place = 0; place < std::min(width, word.size()); ++place) {
      columns[place].push_back(word[place]);
    }
  }
  return total(std::move(columns));
}

// The signed product is Baugh and Wooley's, for words of one width.
Arithmetic::Word Arithmetic::product(Word a, Word b, std::size_t width, bool is_signed) {
  Columns columns(a.size() + b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool is_negative = is_signed && (i + 1 == a.size()) != (j + 1 == b.size());
      const Wire bit = both(a[i], b[j]);
      columns[i + j].push_back(is_negative ? logic.negate(bit) : bit);
    }
  }
  columns[a.size()].push_back(logic.constant(is_signed));
  columns.back().push_back(logic.constant(is_signed));
  columns.resize(width);
  return total(std::move(columns));
}

Arithmetic::Word Arithmetic::booth_product(const Word& a, const Word& b, std::size_t width) {
  const auto bit_of = [&](const Word& word, std::size_t place) {
    return place < word.size() ? word[place] : logic.constant(false);
  };
  Columns columns(width);
  for (std::size_t row = 0; row <= b.size() && row < width; row += 2) {
    const Wire negative = bit_of(b, row + 1);
    const Wire once = differ(bit_of(b, row), bit_of(b, row - 1));
    const Wire twice = both(logic.negate(once), differ(negative, bit_of(b, row)));
    columns[row].push_back(negative);
    for (std::size_t k = 0; row + k < width; ++k) {
      const Wire single = both(once, bit_of(a, k));
      columns[row + k].push_back(differ(negative, either(single, both(twice, bit_of(a, k - 1)))));
    }
  }
  return total(std::move(columns));
}

// a - b is the complement of (not a) + b.
Arithmetic::Word Arithmetic::difference(const Word& a, const Word& b) {
  const auto complement = [&](Wire bit) { return logic.negate(bit); };
  Word digits = sum({list_of(a, complement), b}, a.size() + 1);
  std::transform(digits.begin(), digits.end() - 1, digits.begin(), complement);
  return digits;
}

Arithmetic::Word Arithmetic::choose(Wire select, const Word& low, const Word& high) {
  return list_of(std::min(low.size(), high.size()), [&](std::size_t k) {
    return style_.is_tree ? differ(low[k], both(select, differ(low[k], high[k])))
                          : logic.choose(select, low[k], high[k]);
  });
}

Arithmetic::Word Arithmetic::divide(const Word& a, const Word& b) {
  Word result(a.size());
  Word rest(b.size(), logic.constant(false));
  for (std::size_t k = a.size(); k-- > 0;) {
    rest.insert(rest.begin(), a[k]);
    const Word less = difference(rest, b);
    result[k] = logic.negate(less.back());
    rest = choose(result[k], rest, less);
    rest.pop_back();
  }
  result.insert(result.end(), rest.begin(), rest.end());
  return result;
}

std::array<Arithmetic::Word, 2> Arithmetic::order(const Word& a, const Word& b) {
  const Wire is_less = difference(a, b).back();
  return {choose(is_less, b, a), choose(is_less, a, b)};
}

Arithmetic::Word Arithmetic::count(const Word& bits) {
  Columns columns(static_cast<std::size_t>(std::bit_width(bits.size())));
  columns[0] = bits;
  return total(std::move(columns));
}

Wire Arithmetic::at_least(const Word& word, std::uint64_t bound) {
  Wire holds = logic.constant(true);
  for (std::size_t place = 0; place < word.size(); ++place) {
    holds = (bound >> place) % 2 == 1 ? both(word[place], holds) : either(word[place], holds);
  }
  return holds;
}

Circuit Arithmetic::finish(const Word& outputs) && {
  for (const Wire output : outputs) {
    builder.output("y", output);
  }
  return without_dead_gates(std::move(builder).finish());
}

Circuit random_arithmetic(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Arithmetic gates(random());
  const Arithmetic::Word a = gates.input(5);
  const Arithmetic::Word b = gates.input(5);
  const auto part = [&]() -> Arithmetic::Word {
    Arithmetic::Word x = a;
    Arithmetic::Word y = b;
    std::ranges::rotate(x, x.begin() + static_cast<std::ptrdiff_t>(random() % x.size()));
    y[random() % y.size()] = gates.logic.negate(y[0]);
    const std::uint64_t kind = random() % 5;
    if (kind < 2) {
      return gates.product(x, b, 10, kind == 1);
    }
    if (kind == 2) {
      return gates.booth_product(x, b, 10);
    }
    if (kind == 3) {
      return list_of(x.size(), [&](std::size_t k) { return gates.logic.choose(a[0], x[k], y[k]); });
    }
    x.insert(x.end(), y.begin(), y.end());
    return gates.count(x);
  };
  std::vector<Arithmetic::Word> parts{gates.product(a, b, 10)};
  std::generate_n(std::back_inserter(parts), random() % 3, part);
  Arithmetic::Word outputs = gates.sum(parts, 7 + random() % 4);
  if (random() % 3 == 0) {
    outputs.push_back(gates.at_least(outputs, random() % 128));
  }
  if (random() % 4 == 0) {
    outputs.push_back(parts[0][random() % 10]);
  }
  return std::move(gates).finish(outputs);
}

Circuit random_choices(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Arithmetic gates(seed);
  const Arithmetic::Word inputs = gates.input(8);
  std::array words{inputs, gates.input(8)};
  Arithmetic::Word outputs;
  for (int step = 0; step < 2; ++step) {
    auto& [a, b] = words;
    const std::uint64_t kind = random() % 4;
    if (kind == 0) {
      words = gates.order(a, b);
    } else {
      const Arithmetic::Word less = gates.difference(a, b);
      outputs.push_back(less.back());
      a = gates.choose(kind == 1 ? inputs[random() % inputs.size()] : less.back(), less, a);
    }
    // A shift moves the limbs.
    if (random() % 2 == 0) {
      std::ranges::rotate(a, a.end() - 1);
    }
    if (random() % 2 == 0) {
      std::swap(a, b);
    }
  }
  outputs.insert(outputs.end(), words[0].begin(), words[0].end());
  outputs.insert(outputs.end(), words[1].begin(), words[1].end());
  return std::move(gates).finish(outputs);
}

}  // namespace relucc::testing
