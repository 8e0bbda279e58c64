#include "relucc/runtime/planes/plane_program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "relucc/core/progress.hpp"
#include "relucc/runtime/lowering/sum.hpp"
#include "relucc/runtime/planes/adder_graph.hpp"

namespace relucc {
namespace {

// With room to spare, a Digit can number the planes of so many inputs and adders.
constexpr std::size_t largest_graph = std::size_t{1} << 28;

/// Writes each row as long addition: its terms' digits go into columns, and adders reduce each
/// column to one digit. Columns past those that the claim needs are left out, as the sum is known
/// once it is known modulo a power of two above its span.
class RowAdder {
 public:
  explicit RowAdder(const Weights& weights)
      : weights_(weights), graph_(weights.inputs), values_(weights.inputs + weights.neurons) {
    for (std::size_t column = 0; column < weights.inputs; ++column) {
      values_[column] = {digits_.size(), 1};
      digits_.push_back(AdderGraph::input(column));
    }
  }

  [[nodiscard]] const AdderGraph& graph() const { return graph_; }

  /// At least as many as the row's terms put into columns. Each takes about one adder.
  [[nodiscard]] std::size_t digits_read(std::size_t row) const {
    const auto sources = weights_.rows.sources(row);
    std::size_t count = 0;
    for (std::size_t entry = 0; entry < sources.size(); ++entry) {
      const auto weight = static_cast<std::uint64_t>(std::abs(weights_.rows.weights(row)[entry]));
      count += values_[sources[entry]].count * std::popcount(weight);
    }
    return count;
  }

  [[nodiscard]] Digit output(std::size_t row) { return sum(row, 0, 1)[0]; }

  void add_neuron(std::size_t row, const Range& claim) {
    const std::size_t first = digits_.size();
    append_rectified(row, static_cast<std::int64_t>(claim.low),
                     static_cast<std::int64_t>(claim.high));
    values_[weights_.inputs + row] = {first, digits_.size() - first};
  }

 private:
  struct Value {
    std::size_t first;
    std::size_t count;
  };

  /// For -2^m <= t < 2^m, digit m of t + 2^m is 1 just if t >= 0, and those below it are t's.
  void append_rectified(std::size_t row, std::int64_t low, std::int64_t high) {
    const std::size_t count = planes::digit_count(high);
    if (count == 0) {
      return;
    }
    if (low >= 0) {
      const auto digits = sum(row, 0, count);
      digits_.insert(digits_.end(), digits.begin(), digits.end());
      return;
    }
    const std::size_t sign = std::max(count, planes::digit_count(-low - 1));
    const std::int64_t shift = std::int64_t{1} << sign;
    if (high == 1 && low > -shift) {
      // The ReLU is whether t - 1 >= 0.
      digits_.push_back(sum(row, shift - 1, sign + 1)[sign]);
      return;
    }
    const auto digits = sum(row, shift, sign + 1);
    for (const Digit digit : digits.first(count)) {
      digits_.push_back(graph_.add(digit, digits[sign], zero_digit).carry);
    }
  }

  /// The lowest `count` digits of the row's sum plus `shift`. They last until the next call.
  std::span<const Digit> sum(std::size_t row, std::int64_t shift, std::size_t count) {
    columns_.resize(std::max(columns_.size(), count + 1));
    for (std::size_t place = 0; place <= count; ++place) {
      columns_[place].clear();
    }
    constant_ =
        static_cast<std::uint64_t>(static_cast<std::int64_t>(weights_.rows.bias[row]) + shift);
    const auto sources = weights_.rows.sources(row);
    for (std::size_t entry = 0; entry < sources.size(); ++entry) {
      place_term(static_cast<std::int64_t>(weights_.rows.weights(row)[entry]),
                 values_[sources[entry]], count);
    }
    result_.clear();
    for (std::size_t place = 0; place < count; ++place) {
      result_.push_back(reduce_column(place));
    }
    return result_;
  }

  void place_term(std::int64_t weight, Value value, std::size_t count) {
    planes::for_signed_digits(weight, [&](std::size_t place, bool is_negative) {
      for (std::size_t digit = 0; digit < value.count && place + digit < count; ++digit) {
        // -x = (not x) - 1.
        columns_[place + digit].push_back(digits_[value.first + digit] ^ (is_negative ? 1U : 0U));
        constant_ -= is_negative ? std::uint64_t{1} << (place + digit) : 0;
      }
    });
  }

  /// The oldest digits first and the constant last, so that rows which begin alike share adders.
  Digit reduce_column(std::size_t place) {
    std::vector<Digit>& column = columns_[place];
    std::ranges::sort(column);
    column.push_back((constant_ >> place) % 2 == 0 ? zero_digit : one_digit);
    if (column.size() % 2 == 0) {
      column.push_back(zero_digit);
    }
    Digit total = column[0];
    for (std::size_t next = 1; next < column.size(); next += 2) {
      const auto [digit, carry] = graph_.add(total, column[next], column[next + 1]);
      total = digit;
      if (carry != zero_digit) {
        columns_[place + 1].push_back(carry);
      }
    }
    return total;
  }

  const Weights& weights_;
  AdderGraph graph_;
  std::vector<Digit> digits_;  // of every value so far, each from its least significant
  std::vector<Value> values_;
  std::vector<std::vector<Digit>> columns_;
  std::uint64_t constant_ = 0;
  std::vector<Digit> result_;
};

}  // namespace

std::optional<PlaneProgram> make_plane_program(const Weights& weights,
                                               std::span<const Range> claims,
                                               std::size_t most_adders) {
  if (weights.inputs + most_adders > largest_graph || !has_small_whole_numbers(weights, claims)) {
    return std::nullopt;
  }
  RowAdder adder(weights);
  std::vector<Digit> outputs(weights.rows.size() - weights.neurons);
  const std::vector<std::uint32_t> order = schedule_rows(weights);
  for (std::size_t step = 0; step < order.size(); ++step) {
    report_turn("scheduling", step, order.size());
    const std::size_t row = order[step];
    if (adder.graph().size() + adder.digits_read(row) > most_adders) {
      return std::nullopt;
    }
    if (row < weights.neurons) {
      adder.add_neuron(row, claims[row]);
    } else {
      outputs[row - weights.neurons] = adder.output(row);
    }
  }
  return adder.graph().program(outputs);
}

}  // namespace relucc
