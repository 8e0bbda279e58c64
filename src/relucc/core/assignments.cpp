#include "relucc/core/assignments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "relucc/core/values.hpp"

namespace relucc {

std::string port_type_text(const Port& port) {
  return to_string(port.type) + (port.is_signed ? " signed" : "");
}

double sample_count(std::span<const Port> ports) {
  const auto values = [](const Port& port) { return port.type.value_count(); };
  return std::transform_reduce(ports.begin(), ports.end(), 1.0, std::multiplies(), values);
}

std::vector<double> samples_from(std::span<const Port> ports, std::size_t first,
                                 std::size_t count) {
  std::vector<double> columns;
  for (std::size_t sample = first; sample < first + count; ++sample) {
    for (std::size_t rest = sample; const Port& port : ports) {
      const auto values = static_cast<std::size_t>(port.type.value_count());
      std::ranges::copy(value_at_rank(port.type, rest % values), std::back_inserter(columns));
      rest /= values;
    }
  }
  return columns;
}

std::string list_inputs(std::span<const Port> ports) {
  constexpr std::size_t most = 8;
  if (ports.empty()) {
    return "there are no inputs";
  }
  std::string text = "the inputs are";
  for (std::size_t port = 0; port < std::min(most, ports.size()); ++port) {
    text += fmt::format("{} {} : {}", port == 0 ? "" : ",", in_quotes(ports[port].name),
                        port_type_text(ports[port]));
  }
  return ports.size() > most ? fmt::format("{} and {} more", text, ports.size() - most) : text;
}

std::vector<std::vector<double>> parse_some_assignments(std::span<const Port> ports,
                                                        std::span<const std::string> assignments) {
  std::unordered_map<std::string_view, std::size_t> by_name;
  for (std::size_t port = 0; port < ports.size(); ++port) {
    by_name.emplace(ports[port].name, port);
  }
  std::vector<std::vector<double>> values(ports.size());
  for (const std::string_view assignment : assignments) {
    const std::size_t mark = assignment.rfind('=');  // a name may hold one, a value cannot
    if (mark == std::string_view::npos) {
      throw InputError(fmt::format("{} is not of the form name=value", in_quotes(assignment)));
    }
    const std::string_view name = assignment.substr(0, mark);
    const auto found = by_name.find(name);
    if (found == by_name.end()) {
      throw InputError(
          fmt::format("no input is named {}; {}", in_quotes(name), list_inputs(ports)));
    }
    if (!values[found->second].empty()) {
      throw InputError(fmt::format("the input {} is given twice", in_quotes(name)));
    }
    try {
      values[found->second] = parse_port_value(ports[found->second], assignment.substr(mark + 1));
    } catch (const InputError& error) {
      throw InputError(fmt::format("input {}: {}", in_quotes(name), error.what()));
    }
  }
  return values;
}

std::vector<std::string> to_assignments(const NamedValues& values) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : values) {
    std::string& text = texts.emplace_back(name + '=');
    if (const auto* bits = std::get_if<std::vector<bool>>(&value)) {
      text += "0b";
      std::transform(bits->rbegin(), bits->rend(), std::back_inserter(text),
                     [](bool bit) { return bit ? '1' : '0'; });
    } else if (const double* number = std::get_if<double>(&value)) {
      text += std::isfinite(*number) ? to_decimal(*number) : std::to_string(*number);
    } else {
      text += std::to_string(std::get<std::int64_t>(value));
    }
  }
  return texts;
}

}  // namespace relucc
