#include "relucc/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <iterator>

namespace relucc {

std::string as_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string result;
  result.reserve(text.size());
  for (const char *at = text.data(), *const end = at + text.size(); at != end;) {
    const char* const start = at;
    utf::code_point point = utf::utf_traits<char>::decode(at, end);
    if (point == utf::illegal || point == utf::incomplete) {
      point = static_cast<unsigned char>(*start);
      at = start + 1;
    }
    utf::utf_traits<char>::encode(point, std::back_inserter(result));
  }
  return result;
}

std::optional<double> parse_real(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string NameSet::take(std::string name) {
  const auto [entry, is_new] = last_suffix_.try_emplace(name, 1);
  if (is_new) {
    return name;
  }
  std::size_t& suffix = entry->second;
  while (true) {
    std::string candidate = fmt::format("{}~{}", name, ++suffix);
    if (last_suffix_.try_emplace(candidate, 1).second) {
      return candidate;
    }
  }
}

}  // namespace relucc
