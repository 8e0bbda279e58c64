#pragma once

#include <string_view>

namespace relucc {

/// The files of export/page/ as one page, with "@DATA@" where the network goes.
/// cmake/EmbedPage.cmake writes the definition.
[[nodiscard]] std::string_view page_template();

}  // namespace relucc
