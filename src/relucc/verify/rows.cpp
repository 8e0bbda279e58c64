#include "relucc/verify/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace relucc::verification {
namespace {

bool makes_program(const Steps& steps, std::size_t inputs) {
  const Rows& form = steps.form;
  const auto finite = [](double value) { return std::isfinite(value); };
  if (steps.size() < inputs || form.size() != steps.size() || steps.range.size() != steps.size() ||
      steps.gate.size() != steps.size() || form.start.size() != form.size() + 1 ||
      !std::ranges::is_sorted(form.start) || form.start.back() != form.source.size() ||
      form.weight.size() != form.source.size() || !std::ranges::all_of(form.weight, finite) ||
      !std::ranges::all_of(form.bias, finite)) {
    return false;
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const bool computed = steps.kind[step] == StepKind::sum || steps.kind[step] == StepKind::relu;
    if ((step < inputs ? steps.kind[step] != StepKind::input : !computed) ||
        !std::ranges::all_of(form.sources(step), [&](auto source) { return source < step; })) {
      return false;
    }
  }
  return true;
}

/// A sum of steps, to be shown zero by replacing sum steps with their forms, latest first.
class Balance {
 public:
  explicit Balance(const Steps& steps) : steps_(steps) {}

  void clear() {
    weights_.resize(steps_.size());
    for (; !waiting_.empty(); waiting_.pop()) {
      weights_[waiting_.top()] = 0;
    }
    constant_ = 0;
  }
  void add(double weight, const Reading& reading) {
    add_constant(exact_product(weight, reading.offset));
    if (reading.step != no_step) {
      add_step(exact_product(weight, reading.scale), reading.step);
    }
  }
  void add_constant(double value) { constant_ = exact_sum(constant_, value); }
  void add_form(double weight, std::uint32_t step) {
    add_constant(exact_product(weight, steps_.form.bias[step]));
    for (std::size_t at = steps_.form.start[step]; at < steps_.form.start[step + 1]; ++at) {
      add_step(exact_product(weight, steps_.form.weight[at]), steps_.form.source[at]);
    }
  }

  [[nodiscard]] bool is_zero(Deadline& deadline) {
    while (!waiting_.empty()) {
      const std::uint32_t step = waiting_.top();
      waiting_.pop();
      if (const double weight = std::exchange(weights_[step], 0); weight != 0) {
        if (steps_.kind[step] != StepKind::sum) {
          return false;
        }
        deadline.tick();
        add_form(weight, step);
      }
    }
    return constant_ == 0;
  }

 private:
  void add_step(double weight, std::uint32_t step) {
    if (weights_[step] == 0) {
      waiting_.push(step);
    }
    weights_[step] = exact_sum(weights_[step], weight);
  }

  const Steps& steps_;
  std::vector<double> weights_;
  std::priority_queue<std::uint32_t> waiting_;
  double constant_ = 0;
};

class RowReader {
 public:
  RowReader(const Network& network, Analysis& analysis, bool hinted)
      : network_(network),
        analysis_(analysis),
        facts_(analysis.facts),
        balance_(facts_.program.steps),
        neurons_(network.neuron_count()),
        hinted_steps_(hinted ? facts_.program.steps.size() : 0) {
    for (std::uint32_t input = 0; input < facts_.program.inputs; ++input) {
      values_.push_back({input});
    }
  }

