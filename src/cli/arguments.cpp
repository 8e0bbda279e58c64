#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "cli/command.hpp"
#include "relucc/core/error.hpp"

namespace relucc::cli {
namespace {

template <typename Number>
bool read_whole_text(const std::string& text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::vector<std::string> Option::spellings() const {
  const std::size_t comma = names.find(',');
  return comma == std::string::npos ? std::vector{names}
                                    : std::vector{names.substr(0, comma), names.substr(comma + 1)};
}

void Arguments::set(const std::string& name, std::vector<std::string> values) {
  values_[name] = std::move(values);
}

bool Arguments::has(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() && !found->second.empty();
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::text(std::string_view name, std::string_view fallback) const {
  const std::vector<std::string> given = texts(name);
  return given.empty() ? std::string(fallback) : given.back();
}

std::uint64_t Arguments::count(std::string_view name, std::uint64_t fallback,
                               std::uint64_t least) const {
  std::uint64_t value = fallback;
  if (has(name) && (!read_whole_text(text(name), value) || value < least)) {
    throw InputError(fmt::format("{} takes a whole number from {} to 2^64 - 1, not {}", name, least,
                                 in_quotes(text(name))));
  }
  return value;
}

double Arguments::number(std::string_view name, double fallback) const {
  double value = fallback;
  if (has(name) && (!read_whole_text(text(name), value) || !std::isfinite(value))) {
    throw InputError(fmt::format("{} takes a number, not {}", name, in_quotes(text(name))));
  }
  return value;
}

}  // namespace relucc::cli
