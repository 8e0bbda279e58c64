// Greedy choice under exponential weights, the method of pessimistic estimators, finds a majority
// within Hoeffding's bound. Local search then takes two copies away for as long as it can repair
// the rest, by swapping one seed at a time and weighting the rows that stay wrong more and more.

#include "relucc/algorithms/derandomize/seed_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

// Of one attempt at a repair, in bits read, and of all attempts together.
constexpr std::size_t most_repair_work = 150'000'000;
constexpr std::size_t most_search_work = 2'000'000'000;
constexpr std::size_t most_swaps = 5000;

class Committee {
 public:
  Committee(const Mistakes& mistakes, std::mt19937_64& random)
      : mistakes_(&mistakes), random_(&random), errors_(mistakes.rows()) {}

  [[nodiscard]] const std::vector<std::size_t>& seeds() const { return seeds_; }
  [[nodiscard]] bool is_right() const { return seeds_.size() % 2 == 1 && worst() <= allowed(); }

  void add_greedily(double odds) {
    const std::size_t most = worst();
    std::vector<double> by_margin(most + 1, 1);
    for (std::size_t margin = 1; margin <= most; ++margin) {
      by_margin[margin] = by_margin[margin - 1] / odds;
    }
    add(best_seed([&](std::size_t row) { return by_margin[most - errors_[row]]; }, no_seed));
    work_ = 0;
  }

  // Whether a majority was found with two copies fewer.
  bool shrink() {
    std::vector<double> weights(errors_.size(), 1);
    const std::size_t limit = allowed() - 1;
    remove_worst(weights, limit);
    remove_worst(weights, limit);
    const std::size_t end = std::min(work_ + most_repair_work, most_search_work);
    for (std::size_t swap = 0; swap < most_swaps && work_ < end && !is_right(); ++swap) {
      report_progress("shrinking the majority", swap, most_swaps);
      const std::size_t removed = remove_worst(weights, limit);
      add(best_seed([&](std::size_t row) { return errors_[row] >= limit ? weights[row] : 0; },
                    removed));
      for (std::size_t row = 0; row < errors_.size(); ++row) {
        weights[row] += errors_[row] > limit ? 1 : 0;
      }
    }
    return is_right();
  }

 private:
  static constexpr std::size_t no_seed = SIZE_MAX;

  [[nodiscard]] std::size_t allowed() const { return seeds_.size() / 2; }
  [[nodiscard]] std::size_t worst() const {
    return errors_.empty() ? 0 : std::ranges::max(errors_);
  }

  void add(std::size_t seed) {
    seeds_.push_back(seed);
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      errors_[row] += mistakes_->is_wrong(row, seed) ? 1 : 0;
    }
  }

  // Takes out the copy that is wrong in most of the rows past the limit. The newest is spared, or
  // the search would circle.
  std::size_t remove_worst(const std::vector<double>& weights, std::size_t limit) {
    std::vector<double> blame(std::max<std::size_t>(seeds_.size() - 1, 1));
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      for (std::size_t copy = 0; errors_[row] > limit && copy < blame.size(); ++copy) {
        blame[copy] += mistakes_->is_wrong(row, seeds_[copy]) ? weights[row] : 0;
        ++work_;
      }
    }
    const auto place = seeds_.begin() + (std::ranges::max_element(blame) - blame.begin());
    const std::size_t seed = *place;
    seeds_.erase(place);
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      errors_[row] -= mistakes_->is_wrong(row, seed) ? 1 : 0;
    }
    work_ += 4 * errors_.size();
    return seed;
  }

  // The seed whose mistakes weigh least. A random start breaks ties.
  template <typename Weight>
  std::size_t best_seed(const Weight& weight_of, std::size_t barred) {
    std::vector<double> costs(mistakes_->seeds);
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      report_turn("choosing seeds", row, errors_.size());
      const double weight = weight_of(row);
      for (std::size_t word = 0; weight > 0 && word < mistakes_->row_words(); ++word) {
        for (std::uint64_t bits = mistakes_->row(row)[word]; bits != 0; bits &= bits - 1) {
          costs[64 * word + static_cast<std::size_t>(std::countr_zero(bits))] += weight;
          ++work_;
        }
      }
    }
    if (barred != no_seed) {
      costs[barred] = HUGE_VAL;
    }
    work_ += costs.size();
    const std::size_t start = (*random_)() % costs.size();
    std::ranges::rotate(costs, costs.begin() + static_cast<std::ptrdiff_t>(start));
    const auto best = static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin());
    return (start + best) % costs.size();
  }

  const Mistakes* mistakes_;
  std::mt19937_64* random_;
  std::vector<std::size_t> seeds_;
  std::vector<std::size_t> errors_;  // how many copies are wrong, in each row
  std::size_t work_ = 0;
};

}  // namespace

std::optional<std::vector<std::size_t>> find_majority(const Mistakes& mistakes, double probability,
                                                      std::size_t most, std::mt19937_64& random) {
  const double capped = std::min(probability, 0.99);
  Committee committee(mistakes, random);
  while (!committee.is_right()) {
    if (committee.seeds().size() >= most) {
      return std::nullopt;
    }
    report_progress("choosing seeds", committee.seeds().size(), 0);
    committee.add_greedily(capped / (1 - capped));
  }
  // Greedy's first pick is a seed that is never wrong, if there is one. So 3 is the least to try.
  std::vector<std::size_t> best = committee.seeds();
  while (best.size() > 3 && committee.shrink()) {
    best = committee.seeds();
  }
  std::ranges::sort(best);
  return best;
}

}  // namespace relucc
