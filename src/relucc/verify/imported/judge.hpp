#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "relucc/network/imported/interface.hpp"
#include "relucc/verify/verify.hpp"

// Testing and proving a model that was made elsewhere. Its weights mean their exact values, and a
// read-out says what counts as its answer. See docs/internals/imported.md.

namespace relucc::imported {

/// How many inputs are wrong: of all there are if `is_exact`, and otherwise of some uniform ones.
struct Share {
  std::uint64_t wrong = 0;
  std::uint64_t inputs = 0;
  bool is_exact = false;
};

/// What is known of a model that is right on every input.
struct Rounding {
  NumberFormat format = NumberFormat::float64;
  /// Whether it is shown to be right when it computes in that format, in any order of summation.
  bool survives = false;
  /// No output, or difference of two for argmax, is nearer than this to another answer.
  double margin = 0;
};

struct Judgement {
  /// A test that finds no failure, and is not exhaustive, is `undecided`.
  Verdict verdict = Verdict::undecided;
  /// How the verdict was reached, or why there is none; one line.
  std::string explanation;
  bool exhaustive = false;
  std::uint64_t inputs_tried = 0;
  /// These two are for `refuted`. The failures have different inputs.
  std::vector<Counterexample> failures;
  std::optional<Share> share;
  /// For `proved`.
  std::optional<Rounding> rounding;
};

struct JudgeOptions {
  /// Whether failures show signed ports as signed numbers.
  bool with_signs = false;
  /// The search tries the points of a part one by one, once there are no more than this.
  std::size_t most_tried = 128;
};

/// The interface must have the source's ports. Both throw InputError if the model does not fit it.
[[nodiscard]] Judgement test_model(const Model& model, const Circuit& source,
                                   const Interface& interface, const VerifyOptions& test,
                                   const JudgeOptions& options = {});
[[nodiscard]] Judgement prove_model(const Model& model, const Circuit& source,
                                    const Interface& interface, const ProveOptions& proof,
                                    const JudgeOptions& options = {});

/// The left side of every demand is a multiple of 2^grid, and at most `largest` in magnitude.
struct Reach {
  double largest = 0;
  int grid = 0;
};
/// By interval arithmetic. Throws InputError if that gives no bound.
[[nodiscard]] Reach reach_of(const Model& model, const Circuit& source, const Interface& interface);

/// A network as a model, after the checks that a proof makes of its rows.
[[nodiscard]] Model checked_model(const Network& network);

/// The lines that follow a verdict: the failures and the share, or what rounding can do.
[[nodiscard]] std::string report_of(const Judgement& judgement);

}  // namespace relucc::imported