  RowReadings read() && {
    for (std::size_t row = 0; row < network_.rows.size(); ++row) {
      analysis_.deadline.set_progress("reading the weights", row, network_.rows.size());
      analysis_.deadline.tick();
      const std::optional<Reading> hint = hint_for(row);
      const Reading value = hint && explains(*hint, row) ? *hint : append_row(row);
      (row < neurons_ ? values_ : result_.outputs).push_back(value);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::optional<Reading> hint_for(std::size_t row) const {
    const std::vector<Reading>& hints =
        row < neurons_ ? network_.record.neurons : network_.record.outputs;
    const std::size_t at = row < neurons_ ? row : row - neurons_;
    if (hinted_steps_ == 0 || at >= hints.size() || !is_well_formed(hints[at], hinted_steps_)) {
      return std::nullopt;
    }
    return hints[at];
  }

  /// Whether the row's sum is the reading, or with `before_relu` the same multiple of its form.
  bool sums_to(std::size_t row, const Reading& reading, bool before_relu) {
    const Rows& rows = network_.rows;
    balance_.clear();
    try {
      balance_.add_constant(rows.bias[row]);
      for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
        balance_.add(rows.weight[at], values_[rows.source[at]]);
      }
      if (before_relu) {
        balance_.add_form(-reading.scale, reading.step);
      } else {
        balance_.add(-1, reading);
      }
      return balance_.is_zero(analysis_.deadline);
    } catch (const InexactError&) {
      return false;
    }
  }

  /// Whether the row's value is the reading. If so, sees to the row's claim.
  bool explains(const Reading& hint, std::size_t row) {
    const bool is_neuron = row < neurons_;
    if (is_neuron && hint.step != no_step && hint.scale > 0 && hint.offset == 0 &&
        facts_.program.steps.kind[hint.step] == StepKind::relu && sums_to(row, hint, true)) {
      Range sum = point_range(0);
      add_scaled(sum, hint.scale, facts_.known[hint.step]);
      if (!is_covered(row, sum)) {
        const Program& program = facts_.program;
        const std::uint32_t form =
            append(StepKind::sum, program.terms(hint.step), program.steps.form.bias[hint.step],
                   facts_.known[hint.step]);
        check_claim(row, {form, hint.scale});
      }
      return true;
    }
    if ((is_neuron && facts_.value(hint).low < 0) || !sums_to(row, hint, false)) {
      return false;
    }
    check_claim(row, hint);
    return true;
  }

  [[nodiscard]] bool is_covered(std::size_t row, const Range& sum) const {
    return !network_.certified || lies_within(sum, network_.claims[row]);
  }

  void check_claim(std::size_t row, const Reading& sum) {
    if (!is_covered(row, facts_.value(sum))) {
      append_claimed(row, StepKind::sum, terms_of(sum), sum.offset);
    }
  }

  static std::vector<Term> terms_of(const Reading& reading) {
    return reading.step == no_step ? std::vector<Term>()
                                   : std::vector<Term>{{reading.step, reading.scale}};
  }

  /// A step whose form is known to lie in the range.
  std::uint32_t append(StepKind kind, const std::vector<Term>& terms, double bias, Range known) {
    const std::uint32_t step = facts_.program.add(kind, terms, bias, known);
    analysis_.accept();
    return step;
  }

  /// A step whose form is the row's sum. An uncertified claim is still worth trying, as a hint.
  std::uint32_t append_claimed(std::size_t row, StepKind kind, const std::vector<Term>& terms,
                               double bias) {
    const Range claim = row < network_.claims.size() ? network_.claims[row] : any_range;
    const std::uint32_t step = facts_.program.add(kind, terms, bias, claim);
    if (!analysis_.examine(effort::light) && network_.certified) {
      result_.broken_claims.push_back(
          outside(analysis_.graph, analysis_.valuation.form(step), claim));
    }
    return step;
  }

  Reading append_row(std::size_t row) {
    if (result_.unexplained++ == 0) {
      analysis_.deadline.blame(hinted_steps_ == 0
                                   ? "the file has no hints that it could use"
                                   : fmt::format("row {} does not follow the file's hints", row));
    }
    const Rows& rows = network_.rows;
    std::vector<Term> terms;
    double bias = rows.bias[row];
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      const double weight = rows.weight[at];
      Reading value = values_[rows.source[at]];
      if (!product_is_exact(weight, value.scale) || !product_is_exact(weight, value.offset) ||
          sum_error(bias, weight * value.offset) != 0) {
        value = {append(StepKind::sum, terms_of(value), value.offset, any_range)};
      }
      bias += weight * value.offset;
      if (value.step != no_step && weight * value.scale != 0) {
        terms.push_back({value.step, weight * value.scale});
      }
    }
    std::ranges::stable_sort(terms, {}, &Term::source);

    const bool is_neuron = row < neurons_;
    if (terms.size() == 1) {
      const Reading copy{terms[0].source, terms[0].weight, bias};
      if (!is_neuron || facts_.value(copy).low >= 0) {
        check_claim(row, copy);
        return copy;
      }
    }
    const std::uint32_t step =
        append_claimed(row, is_neuron ? StepKind::relu : StepKind::sum, terms, bias);
    if (is_neuron) {
      analysis_.discover(step);
    }
    return {step};
  }

  const Network& network_;
  Analysis& analysis_;
  Facts& facts_;
  Balance balance_;
  std::size_t neurons_;
  std::size_t hinted_steps_;
  std::vector<Reading> values_;  // of the inputs and the neurons
  RowReadings result_;
};

}  // namespace

bool is_well_formed(const Reading& reading, std::size_t steps) {
  return (reading.step == no_step || reading.step < steps) && std::isfinite(reading.scale) &&
         std::isfinite(reading.offset);
}

Program bare_program(const Network& network) {
  Program program;
  for (const Range& range : column_ranges(network.inputs)) {
    program.add_input(range);
  }
  return program;
}

std::optional<Program> hinted_program(const Network& network) {
  const std::vector<Range> inputs = column_ranges(network.inputs);
  if (network.record.empty() || !makes_program(network.record.steps, inputs.size())) {
    return std::nullopt;
  }
  Program program{network.record.steps, inputs.size(), {}};
  std::ranges::copy(inputs, program.steps.range.begin());
  return program;
}

RowReadings read_rows(const Network& network, Analysis& analysis, bool hinted) {
  return RowReader(network, analysis, hinted).read();
}

}  // namespace relucc::verification
