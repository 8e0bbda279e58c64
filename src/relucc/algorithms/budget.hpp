#pragma once

#include <string_view>

namespace relucc {

/// The most neurons that a generator builds for. Compiling that many takes some tens of gigabytes.
inline constexpr double generated_neuron_limit = 30e6;

/// Refuses `request` ("a tour of 40 cities"), with the estimate, if that is past the limit.
void check_budget(std::string_view request, double estimate, std::string_view unit = "neurons",
                  double limit = generated_neuron_limit);

}  // namespace relucc
