// The rules that rewrite and narrow steps, against the values of small random programs.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "relucc/verify/bounds/assume.hpp"
#include "relucc/verify/bounds/polynomial.hpp"
#include "support/campaigns.hpp"

namespace relucc::verification {
namespace {

constexpr std::uint32_t bit_inputs = 3;
constexpr std::uint32_t last_step = 9;

/// Three bits, a number from 0 to 3, and steps that are rich in copies, products and carries. As in
/// a file with false hints, the inputs have forms too.
Facts random_facts(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random() % static_cast<std::uint64_t>(high - low + 1));
  };
  Facts facts;
  facts.program.inputs = bit_inputs + 1;
  for (std::uint32_t step = 0; step <= last_step; ++step) {
    const auto earlier = [&] { return Affine::of(static_cast<std::uint32_t>(random() % step)); };
    Affine form = step == 0 ? Affine() : earlier();
    if (step > bit_inputs && between(0, 3) != 0) {
      form = between(-2, 2) * form + between(-1, 1);
      for (int more = between(0, 2); more > 0; --more) {
        form.add(earlier(), between(-2, 1));
      }
    }
    if (step <= bit_inputs) {
      facts.program.add(StepKind::input, form.terms(), 0, any_range);
      facts.known.push_back(step < bit_inputs ? bit_range : Range{0, 3, 0});
    } else {
      const StepKind kind = between(0, 3) == 0 ? StepKind::sum : StepKind::relu;
      facts.program.add(kind, form.terms(), form.bias(), any_range);
      facts.known.push_back(facts.interval(step));
    }
  }
  return facts;
}

/// The value of each step, for each input.
std::vector<std::vector<double>> all_values(const Program& program) {
  std::vector<std::vector<double>> points;
  for (std::uint32_t point = 0; point < 4U << bit_inputs; ++point) {
    std::vector<double>& values = points.emplace_back();
    for (std::uint32_t input = 0; input <= bit_inputs; ++input) {
      values.push_back(point >> input & (input < bit_inputs ? 1U : 3U));
    }
    for (std::uint32_t step = bit_inputs + 1; step <= last_step; ++step) {
      double sum = program.steps.form.bias[step];
      for (const auto [source, weight] : program.terms(step)) {
        sum += weight * values[source];
      }
      values.push_back(program.steps.kind[step] == StepKind::relu ? std::max(sum, 0.0) : sum);
    }
  }
  return points;
}

TEST(Polynomial, BoundsHoldEveryValueOfAProductOfSteps) {
  Deadline deadline;
  std::size_t residues = 0;
  for (std::uint64_t seed = 0; seed < testing::rounds(3000); ++seed) {
    const Facts facts = random_facts(seed);
    const std::vector<std::vector<double>> points = all_values(facts.program);
    for (std::uint32_t other = 0; other <= last_step; ++other) {
      Polynomial product(facts, deadline);
      product.add(Dyadic(1), {}, Affine::of(last_step), Affine::of(other));
      const std::optional<Range> residue = Polynomial(product).residue(std::nullopt, 1);
      residues += residue ? 1 : 0;
      // No range is within this goal, so every stage of the rewriting has a say.
      const Range bound = std::move(product).bound({infinity, -infinity, 0}, 1000);
      const Range both = intersection(bound, residue.value_or(any_range));
      ASSERT_TRUE(std::ranges::all_of(
          points, [&](const auto& at) { return both.contains(at[last_step] * at[other]); }))
          << "seed " << seed << ", step " << other;
    }
  }
  EXPECT_GT(residues, 0);
}

TEST(Narrowing, KeepsEveryValueOfEveryStep) {
  Deadline deadline;
  std::size_t narrowed = 0;
  for (std::uint64_t seed = 0; seed < testing::rounds(3000); ++seed) {
    Facts facts = random_facts(seed);
    const std::vector<Range> before = facts.known;
    ASSERT_TRUE(narrow_through_relus(facts, deadline)) << seed;
    narrowed += facts.known == before ? 0 : 1;
    for (const std::vector<double>& values : all_values(facts.program)) {
      for (std::uint32_t step = 0; step <= last_step; ++step) {
        ASSERT_TRUE(facts.value(step).contains(values[step])) << seed;
      }
    }
  }
  EXPECT_GT(narrowed, 0);
}

}  // namespace
}  // namespace relucc::verification
