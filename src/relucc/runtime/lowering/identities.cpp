#include "relucc/runtime/lowering/identities.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace relucc::planes {
namespace {

constexpr int most_identities_tried = 8;
constexpr std::size_t most_digits = 33;
// Far below where a long sum of such weights could overflow.
constexpr Whole largest_change = Whole{1} << 34U;

}  // namespace

void Identities::note_number(Node node, std::size_t digits) {
  last_.resize(std::max<std::size_t>(last_.size(), node + 1));
  extra_digits_.resize(last_.size());
  extra_digits_[node] = static_cast<std::uint8_t>(digits - 1);
}

void Identities::record(const Sum& longer, const Sum& shorter) {
  Sum difference = longer;
  difference.add(shorter, -1);
  difference.tidy();
  if (longer.addends.empty() || difference.addends.empty()) {
    return;
  }
  const Addend& latest = longer.addends.back();
  last_.resize(
      std::max<std::size_t>({last_.size(), latest.node + 1, difference.addends.back().node + 1}));
  identities_.push_back({std::move(difference), latest, longer.addends[0], last_[latest.node]});
  last_[latest.node] = static_cast<std::uint32_t>(identities_.size() - 1);
}

Sum Identities::shorten(const Sum& sum) {
  if (!sum.addends.empty()) {
    last_.resize(std::max<std::size_t>(last_.size(), sum.addends.back().node + 1));
  }
  weights_.resize(last_.size());
  extra_digits_.resize(last_.size());
  for (const auto& [node, weight] : sum.addends) {
    change(node, weight);
  }
  Sum result{{}, sum.constant};
  // The earliest first, since a later identity may be written in terms of an earlier one's result.
  while (!waiting_.empty()) {
    std::ranges::pop_heap(waiting_, std::greater());
    const Node node = waiting_.back();
    waiting_.pop_back();
    apply_best(node, result.constant);
  }
  result.addends.reserve(touched_.size());
  for (const Node node : touched_) {
    result.addends.push_back({node, std::exchange(weights_[node], 0)});
  }
  touched_.clear();
  result.tidy();
  return result;
}

Whole Identities::gain(const Identity& identity, Whole scale) const {
  Whole saved = 0;
  for (const auto& [node, weight] : identity.difference.addends) {
    const Whole largest = largest_change >> extra_digits_[node];
    if (std::abs(static_cast<double>(scale) * static_cast<double>(weight)) >
        static_cast<double>(largest)) {
      return 0;
    }
    const Whole size = 1 + extra_digits_[node];
    saved += (weights_[node] != 0 ? size : 0) - (weights_[node] != scale * weight ? size : 0);
  }
  return saved;
}

void Identities::apply_best(Node node, Whole& constant) {
  const Identity* best = nullptr;
  Whole best_scale = 0;
  Whole best_gain = 0;
  std::uint32_t link = weights_[node] != 0 ? last_[node] : 0;
  for (int tried = 0; link != 0 && tried < most_identities_tried; ++tried) {
    const Identity& identity = identities_[link];
    link = identity.previous;
    // A node may be in the sum for another reason too, so its weight alone does not tell.
    for (const Addend& addend : {identity.latest, identity.earliest}) {
      const Whole scale = weights_[addend.node] / addend.weight;
      const bool may_help =
          scale != 0 && identity.difference.addends.size() <= 2 * touched_.size() + most_digits;
      if (const Whole saved = may_help ? gain(identity, scale) : 0; saved > best_gain) {
        best = &identity;
        best_scale = scale;
        best_gain = saved;
      }
    }
  }
  if (best != nullptr) {
    constant -= best_scale * best->difference.constant;
    for (const auto& [each, weight] : best->difference.addends) {
      change(each, -best_scale * weight);
    }
  }
}

void Identities::change(Node node, Whole weight) {
  if (weights_[node] == 0) {
    touched_.push_back(node);
  }
  weights_[node] += weight;
  if (weights_[node] != 0 && last_[node] != 0) {
    waiting_.push_back(node);
    std::ranges::push_heap(waiting_, std::greater());
  }
}

}  // namespace relucc::planes
