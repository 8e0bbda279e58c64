#include "relucc/mapping/resubstitute/span.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace relucc::mapping {
namespace {

constexpr std::size_t membership_words = (SpanSearch::most_signals + 1) / 64;

bool bit_at(std::span<const std::uint64_t> words, std::size_t bit) {
  return ((words[bit / 64] >> (bit % 64)) & 1U) != 0;
}

double common_ones(Samples a, Samples b) {
  unsigned count = 0;
  for (std::size_t word = 0; word < a.size(); ++word) {
    count += count_ones(a[word] & b[word]);
  }
  return count;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

bool SpanSearch::find_parity(Samples target, std::span<const Signal> signals, Cell& cell) {
  const std::size_t words = target.size();
  row_words_ = words + membership_words;
  rows_.resize(std::max(rows_.size(), (signals.size() + 1) * row_words_));
  pivots_.clear();
  rest_.assign(target.begin(), target.end());
  rest_.resize(row_words_);
  const auto is_set = [](std::uint64_t word) { return word != 0; };
  const auto is_found = [&] { return std::ranges::none_of(std::span(rest_).first(words), is_set); };

  // Member 0 is the constant 1, and member m is signal m - 1.
  for (std::size_t member = 0; member <= signals.size() && !is_found(); ++member) {
    const auto row = std::span(rows_).subspan(pivots_.size() * row_words_, row_words_);
    std::ranges::fill(row.subspan(words), 0);
    row[words + member / 64] = std::uint64_t{1} << (member % 64);
    if (member == 0) {
      std::ranges::fill(row.first(words), always);
    } else {
      std::ranges::copy(signals[member - 1].samples, row.begin());
    }
    reduce(row);
    const auto word = static_cast<std::size_t>(std::ranges::find_if(row, is_set) - row.begin());
    if (word < words) {
      pivots_.push_back(64 * word + static_cast<std::size_t>(std::countr_zero(row[word])));
      if (bit_at(rest_, pivots_.back())) {
        std::ranges::transform(rest_, row, rest_.begin(), std::bit_xor<>());
      }
    }
  }
  if (!is_found()) {
    return false;
  }
  const auto members = std::span(rest_).subspan(words);
  cell.reset(Shape::parity);
  for (std::size_t signal = 0; signal < signals.size(); ++signal) {
    if (bit_at(members, signal + 1)) {
      cell.pins.push_back({Literal::of(signals[signal].node)});
    }
  }
  cell.shape = cell.pins.empty() ? Shape::sum : Shape::parity;
  if (bit_at(members, 0)) {
    complement(cell);
  }
  return true;
}

void SpanSearch::reduce(std::span<std::uint64_t> row) const {
  for (std::size_t earlier = 0; earlier < pivots_.size(); ++earlier) {
    if (bit_at(row, pivots_[earlier])) {
      const std::uint64_t* other = &rows_[earlier * row_words_];
      for (std::size_t word = pivots_[earlier] / 64; word < row.size(); ++word) {
        row[word] ^= other[word];
      }
    }
  }
}

// Floating point only proposes the weights. They are rounded, and checked exactly.
bool SpanSearch::find_sum(Samples target, std::span<const Signal> signals, Cell& cell) {
  constexpr double tiny = 1e-6;
  rest_.assign(target.size(), always);
  products_.resize(std::max(products_.size(), signals.size() + 1));
  factor_.resize(products_.size());
  basis_.clear();
  target_products_.clear();
  solution_.clear();
  double error = common_ones(target, target);
  for (std::size_t member = 0; member <= signals.size() && (member == 0 || error > tiny);
       ++member) {
    const Signal signal = member == 0 ? Signal{0, rest_} : signals[member - 1];
    const std::size_t count = basis_.size();
    std::vector<double>& products = products_[count];
    std::vector<double>& factor = factor_[count];
    products.clear();
    factor.clear();
    for (std::size_t other = 0; other < count; ++other) {
      products.push_back(common_ones(signal.samples, basis_[other].samples));
      factor.push_back((products.back() - dot(factor, factor_[other])) / factor_[other].back());
    }
    products.push_back(common_ones(signal.samples, signal.samples));
    if (const double square = products.back() - dot(factor, factor); square > tiny) {
      target_products_.push_back(common_ones(signal.samples, target));
      solution_.push_back((target_products_.back() - dot(factor, solution_)) / std::sqrt(square));
      factor.push_back(std::sqrt(square));
      error -= solution_.back() * solution_.back();
      basis_.push_back(signal);
    }
  }
  return error <= tiny &&
         round_and_check(static_cast<std::size_t>(common_ones(target, target)), cell);
}

bool SpanSearch::round_and_check(std::size_t target_ones, Cell& cell) {
  constexpr double heaviest = 4;
  for (std::size_t member = basis_.size(); member-- > 0;) {
    solution_[member] = std::round(solution_[member] / factor_[member].back());
    for (std::size_t earlier = 0; earlier < member; ++earlier) {
      solution_[earlier] -= factor_[member][earlier] * solution_[member];
    }
  }
  // The sum of squared errors, in integers far below 2^53.
  auto error = static_cast<double>(target_ones);
  double weights = 0;
  for (std::size_t member = 0; member < basis_.size(); ++member) {
    const double weight = solution_[member];
    if (std::abs(weight) > heaviest) {
      return false;
    }
    weights += std::abs(weight);
    error += weight * (2 * dot(products_[member], solution_) - weight * products_[member].back() -
                       2 * target_products_[member]);
  }
  if (error != 0 || weights > 16 * heaviest) {
    return false;
  }
  cell.reset(Shape::sum);
  cell.bias = static_cast<std::int32_t>(solution_[0]);
  for (std::size_t member = 1; member < basis_.size(); ++member) {
    if (solution_[member] != 0) {
      cell.pins.push_back(
          {Literal::of(basis_[member].node), static_cast<std::int32_t>(solution_[member])});
    }
  }
  return true;
}

}  // namespace relucc::mapping
