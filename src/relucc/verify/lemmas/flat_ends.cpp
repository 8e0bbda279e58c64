// e^x is 0 or saturated on nearly all of its type, where trying each value would take hours.
//
// If no ReLU's sum changes sign between two inputs, then every step is linear between them, by
// induction. Its claim then holds throughout if it does at the ends and one step in, and its result
// is constant if it is the same at the ends. So is that of a gate that never falls.

#include <algorithm>
#include <cmath>

#include "relucc/verify/lemmas/lemma.hpp"

namespace relucc::verification {
namespace {

double rectified_value(const Program& program, std::span<const double> sums, std::uint32_t step) {
  return program.steps.kind[step] == StepKind::relu ? std::max(sums[step], 0.0) : sums[step];
}

/// Each step's sum, before any ReLU. Empty if one breaks its claim.
std::vector<double> claimed_sums(const Program& program, double input) {
  std::vector<double> sums{input};
  for (std::uint32_t step = 1; step < program.steps.size(); ++step) {
    double sum = program.steps.form.bias[step];
    for (const auto [source, weight] : program.terms(step)) {
      sum = exact_sum(sum, exact_product(weight, rectified_value(program, sums, source)));
    }
    if (!program.steps.range[step].contains(sum)) {
      return {};
    }
    sums.push_back(sum);
  }
  return sums;
}

bool is_flat(const Program& program, double from, double to, double unit) {
  const std::vector<double> first = claimed_sums(program, from);
  const std::vector<double> last = claimed_sums(program, to);
  if (first.empty() || last.empty() || claimed_sums(program, from + unit).empty()) {
    return false;
  }
  for (std::size_t step = 1; step < first.size(); ++step) {
    if (program.steps.kind[step] == StepKind::relu && std::min(first[step], last[step]) < 0 &&
        std::max(first[step], last[step]) > 0) {
      return false;
    }
  }
  return first[program.outputs[0]] == last[program.outputs[0]];
}

}  // namespace

Range without_flat_ends(const Program& program, const std::function<double(double)>& meaning,
                        Deadline& deadline) {
  Range range = program.steps.range[0];
  for (const double unit : {range.step(), -range.step()}) {
    double& end = unit > 0 ? range.low : range.high;
    const double start = end;
    for (int doublings = 52; doublings >= 0; --doublings) {
      const double stride = power_of_two(doublings) * unit;
      deadline.check();
      if (std::abs(stride) <= range.high - range.low && meaning(start) == meaning(end + stride) &&
          is_flat(program, start, end + stride, unit)) {
        end += stride;
      }
    }
  }
  return range;
}

}  // namespace relucc::verification
