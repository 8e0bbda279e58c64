#include "relucc/io/gzip.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <new>

#include "relucc/core/error.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

void inflate_pieces(std::string_view bytes, std::string_view file,
                    const std::function<void(std::string_view)>& take) {
  constexpr int gzip_window = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> release(&stream, inflateEnd);
  const auto refuse = [&](std::string_view cause) {
    throw InputError({file}, fmt::format("the gzip archive is damaged: {}", cause));
  };
  std::string piece(std::size_t{1} << 18, '\0');
  for (const std::size_t total = bytes.size();;) {
    const std::size_t offered = std::min(bytes.size(), piece.size());
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) {
      refuse("it is cut short");
    } else if (status != Z_OK && status != Z_STREAM_END) {
      refuse(stream.msg != nullptr ? stream.msg : zError(status));
    }
    bytes.remove_prefix(offered - stream.avail_in);
    take(std::string_view(piece).substr(0, piece.size() - stream.avail_out));
    report_progress("unpacking", total - bytes.size(), total);
    if (status == Z_STREAM_END) {
      if (bytes.find_first_not_of('\0') == std::string_view::npos) {
        return;  // gzip allows padding
      }
      if (!is_gzip(bytes)) {
        refuse("other bytes follow its end");
      }
      inflateReset(&stream);
    }
  }
}

}  // namespace

std::string gunzip(std::string_view bytes, std::string_view file, std::size_t most) {
  // A first pass only measures, so that an archive past the limit costs no memory.
  std::size_t size = 0;
  inflate_pieces(bytes, file, [&](std::string_view piece) {
    size += piece.size();
    if (size > most) {
      throw InputError({file}, fmt::format("the limit for a gzipped file is {} MiB once unpacked; "
                                           "unpack it first",
                                           most >> 20U));
    }
  });
  std::string text;
  text.reserve(size);
  inflate_pieces(bytes, file, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string_view without_gz(std::string_view file) {
  const auto ends = [&](std::string_view suffix) { return file.ends_with(suffix); };
  file.remove_suffix(ends(".gz") || ends(".GZ") || ends(".Gz") || ends(".gZ") ? 3 : 0);
  return file;
}

}  // namespace relucc
