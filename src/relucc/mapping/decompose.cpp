#include "relucc/mapping/decompose.hpp"

#include <algorithm>
#include <functional>

namespace relucc::mapping {
namespace {

bool is_constant(const LongTruth& truth) {
  return (truth[0] == 0 || truth[0] == always) &&
         std::ranges::count(truth, truth[0]) == std::ssize(truth);
}

/// How many words apart are the points that differ only in an input past the sixth.
std::size_t stride_of(unsigned input) { return std::size_t{1} << (input - truth_inputs); }

}  // namespace

LongTruth cofactor(LongTruth truth, unsigned input, bool value) {
  for (std::size_t word = 0; word < truth.size(); ++word) {
    if (input < truth_inputs) {
      truth[word] = cofactor(truth[word], input, value);
    } else {
      truth[word] = truth[value ? word | stride_of(input) : word & ~stride_of(input)];
    }
  }
  return truth;
}

bool depends_on(const LongTruth& truth, unsigned input) {
  for (std::size_t word = 0; word < truth.size(); ++word) {
    if (input < truth_inputs ? depends_on(truth[word], input)
                             : truth[word] != truth[word ^ stride_of(input)]) {
      return true;
    }
  }
  return false;
}

// The recursion is no deeper than there are inputs.
std::optional<Literal> Decomposer::build(LongTruth truth) {
  const bool invert = (truth[0] & 1U) != 0;
  std::ranges::transform(truth, truth.begin(), [&](Truth word) { return word ^ flip(invert); });
  if (is_constant(truth)) {
    return zero ^ invert;
  }
  auto found = built_.find(truth);
  if (found == built_.end()) {
    const std::optional<Literal> literal = split(truth);
    if (!literal) {
      return std::nullopt;
    }
    found = built_.emplace(std::move(truth), *literal).first;
  }
  return found->second ^ invert;
}

std::optional<Literal> Decomposer::split(const LongTruth& truth) {
  if (splits_left_ == 0) {
    return std::nullopt;
  }
  --splits_left_;
  std::vector<unsigned> support;
  for (unsigned input = 0; input < inputs_.size(); ++input) {
    if (depends_on(truth, input)) {
      support.push_back(input);
    }
  }
  // The best split leaves the fewest inputs in the halves that are still to be built.
  unsigned best = 0;
  std::size_t least = ~std::size_t{0};
  for (const unsigned input : support) {
    const LongTruth low = cofactor(truth, input, false);
    const LongTruth high = cofactor(truth, input, true);
    const bool peels_off = is_constant(low) || is_constant(high) ||
                           std::ranges::equal(low, high, {}, std::bit_not<>());
    std::size_t left = 0;
    for (const unsigned other : peels_off ? std::span<unsigned>() : support) {
      left += (depends_on(low, other) ? 1 : 0) + (depends_on(high, other) ? 1 : 0);
    }
    if (left <= least) {
      best = input;
      least = left;
    }
  }
  const std::optional<Literal> low = build(cofactor(truth, best, false));
  const std::optional<Literal> high = low ? build(cofactor(truth, best, true)) : std::nullopt;
  return high ? std::optional(graph_->make_mux(inputs_[best], *low, *high)) : std::nullopt;
}

}  // namespace relucc::mapping
