#include <algorithm>
#include <cstdlib>
#include <utility>

#include "relucc/core/progress.hpp"
#include "relucc/mapping/tables/tables.hpp"

namespace relucc::mapping {
namespace {

using Weights = std::vector<int>;

int weighted_count(const Weights& weights, std::size_t point) {
  int total = 0;
  for (std::size_t input = 0; input < weights.size(); ++input) {
    total += weights[input] * static_cast<int>((point >> input) & 1U);
  }
  return total;
}

/// The ridge, if the sum decides the function. A sum that never occurs repeats the value before it.
std::optional<Ridge> along(const Function& function, Weights weights) {
  int least = 0;
  int sums = 1;
  for (const int weight : weights) {
    least += std::min(weight, 0);
    sums += std::abs(weight);
  }
  std::vector<std::optional<bool>> seen(static_cast<std::size_t>(sums));
  for (std::size_t point = 0; point >> weights.size() == 0; ++point) {
    const bool value = function.at(point);
    const auto place = static_cast<std::size_t>(weighted_count(weights, point) - least);
    if (std::exchange(seen[place], value) == !value) {
      return std::nullopt;
    }
  }
  Ridge ridge{std::move(weights), {}};
  for (bool value = false; const std::optional<bool> known : seen) {
    value = known.value_or(value);
    ridge.values.push_back(value);
  }
  return ridge;
}

/// 1 for each input that can change places with the first, and -1 for the others that matter.
Weights symmetric_weights(const Function& function, unsigned inputs) {
  const std::vector<unsigned> support = function.support();
  const Function low = function.cofactor(support[0], false);
  const Function high = function.cofactor(support[0], true);
  Weights weights(inputs);
  for (const unsigned input : support) {
    weights[input] = low.cofactor(input, true) == high.cofactor(input, false) ? 1 : -1;
  }
  weights[support[0]] = 1;
  return weights;
}

/// Searches for the weights of a threshold by the perceptron rule.
class ThresholdSearch {
 public:
  ThresholdSearch(const Function& function, unsigned inputs)
      : function_(&function), support_(function.support()), weights_(inputs) {}

  std::optional<Weights> run() {
    if (!find_directions()) {
      return std::nullopt;
    }
    list_border();
    if (!learn()) {
      return std::nullopt;
    }
    for (const unsigned input : support_) {
      weights_[input] *= ((falling_ >> input) & 1U) != 0 ? -1 : 1;
    }
    return weights_;
  }

 private:
  [[nodiscard]] std::size_t points() const { return std::size_t{1} << weights_.size(); }
  /// The function with its falling inputs negated.
  [[nodiscard]] bool at(std::size_t point) const { return function_->at(point ^ falling_); }

  // A threshold only rises or only falls with each input.
  bool find_directions() {
    for (const unsigned input : support_) {
      const std::size_t bit = std::size_t{1} << input;
      bool rises = false;
      bool falls = false;
      for (std::size_t point = 0; point < points(); point = ((point | bit) + 1) & ~bit) {
        if (const bool low = at(point), high = at(point | bit); low != high) {
          (high ? rises : falls) = true;
        }
        if (rises && falls) {
          return false;
        }
      }
      falling_ |= falls ? bit : 0;
    }
    return true;
  }

  // With weights that are not negative, the least true points and the greatest false ones decide.
  void list_border() {
    std::size_t used = 0;
    for (const unsigned input : support_) {
      used |= std::size_t{1} << input;
    }
    for (std::size_t point = 0; point < points(); ++point) {
      const bool value = at(point);
      if ((point & ~used) == 0 && std::ranges::none_of(support_, [&](unsigned input) {
            const std::size_t bit = std::size_t{1} << input;
            return ((point & bit) != 0) == value && at(point ^ bit) == value;
          })) {
        border_.emplace_back(point, value);
      }
    }
  }

  bool learn() {
    constexpr std::size_t most_trials = 1 << 21;
    constexpr std::size_t most_rounds = 1 << 12;
    // The bias is learnt about the middle of the cube, in halves, which takes far fewer rounds.
    int bias = 0;
    int total = 0;
    for (std::size_t round = 0; round < std::min(most_rounds, most_trials / border_.size());
         ++round) {
      report_progress("looking for a threshold", 0, 0);
      bool is_done = true;
      for (const auto& [point, value] : border_) {
        if ((2 * weighted_count(weights_, point) - total + bias > 0) == value) {
          continue;
        }
        is_done = false;
        bias += value ? 1 : -1;
        total = 0;
        for (const unsigned input : support_) {
          const int step = (((point >> input) & 1U) != 0) == value ? 1 : -1;
          weights_[input] = std::max(weights_[input] + step, 0);
          total += weights_[input];
        }
      }
      if (is_done) {
        return total < 1 << 16;
      }
    }
    return false;
  }

  const Function* function_;
  std::vector<unsigned> support_;
  Weights weights_;
  std::size_t falling_ = 0;
  std::vector<std::pair<std::size_t, bool>> border_;
};

}  // namespace

std::optional<Ridge> find_ridge(const Function& function, unsigned inputs) {
  if (std::optional<Ridge> ridge = along(function, symmetric_weights(function, inputs))) {
    return ridge;
  }
  const std::optional<Weights> weights = ThresholdSearch(function, inputs).run();
  return weights ? along(function, *weights) : std::nullopt;
}

}  // namespace relucc::mapping
