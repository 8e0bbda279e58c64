#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "relucc/readers/verilog/schedule.hpp"
#include "relucc/readers/verilog/unknowns.hpp"

namespace relucc::verilog {

/// Runs of a design, as a row of '0' and '1' for each step: all runs if they are few, and otherwise
/// as many as a simulator does in a second or two, of random values, edge values, and neighbours of
/// the design's own constants. The same design gets the same rows.
[[nodiscard]] std::vector<std::string> choose_rows(const Design& design, const Schedule& schedule,
                                                   const FixedInputs& fixed);

}  // namespace relucc::verilog
