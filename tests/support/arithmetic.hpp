#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/circuit/bit_logic.hpp"

namespace relucc::testing {

/// Writes arithmetic as gates on single bits, in the ways that netlists do.
class Arithmetic {
 public:
  using Word = std::vector<Wire>;
  /// The bits to add up, by their place.
  using Columns = std::vector<Word>;

  struct Style {
    /// A tree of adders, or else a chain.
    bool is_tree = false;
    /// Whether the last two rows meet in a parallel prefix adder.
    bool looks_ahead = false;
    /// Whether XORs are spelt with ANDs.
    bool only_ands = true;
  };

  /// One of the eight.
  explicit Arithmetic(std::uint64_t style = 0)
      : style_{style % 2 == 1, style / 2 % 2 == 1, style / 4 % 2 == 0} {}

  Word input(std::size_t width);
  Wire both(Wire a, Wire b) { return logic.all({a, b}); }
  Wire either(Wire a, Wire b) { return logic.any({a, b}); }
  Wire differ(Wire a, Wire b);

  /// Modulo 2^(number of columns).
  Word total(Columns columns);
  Word sum(const std::vector<Word>& words, std::size_t width);
  /// Of two's complement words if `is_signed`.
  Word product(Word a, Word b, std::size_t width, bool is_signed = false);
  /// The same, unsigned, with a row for each two bits of b.
  Word booth_product(const Word& a, const Word& b, std::size_t width);
  /// Modulo 2^N, with the borrow above that.
  Word difference(const Word& a, const Word& b);
  /// `high` where the select is 1.
  Word choose(Wire select, const Word& low, const Word& high);
  /// The quotient and then the remainder, by subtracting and choosing.
  Word divide(const Word& a, const Word& b);
  /// The lesser and then the greater.
  std::array<Word, 2> order(const Word& a, const Word& b);
  Word count(const Word& bits);
  Wire at_least(const Word& word, std::uint64_t bound);

  [[nodiscard]] Circuit finish(const Word& outputs) &&;

  CircuitBuilder builder;
  BitLogic logic{builder};

 private:
  Word add_rows(const Word& a, const Word& b);

  Style style_;
};

/// A sum of a few words, products, choices and counts, with few enough inputs to try them all.
[[nodiscard]] Circuit random_arithmetic(std::uint64_t seed);
/// Likewise a few steps that compare, subtract and choose.
[[nodiscard]] Circuit random_choices(std::uint64_t seed);

}  // namespace relucc::testing
