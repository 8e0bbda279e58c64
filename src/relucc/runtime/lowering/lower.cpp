// Each row becomes a sum of nodes. A neuron that is 0 or 1 is a gate. Any other is a Number, which
// waits until a reader shows what is needed of it. That is seldom all its digits.

#include "relucc/runtime/lowering/lower.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "relucc/core/progress.hpp"
#include "relucc/runtime/lowering/hidden_bits.hpp"
#include "relucc/runtime/lowering/sum_gates.hpp"

namespace relucc::planes {
namespace {

class Lowering {
 public:
  explicit Lowering(const Weights& weights)
      : weights_(weights), graph_(weights.inputs), values_(weights.inputs + weights.neurons) {
    for (std::size_t column = 0; column < weights.inputs; ++column) {
      values_[column] = Literal::of(column + 1);
    }
  }

  [[nodiscard]] Graph& graph() { return graph_; }
  [[nodiscard]] Literal output(std::size_t row) { return gates_.as_bit(simplified(row)); }

  void add_neuron(std::size_t row, Bounds claim) {
    if (claim.high > 0) {
      values_[weights_.inputs + row] = rectified(simplified(row), claim);
    }
    record_steps(row);
  }

 private:
  [[nodiscard]] Sum sum_of(std::size_t row) const {
    Sum sum{{}, static_cast<Whole>(weights_.rows.bias[row])};
    const auto sources = weights_.rows.sources(row);
    sum.addends.reserve(sources.size());
    for (std::size_t entry = 0; entry < sources.size(); ++entry) {
      sum.add(values_[sources[entry]], static_cast<Whole>(weights_.rows.weights(row)[entry]));
    }
    sum.tidy();
    return sum;
  }

  /// The row's sum, or for a neuron one with the same ReLU. It has only bits, or has a table.
  Sum simplified(std::size_t row) {
    const bool is_neuron = row < weights_.neurons;
    Sum sum = shortened(sum_of(row), is_neuron);
    const auto is_stuck = [&] { return numbers_.any_in(sum.addends) && !gates_.has_table(sum); };
    if (is_neuron && is_stuck()) {
      saturate(sum, 3);
    }
    if (is_stuck() && tabulate_digits(sum)) {
      sum = shortened(sum, is_neuron);
    }
    if (!is_stuck()) {
      return sum;
    }
    sum = gates_.in_bits(sum);
    if (!is_neuron || !is_switched_difference(sum)) {
      sum = shortened(sum, is_neuron);
    }
    // An identity may have brought a number back.
    return is_stuck() ? gates_.in_bits(sum) : sum;
  }

  Sum shortened(const Sum& longer, bool is_rectified) {
    Sum sum = identities_.shorten(longer);
    saturate(sum, is_rectified ? 1 : 0);
    if (sum.addends.size() > 2 || numbers_.any_in(sum.addends)) {
      sum = identities_.shorten(hidden_bits_.expose(sum));
      saturate(sum, is_rectified ? 1 : 0);
    }
    return sum;
  }

  /// Under a ReLU, a number that cancels all the rest once it reaches k counts only up to k. If k
  /// is no more than `levels`, the number gives way to whether it reaches 1, 2, ... k.
  void saturate(Sum& sum, Whole levels) {
    if (levels == 0 || !numbers_.any_in(sum.addends)) {
      return;
    }
    Whole most = sum.constant;
    for (const auto& [node, weight] : sum.addends) {
      const Number* const number = numbers_.find(node);
      most += std::max<Whole>(weight, 0) * (number != nullptr ? number->claim.high : 1);
    }
    for (const auto& [node, weight] : std::exchange(sum.addends, {})) {
      const Number* const number = numbers_.find(node);
      if (number == nullptr || weight > 0 || most + levels * weight > 0) {
        sum.addends.push_back({node, weight});
        continue;
      }
      sum.add(gates_.is_positive(Literal::of(node)), weight);
      for (Whole level = 1; most + level * weight > 0; ++level) {
        const Sum lowered{number->sum.addends, number->sum.constant - level};
        const Bounds claim{number->claim.low - level, number->claim.high - level};
        sum.add(gates_.reaches_one(lowered, claim), weight);
      }
    }
    sum.tidy();
  }

