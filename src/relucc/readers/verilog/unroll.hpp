#pragma once

#include "relucc/readers/read.hpp"
#include "relucc/readers/verilog/schedule.hpp"
#include "relucc/readers/verilog/unknowns.hpp"

namespace relucc::verilog {

/// What `options.fixed` says of each step's input columns.
[[nodiscard]] FixedInputs fixed_inputs(const Schedule& schedule, const ReadOptions& options);

/// The circuit of a design, unrolled for `options.steps`. It still has the inputs that
/// `options.fixed` names, but is right only for those values. Throws InputError if an unknown value
/// can reach an output.
[[nodiscard]] Circuit unroll(const Design& design, const Schedule& schedule,
                             const ReadOptions& options);

}  // namespace relucc::verilog
