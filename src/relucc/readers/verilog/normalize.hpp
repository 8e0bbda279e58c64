#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "relucc/readers/verilog/design.hpp"
#include "relucc/readers/verilog/front/outline.hpp"

// The two front ends say the same things in different ways, and each leaves some things out. These
// rewrites give the later stages one form.

namespace relucc::verilog {

/// `ports` are the top's, as declared. Throws InputError if the design lacks one.
void normalize_slang(Design& design, std::span<const DeclaredPort> ports);

/// `row_sizes` are those of Outline. Returns the place of an inner index whose range is not known,
/// and so cannot be checked, if there is one.
std::optional<std::string_view> normalize_classic(Design& design,
                                                  const std::set<std::uint32_t>& row_sizes);

}  // namespace relucc::verilog
