#pragma once

#include <cstddef>

#include "relucc/gadgets/context.hpp"

/// Lemmas 15 and 16: whole numbers near a multiple of 2^-q, by one branch for each candidate.
namespace relucc::gadgets::paper {

/// The whole numbers among which a rounding network chooses.
struct Candidates {
  double lowest = 0;
  double highest = 0;
  int q = 0;
  /// Whether the two ends give 0, as they must in R_q, which does not hold them.
  bool wraps = false;

  /// For R_q, those from -2^(q+1) to 2^(q+1). For a num, those around its range.
  [[nodiscard]] static Candidates around(const Type& type);
  /// Likewise for the type's magnitudes.
  [[nodiscard]] static Candidates around_magnitude(const Type& type);

  [[nodiscard]] std::size_t depth() const;
  [[nodiscard]] double neurons() const;
};

/// Lemma 15, for x from the lowest candidate to the highest.
[[nodiscard]] Affine ceiling(Context& context, const Affine& x, const Candidates& candidates);
[[nodiscard]] Affine floor(Context& context, const Affine& x, const Candidates& candidates);

/// The parts of Lemma 16. The last two lie one layer above the depth of their candidates.
[[nodiscard]] Affine magnitude(Context& context, const Affine& x);
[[nodiscard]] Affine whole_part(Context& context, const Affine& x, const Candidates& candidates);
[[nodiscard]] Affine fractional_part(Context& context, const Affine& x, const Affine& whole,
                                     const Candidates& candidates);

}  // namespace relucc::gadgets::paper
