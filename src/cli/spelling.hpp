#pragma once

#include <string>
#include <vector>

namespace relucc::cli {

/// "; did you mean 'compile'?", or nothing if no known word is near the one typed.
[[nodiscard]] std::string suggestion(const std::string& typed,
                                     const std::vector<std::string>& known);

}  // namespace relucc::cli
