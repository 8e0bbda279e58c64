#pragma once

#include <string>
#include <string_view>

// From the bytes of a file to its lines. Every reader of text goes through these.

namespace relucc {

struct TextLine {
  std::string_view text;
  /// Empty for a last line that has no end.
  std::string_view end;
};

/// Takes the first line off `text`. Each line may end its own way: in LF, CRLF or CR, or in the
/// CR CR LF that converting a file twice leaves.
TextLine take_line(std::string_view& text);

/// The byte-order mark that the bytes start with, if any.
[[nodiscard]] std::string_view byte_order_mark(std::string_view bytes);

/// UTF-16 in the byte order of `mark`, as UTF-8. Throws InputError for half a character.
[[nodiscard]] std::string decode_utf16(std::string_view bytes, std::string_view mark,
                                       std::string_view file);

/// The text of a whole file: unpacked if it is gzipped, without its byte-order mark, and UTF-8 in
/// place of UTF-16. The result is a view of `bytes` or of `storage`.
[[nodiscard]] std::string_view decode_text(std::string_view bytes, std::string_view file,
                                           std::string& storage);

}  // namespace relucc
