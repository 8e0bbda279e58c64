#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "relucc/verify/blast/arithmetic.hpp"
#include "relucc/verify/bounds/facts.hpp"
#include "relucc/verify/deadline.hpp"

namespace relucc::verification {

/// The steps of a program as Boolean functions of its inputs, each built when first asked for, and
/// only as wide as the facts require. Inputs must be assigned. Throws InexactError for a value past
/// the range of a double.
class Valuation {
 public:
  Valuation(const Facts& facts, Graph& graph, Deadline& deadline);

  /// The caller has proved that the step has this value.
  void assign(std::uint32_t step, const Sum& value);
  /// The same for a step with two values, given when it has the higher.
  void assign_bit(std::uint32_t step, Literal is_high);
  /// The same for a value that may never be needed.
  void promise(std::uint32_t step, std::function<Sum()> value);
  [[nodiscard]] bool has(std::uint32_t step) const;

  [[nodiscard]] Sum value(std::uint32_t step);
  [[nodiscard]] Sum value(const Reading& reading);
  /// Before the ReLU.
  [[nodiscard]] Sum form(std::uint32_t step);
  /// For a step with two values.
  [[nodiscard]] Literal is_high(std::uint32_t step);

 private:
  struct Task {
    std::uint32_t step;
    bool is_form;
  };
  /// weight · [the form of `step` ≥ bound].
  struct Threshold {
    std::uint32_t step;
    double bound;
    double weight;
  };
  struct Parity {
    std::vector<std::uint32_t> steps;
    bool odd = false;
  };

  void complete(Task task);
  /// Whether the result is there; if not, it becomes the next task.
  bool need(Task task);
  void build_form(std::uint32_t step);
  void build_value(std::uint32_t step);
  void build_bit(std::uint32_t step);
  [[nodiscard]] Sum rectify(const Sum& form, const Range& range);
  [[nodiscard]] Sum compacted(const Sum& value, const Range& range);
  [[nodiscard]] std::vector<Threshold> pair_ramps(std::vector<Term>& terms) const;
  [[nodiscard]] std::optional<Parity> as_parity(std::uint32_t step) const;

  const Facts& facts_;
  Graph& graph_;
  Deadline& deadline_;
  std::vector<std::optional<Sum>> values_;
  std::unordered_map<std::uint32_t, Sum> forms_;
  std::unordered_map<std::uint32_t, std::function<Sum()>> promises_;
  std::vector<Task> tasks_;
};

}  // namespace relucc::verification
