#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "relucc/circuit/gate.hpp"
#include "relucc/verify/bounds/analysis.hpp"

namespace relucc::verification {

/// ± 2^shift times the next operand, or times the product of the next two.
struct SumPart {
  bool negative = false;
  std::size_t shift = 0;
  bool is_product = false;
};

/// A statement about the steps of one gate, cut out of their program: whatever values its inputs
/// take in their ranges, every claim holds, and the results are the gate's on the operands.
struct Lemma {
  /// Its outputs are sum steps, one for each result.
  Program program;
  /// Without its operands' wires.
  Gate gate;
  std::vector<Type> operand_types;
  /// Every column of every operand, as a reading of an input that stays within the type.
  std::vector<Reading> operands;
  /// Which column of the gate each output is, ascending.
  std::vector<std::uint32_t> result_columns;
  /// If there are any, the gate is their sum modulo 2^N, and its operands may have any widths.
  std::vector<SumPart> parts;
};

/// Proves lemmas, each shape only once.
class LemmaProver {
 public:
  explicit LemmaProver(Deadline& deadline) : deadline_(deadline) {}

  /// False if it is false, or too hard.
  [[nodiscard]] bool prove(const Lemma& lemma);

 private:
  [[nodiscard]] bool prove_afresh(const Lemma& lemma);

  Deadline& deadline_;
  std::unordered_map<std::string, bool> by_shape_;
};

/// For sums and products: by multiplying out, with carries left as unknowns that cancel.
/// These five take the facts of the lemma's program, with all its claims proved.
[[nodiscard]] bool prove_by_algebra(const Lemma& lemma, const Facts& facts, Deadline& deadline);
/// For div and rem on words: by finding the steps of a long division.
[[nodiscard]] bool prove_long_division(const Lemma& lemma, const Facts& facts, Deadline& deadline);
/// Likewise for div and reciprocal on numbers.
[[nodiscard]] bool prove_number_division(const Lemma& lemma, const Facts& facts,
                                         Deadline& deadline);
/// For min, max, abs and relu on numbers: by finding the linear forms that it is the least of.
[[nodiscard]] bool prove_extremum(const Lemma& lemma, const Facts& facts, Deadline& deadline);
/// For a median: forms that are the middle two of the operands in order, or the middle one twice.
[[nodiscard]] std::optional<std::array<Affine, 2>> middle_operands(const Lemma& lemma,
                                                                   const Facts& facts,
                                                                   Deadline& deadline);
/// Whether the literal is true just where at least `bound` of the graph's inputs are, each counted
/// as often as it is listed. False also unless its gates sort by merging, or are few.
[[nodiscard]] bool is_threshold_by_merging(const Graph& graph, Literal literal,
                                           std::span<const Weighted> inputs, std::size_t bound,
                                           Deadline& deadline);
/// For a program with one input and one output, and a meaning that is monotone: part of the input's
/// range, such that if the claims hold and the two agree there, they do on all of it.
[[nodiscard]] Range without_flat_ends(const Program& program,
                                      const std::function<double(double)>& meaning,
                                      Deadline& deadline);

}  // namespace relucc::verification