  bool tabulate_digits(const Sum& sum) {
    bool has_any = false;
    for (const Addend& addend : sum.addends) {
      Number* const number = numbers_.find(addend.node);
      has_any |=
          number != nullptr && number->lookup.values.empty() && gates_.tabulate_digits(*number);
    }
    return has_any;
  }

  Literal rectified(Sum sum, Bounds claim) {
    if (claim.high == 1) {
      return claim.low >= 0 ? gates_.as_bit(sum) : gates_.reaches_one(sum, claim);
    }
    const Node node = graph_.make_leaf();
    identities_.note_number(node, digit_count(claim.high));
    Lookup lookup = gates_.rectified_table(sum, claim.high);
    numbers_.add(node, {std::move(sum), claim, std::move(lookup)});
    return Literal::of(node);
  }

  /// r(t) - r(t - 1) is whether t >= 1, so this looks for an earlier row that differs by 1.
  void record_steps(std::size_t row) {
    const Rows& rows = weights_.rows;
    std::uint64_t hash = 0;
    for (std::size_t entry = rows.start[row]; entry < rows.start[row + 1]; ++entry) {
      hash = stirred(stirred(hash, rows.source[entry]), static_cast<Whole>(rows.weight[entry]));
    }
    const auto hash_with = [&](double bias) {
      return stirred(hash, static_cast<Whole>(bias)) >> 32U;
    };
    const auto twin_with = [&](double bias) {
      return rows_by_hash_.find(hash_with(bias), [&](std::uint32_t other) {
        return rows.bias[other] == bias &&
               std::ranges::equal(rows.sources(other), rows.sources(row)) &&
               std::ranges::equal(rows.weights(other), rows.weights(row));
      });
    };
    if (const auto lower = twin_with(rows.bias[row] - 1)) {
      record_step(row, *lower);
    }
    if (const auto upper = twin_with(rows.bias[row] + 1)) {
      record_step(*upper, row);
    }
    if (!twin_with(rows.bias[row])) {
      rows_by_hash_.insert(hash_with(rows.bias[row]), static_cast<std::uint32_t>(row));
    }
  }

  void record_step(std::size_t upper, std::size_t lower) {
    Sum step;
    step.add(values_[weights_.inputs + upper], 1);
    step.add(values_[weights_.inputs + lower], -1);
    step.tidy();
    const Literal bit = gates_.is_positive(values_[weights_.inputs + upper]);
    identities_.record(step, from_digits({&bit, 1}));
  }

  const Weights& weights_;
  Graph graph_;
  std::vector<Literal> values_;
  Numbers numbers_;
  Identities identities_;
  HiddenBits hidden_bits_{graph_, numbers_, identities_};
  SumGates gates_{graph_, numbers_, identities_};
  IndexTable rows_by_hash_;
};

/// Whether no sum can come near the end of 64 bits, however it is rewritten.
bool has_small_products(const Weights& weights, std::span<const Range> claims) {
  const Rows& rows = weights.rows;
  for (std::size_t entry = 0; entry < rows.source.size(); ++entry) {
    if (rows.source[entry] >= weights.inputs &&
        std::abs(rows.weight[entry]) * claims[rows.source[entry] - weights.inputs].high > 0x1p32) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Logic> lower(const Weights& weights, std::span<const Range> claims,
                           std::size_t most_gates) {
  if (!has_small_whole_numbers(weights, claims) || !has_small_products(weights, claims)) {
    return std::nullopt;
  }
  Lowering lowering(weights);
  std::vector<Literal> outputs(weights.rows.size() - weights.neurons);
  for (std::size_t row = 0; row < weights.rows.size(); ++row) {
    report_progress("optimising", row, weights.rows.size());
    if (row < weights.neurons) {
      lowering.add_neuron(
          row, {static_cast<Whole>(claims[row].low), static_cast<Whole>(claims[row].high)});
    } else {
      outputs[row - weights.neurons] = lowering.output(row);
    }
    if (lowering.graph().size() > most_gates) {
      return std::nullopt;
    }
  }
  return Logic{std::move(lowering.graph()), std::move(outputs)};
}

}  // namespace relucc::planes
