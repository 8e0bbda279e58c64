#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "relucc/verify/bounds/facts.hpp"
#include "relucc/verify/bounds/valuation.hpp"
#include "relucc/verify/deadline.hpp"
#include "relucc/verify/sat/sweeper.hpp"

namespace relucc::verification {

/// Goes through a program's steps in order, proving what it can of their claims, and gives their
/// values as Boolean functions. Steps may be appended as it goes.
struct Analysis {
  /// Makes new inputs of the graph for one of the program, and returns its value. That must take
  /// every value of the input's range and no other.
  using Coder = std::function<Sum(Graph& graph, std::uint32_t input)>;

  /// With no coder, inputs are coded by `code_input`.
  Analysis(Program program, Deadline& limit, const Coder& coder = {});
  Analysis(const Analysis&) = delete;
  Analysis(Analysis&&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  Analysis& operator=(Analysis&&) = delete;
  ~Analysis() = default;

  /// The first step not yet examined.
  [[nodiscard]] std::uint32_t next() const {
    return static_cast<std::uint32_t>(facts.known.size());
  }

  /// Examines the next step, and returns whether its claim is now a fact.
  bool examine(const Effort& effort = effort::firm);
  /// Passes over the next step, whose claim has been proved in another way.
  void accept();
  /// Takes the claim of the step last examined for a fact, and returns when it is not. Nothing
  /// found from here on holds until every such literal is shown false.
  [[nodiscard]] Literal assume();
  /// If the step has two values, merges it with an earlier node that is the same function.
  void settle(std::uint32_t step, const Effort& effort);
  /// The same for each binary digit of a sum too.
  void settle_digits(std::uint32_t step, const Effort& effort);
  /// For a ReLU with no useful claim: finds whether it has only a few values, and settles each.
  void discover(std::uint32_t step);

  /// The graph's inputs as values of the program's.
  [[nodiscard]] std::vector<double> input_values(const Assignment& assignment);

  Deadline& deadline;
  Facts facts;
  Graph graph{deadline};
  Sweeper sweeper{graph, deadline};
  Valuation valuation{facts, graph, deadline};
  /// Whether the equal gates beneath a claim are merged before it goes to the solver.
  bool sweeps_first = false;
  /// How many claims the solver has given up on.
  std::size_t open_claims = 0;

 private:
  bool prove_on_small_cut(std::uint32_t step, const Range& claim);
  void tighten(std::uint32_t step, const Range& claim);
};

/// New inputs of the graph, and a number that takes every value of the range and no other: so many
/// steps above its lowest, in binary, or the highest if that is too many.
[[nodiscard]] Sum code_input(Graph& graph, const Range& range);

}  // namespace relucc::verification
