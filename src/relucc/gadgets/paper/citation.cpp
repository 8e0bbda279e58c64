#include "relucc/gadgets/paper/citation.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace relucc::gadgets::paper {

std::string_view citation(GateKind kind) {
  using enum GateKind;
  using Entry = std::pair<GateKind, std::string_view>;
  static constexpr auto entries = std::to_array<Entry>({
      {constant, "Lemma 10"},     {identity, "Table 1"},     {table, "Theorem 2"},
      {bit_not, "Lemma 4"},       {bit_and, "Lemma 5"},      {bit_or, "Lemma 6"},
      {bit_xor, "Lemma 7"},       {nand, "Lemma 3"},         {nor, "Lemmas 4, 6"},
      {imply, "Lemma 8"},         {equal, "Lemma 2"},        {lshift, "Lemma 20"},
      {rshift, "Lemma 21"},       {add, "Lemmas 26, 32"},    {sub, "Lemmas 27, 32"},
      {neg, "Lemma 27"},          {mul, "Lemmas 31, 33"},    {majority, "Lemma 24"},
      {decode, "Proposition 1"},  {encode, "Proposition 2"}, {to_twos, "Lemma 29"},
      {from_twos, "Lemma 29"},    {signed_add, "Lemma 30"},  {abs, "Lemma 16"},
      {relu, "one neuron"},       {min, "Lemma 22"},         {max, "Lemma 22"},
      {median, "Lemma 23"},       {floor, "Lemma 15"},       {ceil, "Lemma 15"},
      {whole, "Lemma 16"},        {fraction, "Lemma 16"},    {mod2, "Lemma 19"},
      {at_least, "Lemma 11"},     {above, "Lemma 11"},       {at_most, "Lemma 12"},
      {below, "Lemma 12"},        {in_closed, "Lemma 13"},   {in_half_open, "Corollary 6"},
      {in_left_open, "Lemma 13"}, {in_open, "Corollary 6"},  {outside, "Corollary 7"},
      {is_point, "Lemma 14"},     {forall, "Lemma 9"},       {exists, "Lemma 9"},
  });
  const auto* found = std::ranges::find(entries, kind, &Entry::first);
  return found == entries.end() ? "" : found->second;
}

}  // namespace relucc::gadgets::paper
