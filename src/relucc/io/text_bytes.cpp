#include "relucc/io/text_bytes.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <vector>

#include "relucc/core/error.hpp"
#include "relucc/io/gzip.hpp"

namespace relucc {

TextLine take_line(std::string_view& text) {
  const auto length = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }) -
      text.begin());
  const std::string_view rest = text.substr(length);
  const std::size_t end = rest.starts_with("\r\r\n") ? 3 : (rest.starts_with("\r\n") ? 2 : 1);
  const TextLine line{text.substr(0, length), rest.substr(0, end)};
  text.remove_prefix(length + line.end.size());
  return line;
}

std::string_view byte_order_mark(std::string_view bytes) {
  for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    if (bytes.starts_with(mark)) {
      return mark;
    }
  }
  return {};
}

std::string decode_utf16(std::string_view bytes, std::string_view mark, std::string_view file) {
  if (bytes.size() % 2 != 0) {
    throw InputError({file}, "the file is marked as UTF-16, but ends inside a character");
  }
  const std::size_t high = mark.starts_with('\xff') ? 1 : 0;
  std::vector<char16_t> units(bytes.size() / 2);
  for (std::size_t k = 0; k < units.size(); ++k) {
    units[k] = static_cast<char16_t>(256U * static_cast<unsigned char>(bytes[2 * k + high]) +
                                     static_cast<unsigned char>(bytes[2 * k + 1 - high]));
  }
  namespace convert = boost::locale::conv;
  try {
    return convert::utf_to_utf<char>(units.data(), units.data() + units.size(), convert::stop);
  } catch (const convert::conversion_error&) {
    throw InputError({file}, "the file is marked as UTF-16, but holds half of a character");
  }
}

std::string_view decode_text(std::string_view bytes, std::string_view file, std::string& storage) {
  if (is_gzip(bytes)) {
    storage = gunzip(bytes, file);
    bytes = storage;
  }
  const std::string_view mark = byte_order_mark(bytes);
  bytes.remove_prefix(mark.size());
  if (mark.size() != 2) {
    return bytes;
  }
  storage = decode_utf16(bytes, mark, file);
  return storage;
}

}  // namespace relucc
