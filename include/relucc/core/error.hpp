#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace relucc {

/// A place in a user's file. Line 0 stands for the file as a whole.
struct Location {
  std::string_view file;
  std::size_t line = 0;
};

/// Something that the user can fix: a bad file, value or option, or a request that cannot be exact.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// Reads as "adder.aag:7: message".
  InputError(const Location& where, std::string_view message);
};

/// A bug in relucc.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Text from a user's file, made fit for a message: quoted, shortened, control bytes escaped.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace relucc
