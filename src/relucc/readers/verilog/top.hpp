#pragma once

#include <string>
#include <string_view>

namespace relucc::verilog {

/// The one module that has ports, unlike a test bench, and is used by no other that has. `trees` is
/// what Yosys prints for `read_verilog -dump_ast1`. Throws InputError unless there is just one.
[[nodiscard]] std::string top_module(std::string_view trees);

}  // namespace relucc::verilog
