#include "relucc/mapping/cover/cubes.hpp"

#include <tuple>

namespace relucc::mapping {
namespace {

Cube narrowed(Cube guard, unsigned input, bool value) {
  (value ? guard.ones : guard.zeros) |= 1U << input;
  return guard;
}

Cube negated(Cube cube) { return {cube.ones, cube.zeros, static_cast<std::int8_t>(-cube.sign)}; }

}  // namespace

Price CubeSums::price(Truth truth) { return opening(truth).price; }

std::vector<Cube> CubeSums::cubes(Truth truth) {
  std::vector<Cube> result;
  const unsigned input = opening(truth).input;
  for (const bool value : {false, true}) {
    const Truth half = cofactor(truth, input, value);
    const Cube guard = narrowed({}, input, value);
    if (plan(~half).cubes < plan(half).cubes) {
      result.push_back(guard);
      expand(~half, negated(guard), result);
    } else {
      expand(half, guard, result);
    }
  }
  return result;
}

CubeSums::Opening CubeSums::opening(Truth truth) {
  if (const auto found = openings_.find(truth); found != openings_.end()) {
    return found->second;
  }
  Opening best{{0xffff, 1, 0}, 0};
  for (std::uint8_t input = 0; input < truth_inputs; ++input) {
    Price price{0, 1, 0};
    for (const bool value : {false, true}) {
      const Truth half = cofactor(truth, input, value);
      const Plan direct = plan(half);
      const Plan other = plan(~half);
      const Plan& taken = other.cubes < direct.cubes ? other : direct;
      price.neurons += taken.cubes;
      price.terms +=
          count_terms(taken.literals + taken.cubes, taken.cubes + (&taken == &other ? 1 : 0));
    }
    if (std::tie(price.neurons, price.terms) < std::tie(best.price.neurons, best.price.terms)) {
      best = {price, input};
    }
  }
  return openings_[truth] = best;
}

CubeSums::Plan CubeSums::plan(Truth truth) {
  if (truth == 0 || truth == always) {
    return {.cubes = static_cast<std::uint8_t>(truth & 1U)};
  }
  if (const auto found = plans_.find(truth); found != plans_.end()) {
    return found->second;
  }
  const std::array splits{split(truth), split(~truth)};
  for (const bool side : {false, true}) {
    Plan taken = splits[side ? 1 : 0];
    if (const Plan& other = splits[side ? 0 : 1]; other.cubes + 1 < taken.cubes) {
      taken = {static_cast<std::uint8_t>(other.cubes + 1), 0, true, other.literals};
    }
    plans_[side ? ~truth : truth] = taken;
  }
  return plans_[truth];
}

CubeSums::Plan CubeSums::split(Truth truth) {
  Plan best{.cubes = 0xff};
  for (std::uint8_t input = 0; input < truth_inputs; ++input) {
    if (depends_on(truth, input)) {
      const Plan low = plan(cofactor(truth, input, false));
      const Plan high = plan(cofactor(truth, input, true));
      const auto cubes = static_cast<std::uint8_t>(low.cubes + high.cubes);
      const auto literals = static_cast<std::uint16_t>(low.literals + high.literals + cubes);
      if (std::tie(cubes, literals) < std::tie(best.cubes, best.literals)) {
        best = {cubes, input, false, literals};
      }
    }
  }
  return best;
}

void CubeSums::expand(Truth truth, Cube guard, std::vector<Cube>& cubes) {
  if (truth == 0) {
    return;
  }
  const Plan taken = plan(truth);
  if (truth == always || taken.complement) {
    cubes.push_back(guard);
    expand(~truth, negated(guard), cubes);
    return;
  }
  for (const bool value : {false, true}) {
    expand(cofactor(truth, taken.input, value), narrowed(guard, taken.input, value), cubes);
  }
}

}  // namespace relucc::mapping
