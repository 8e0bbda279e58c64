#pragma once

#include <string_view>

#include "relucc/readers/read.hpp"

// Each format has a reader, and a cheap test of whether a text starts as its files do. The table
// in read.cpp lists them. Texts come without a byte-order mark.

namespace relucc {

struct SourceText {
  std::string_view text;
  std::string_view file;
  const ReadOptions& options;
};

/// The name of the format that a file's extension gives, or that a text starts as; else empty.
[[nodiscard]] std::string_view format_by_name(std::string_view file);
[[nodiscard]] std::string_view format_by_content(std::string_view text);

[[nodiscard]] bool looks_like_aiger(std::string_view text);
[[nodiscard]] Circuit read_aiger(const SourceText& source);

[[nodiscard]] bool looks_like_bench(std::string_view text);
[[nodiscard]] Circuit read_bench(const SourceText& source);

[[nodiscard]] bool looks_like_blif(std::string_view text);
[[nodiscard]] Circuit read_blif(const SourceText& source);

[[nodiscard]] bool looks_like_bristol(std::string_view text);
[[nodiscard]] Circuit read_bristol(const SourceText& source);

[[nodiscard]] bool looks_like_cnf(std::string_view text);
[[nodiscard]] Circuit read_cnf(const SourceText& source);

[[nodiscard]] bool looks_like_pla(std::string_view text);
[[nodiscard]] Circuit read_pla(const SourceText& source);

[[nodiscard]] Circuit read_qdimacs(const SourceText& source);

[[nodiscard]] bool looks_like_truth(std::string_view text);
[[nodiscard]] Circuit read_truth(const SourceText& source);

[[nodiscard]] bool looks_like_verilog(std::string_view text);
[[nodiscard]] Circuit read_verilog(const SourceText& source);

}  // namespace relucc
