#include "relucc/algorithms/budget.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "relucc/core/error.hpp"

namespace relucc {
namespace {

std::string rough_count(double count) {
  return count < 1e9 ? fmt::format("{:.3g} million", count / 1e6) : fmt::format("{:.1e}", count);
}

}  // namespace

void check_budget(std::string_view request, double estimate, std::string_view unit, double limit) {
  if (estimate > limit) {
    const std::string size =
        std::isfinite(estimate) ? "about " + rough_count(estimate) : "over 1e+308";
    throw InputError(fmt::format("{} is too large: it needs {} {}, and the limit is {}", request,
                                 size, unit, rough_count(limit)));
  }
}

}  // namespace relucc
