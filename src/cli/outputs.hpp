#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/command.hpp"

// What keeps a command from writing over a file that the user still needs.

namespace relucc::cli {

enum class FileKind : std::uint8_t {
  network,
  circuit,
  aiger,
  onnx,
  page,
  drawing,
  key,
  samples,
  property
};

/// To be called before any work. Throws InputError if writing a file of this kind to `path` would
/// replace one that the command reads, or one of another kind. Notes a misleading extension.
void check_output_path(const Arguments& arguments, const std::string& path, FileKind kind);

/// The same for the path that an option names, which it returns; empty if it is not given. That
/// must also differ from the command's other output.
std::string checked_output(const Arguments& arguments, FileKind kind,
                           std::string_view option = "--output");

/// Says what was written: on standard output, or on standard error if an output went there.
void print_summary(const Arguments& arguments, const std::string& lines);

}  // namespace relucc::cli
