#include "relucc/circuit/gate.hpp"

#include <array>
#include <unordered_map>

#include "relucc/circuit/properties.hpp"
#include "relucc/circuit/typing.hpp"

namespace relucc {
namespace {

constexpr std::string_view on_any = "any";
constexpr std::string_view on_words = "bits<N>";
constexpr std::string_view on_numbers = "fixed<q>, num";
constexpr std::string_view on_fixed = "fixed<q>";

constexpr auto gate_table = [] {
  using enum GateKind;
  using enum property::Flag;
  // clang-format off
  return std::to_array<GateDefinition>({
    {input, "input", "", on_any, "An input port.", nullptr},
    {constant, "const", "TYPE value", on_any, "The value.", typing::constant, declares_type},
    {identity, "identity", "x", on_any, "x.", typing::identity, moves_bits},
    {mux, "mux", "s a b", on_any, "b where the bit s is 1, else a.", typing::mux},
    {call, "call", "CIRCUIT x...", on_any, "The outputs of a subcircuit.", nullptr, names_subcircuit},
    {result, "result", "", on_any, "A further output of a call.", nullptr},
    {table, "table", "x... : TYPE v...", on_any, "The listed value, for ascending operands, the first varying fastest.", typing::table, declares_type},
    {eq, "eq", "a b", on_any, "One bit: a = b.", typing::comparison, both_ends},
    {ne, "ne", "a b", on_any, "One bit: a ≠ b.", typing::comparison, both_ends | negates},
    {lt, "lt", "a b", on_any, "One bit: a < b, unsigned on words.", typing::comparison, high_end | open_high},
    {le, "le", "a b", on_any, "One bit: a ≤ b, unsigned on words.", typing::comparison, high_end},
    {gt, "gt", "a b", on_any, "One bit: a > b, unsigned on words.", typing::comparison, low_end | open_low},
    {ge, "ge", "a b", on_any, "One bit: a ≥ b, unsigned on words.", typing::comparison, low_end},
    {bit_not, "not", "x", on_words, "Bit by bit: 1 − x.", typing::one_word, bitwise | conjunction | negates},
    {bit_and, "and", "a b...", on_words, "Bit by bit: all are 1.", typing::many_words, bitwise | conjunction},
    {bit_or, "or", "a b...", on_words, "Bit by bit: some are 1.", typing::many_words, bitwise | disjunction},
    {bit_xor, "xor", "a b...", on_words, "Bit by bit: an odd number are 1.", typing::many_words, bitwise | odd},
    {nand, "nand", "a b...", on_words, "Bit by bit: not all are 1.", typing::many_words, bitwise | conjunction | negates},
    {nor, "nor", "a b...", on_words, "Bit by bit: none is 1.", typing::many_words, bitwise | conjunction | negates_operands},
    {imply, "imply", "a b", on_words, "Bit by bit: a ≤ b.", typing::two_words, bitwise},
    {equal, "equal", "a b", on_words, "Bit by bit: a = b.", typing::two_words, bitwise | odd | negates},
    {lshift, "lshift", "x [distance]", on_words, "Doubles, once or that many times, modulo 2^N.", typing::shift, moves_bits},
    {rshift, "rshift", "x [distance]", on_words, "Halves, once or that many times, rounding down.", typing::shift, moves_bits},
    {add, "add", "a b...", on_any, "The sum, taken from the left.", typing::add, odd},
    {sub, "sub", "a b", on_any, "a − b.", typing::sub, odd},
    {neg, "neg", "x", on_any, "−x; on a word, its two's complement.", typing::neg},
    {mul, "mul", "a b", on_any, "a · b. On fixed<q>: rounded to nearest, ties away from zero, then wrapped.", typing::mul, conjunction},
    {div, "div", "a b", on_any, "a / b toward zero, on the finer operand's grid; fixed<q> saturates. Dividing by 0 gives all ones on words, 0 on numbers.", typing::div},
    {rem, "rem", "a b", on_words, "The unsigned remainder; a if b is 0.", typing::two_words},
    {majority, "majority", "x", on_words, "One bit: at least half the bits are 1.", typing::word_to_bit},
    {parity, "parity", "x", on_words, "One bit: an odd number of the bits are 1.", typing::word_to_bit},
    {slice, "slice", "x low count", on_words, "That many bits, from bit number low upwards.", typing::slice, moves_bits},
    {concat, "concat", "x...", on_words, "The words joined, lowest part first.", typing::concat, moves_bits},
    {decode, "decode", "x", "bits<2q+2>", "The fixed<q> with that magnitude and, on top, sign. Minus zero is 0.", typing::decode},
    {encode, "encode", "x", on_numbers, "The magnitude in grid steps, then a top bit that is 1 for negative.", typing::encode},
    {to_twos, "to_twos", "x", on_words, "From magnitude and top sign bit to two's complement.", typing::signed_word},
    {from_twos, "from_twos", "x", on_words, "Back again. The most negative word has no such form and gives 0.", typing::signed_word},
    {signed_add, "signed_add", "a b", on_words, "The exact sum in two's complement, as bits<N+1>.", typing::signed_add},
    {signed_lt, "signed_lt", "a b", on_words, "One bit: a < b in two's complement.", typing::signed_comparison, high_end | open_high | twos_complement},
    {signed_le, "signed_le", "a b", on_words, "One bit: a ≤ b in two's complement.", typing::signed_comparison, high_end | twos_complement},
    {sign_extend, "sign_extend", "x width", on_words, "The same two's complement value in a wider word.", typing::sign_extend, moves_bits},
    {abs, "abs", "x", on_numbers, "The magnitude.", typing::abs},
    {relu, "relu", "x", on_numbers, "max(x, 0).", typing::relu},
    {min, "min", "x...", on_any, "The least; unsigned on words.", typing::min, conjunction},
    {max, "max", "x...", on_any, "The greatest; unsigned on words.", typing::max, disjunction},
    {median, "median", "x...", on_numbers, "The middle one, or the mean of two: exact on num, toward zero on fixed<q>.", typing::median},
    {floor, "floor", "x", on_numbers, "Rounds down. On fixed<q>, −2^(q+1) wraps to 0.", typing::floor},
    {ceil, "ceil", "x", on_numbers, "Rounds up. On fixed<q>, 2^(q+1) wraps to 0.", typing::ceil},
    {whole, "whole", "x", on_numbers, "The whole part of the magnitude.", typing::whole},
    {fraction, "fraction", "x", on_numbers, "The rest of the magnitude.", typing::fraction},
    {mod2, "mod2", "x", on_numbers, "One bit: x, rounded down, is odd.", typing::number_to_bit},
    {reciprocal, "reciprocal", "x", on_fixed, "1 / x toward zero; 0 at 0.", typing::one_fixed},
    {exp, "exp", "x", on_fixed, "e^x toward zero, saturating.", typing::one_fixed},
    {log, "log", "x", on_fixed, "ln x toward zero; the type's least value for x ≤ 0.", typing::one_fixed},
    {affine, "affine", "x... w... bias", "bit, fixed<q>, num", "The exact num Σ w · x + bias.", typing::affine},
    {convert, "convert", "x : TYPE", on_any, "The value (unsigned, of a word) toward zero on the new grid; a number saturates, a word wraps.", typing::convert, declares_type},
    {at_least, "at_least", "x a", on_numbers, "One bit: x ≥ a.", typing::half_line, fixed_ends | low_end},
    {above, "above", "x a", on_numbers, "One bit: x > a.", typing::half_line, fixed_ends | low_end | open_low},
    {at_most, "at_most", "x a", on_numbers, "One bit: x ≤ a.", typing::half_line, fixed_ends | high_end},
    {below, "below", "x a", on_numbers, "One bit: x < a.", typing::half_line, fixed_ends | high_end | open_high},
    {in_closed, "in_closed", "x a b", on_numbers, "One bit: a ≤ x ≤ b.", typing::interval, fixed_ends | both_ends},
    {in_half_open, "in_half_open", "x a b", on_numbers, "One bit: a ≤ x < b.", typing::interval, fixed_ends | both_ends | open_high},
    {in_left_open, "in_left_open", "x a b", on_numbers, "One bit: a < x ≤ b.", typing::interval, fixed_ends | both_ends | open_low},
    {in_open, "in_open", "x a b", on_numbers, "One bit: a < x < b.", typing::interval, fixed_ends | both_ends | open_low | open_high},
    {outside, "outside", "x a b", on_numbers, "One bit: x < a or x ≥ b.", typing::interval, fixed_ends | both_ends | open_high | negates},
    {is_point, "is_point", "x... a...", on_numbers, "One bit: each x equals its a.", typing::point},
    {forall, "forall", "CIRCUIT y...", on_any, "One bit: the subcircuit gives 1 for every value of its first input; y are its others.", nullptr, names_subcircuit},
    {exists, "exists", "CIRCUIT y...", on_any, "One bit: it gives 1 for some value of its first input.", nullptr, names_subcircuit},
  });
  // clang-format on
}();

static_assert(
    [] {
      for (std::size_t row = 0; row < gate_table.size(); ++row) {
        if (static_cast<std::size_t>(gate_table[row].kind) != row) {
          return false;
        }
      }
      return true;
    }(),
    "the table is indexed by kind");

}  // namespace

std::span<const GateDefinition> gate_definitions() { return gate_table; }

const GateDefinition& definition(GateKind kind) {
  return gate_table.at(static_cast<std::size_t>(kind));
}

std::optional<GateKind> find_gate(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, GateKind> kinds;
    for (const GateDefinition& row : gate_table) {
      kinds.emplace(row.name, row.kind);
    }
    return kinds;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace relucc
