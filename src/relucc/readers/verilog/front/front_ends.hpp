#pragma once

#include <string>
#include <vector>

#include "relucc/core/error.hpp"
#include "relucc/readers/verilog/front/outline.hpp"
#include "relucc/readers/verilog/front/yosys.hpp"

// Yosys has two front ends. slang follows the standard, but lacks a few constructs. Yosys's own,
// the "classic" one, misreads some ordinary Verilog, so its readings must be checked.

namespace relucc::verilog {

struct Reading {
  /// The top module, flat and free of processes.
  std::string rtlil;
  std::string top;
  Outline outline;
  std::vector<std::string> warnings;
};

/// A front end has warned that it changes the design's meaning.
class ChangedDesign : public InputError {
 public:
  using InputError::InputError;
};

/// Both throw InputError, in the workspace's terms, for a design that they cannot read.
[[nodiscard]] Reading read_with_slang(const Yosys& yosys, const Workspace& workspace);
[[nodiscard]] Reading read_with_classic(const Yosys& yosys, const Workspace& workspace);

}  // namespace relucc::verilog
