#include "relucc/verify/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace relucc::verification {
namespace {

std::string list_ports(std::span<const Port> ports) {
  constexpr std::size_t shown = 6;
  std::string text;
  for (const Port& port : ports.first(std::min(shown, ports.size()))) {
    text += fmt::format("{}{} : {}", text.empty() ? "" : ", ", in_quotes(port.name),
                        to_string(port.type));
  }
  if (ports.size() > shown) {
    text += fmt::format(" and {} more", ports.size() - shown);
  }
  return ports.empty() ? "none" : text;
}

// Bits may be grouped differently, since one format names a[0], a[1] where another has i0, i1.
void check_side(std::string_view side, std::span<const Port> ours, std::span<const Port> theirs) {
  if (column_count(ours) != column_count(theirs)) {
    throw InputError(fmt::format(
        "the network has {} {} columns ({}) and the source has {} ({}); if it was compiled with "
        "options that shape the source, such as --steps, give them here too",
        column_count(ours), side, list_ports(ours), column_count(theirs), list_ports(theirs)));
  }
  std::size_t our_end = 0;
  std::size_t their_end = 0;
  for (std::size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
    const Type& a = ours[i].type;
    const Type& b = theirs[j].type;
    if (a != b && !(a.is_bits() && b.is_bits())) {
      throw InputError(fmt::format("the network's {} {} is {}, where the source has {} : {}", side,
                                   in_quotes(ours[i].name), to_string(a), in_quotes(theirs[j].name),
                                   to_string(b)));
    }
    const std::size_t end = std::min(our_end + a.columns(), their_end + b.columns());
    if (our_end + a.columns() == end) {
      our_end = end;
      ++i;
    }
    if (their_end + b.columns() == end) {
      their_end = end;
      ++j;
    }
  }
}

}  // namespace

std::uint32_t Program::add_input(const Range& range) {
  ++inputs;
  return add(StepKind::input, {}, 0, range);
}

std::uint32_t Program::add(StepKind kind, std::span<const Term> terms, double bias,
                           const Range& claim) {
  steps.kind.push_back(kind);
  steps.form.append(terms, bias);
  steps.range.push_back(claim);
  steps.gate.push_back(no_gate);
  return static_cast<std::uint32_t>(steps.size() - 1);
}

std::vector<Term> Program::terms(std::uint32_t step) const {
  std::vector<Term> result;
  result.reserve(steps.form.sources(step).size());
  for (std::size_t at = steps.form.start[step]; at < steps.form.start[step + 1]; ++at) {
    result.push_back({steps.form.source[at], steps.form.weight[at]});
  }
  return result;
}

void check_rows(const Network& network) {
  const Rows& rows = network.rows;
  if (rows.size() < network.output_columns() || rows.start.size() != rows.size() + 1 ||
      !std::ranges::is_sorted(rows.start) || rows.start.back() != rows.source.size() ||
      rows.weight.size() != rows.source.size() ||
      (network.certified && network.claims.size() != rows.size())) {
    throw InputError("the network's arrays do not fit its ports or one another");
  }
  const std::size_t inputs = network.input_columns();
  const std::size_t neurons = network.neuron_count();
  const auto finite = [](double value) { return std::isfinite(value); };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto earlier = [end = inputs + std::min(row, neurons)](auto at) { return at < end; };
    if (!std::ranges::all_of(rows.sources(row), earlier)) {
      throw InputError(fmt::format("row {} of the network reads a value that is not earlier", row));
    }
    if (!finite(rows.bias[row]) || !std::ranges::all_of(rows.weights(row), finite)) {
      throw InputError(fmt::format("row {} of the network has a weight that is not finite", row));
    }
  }
}

void check_ports(const Network& network, std::span<const Port> inputs,
                 std::span<const Port> outputs) {
  check_side("input", network.inputs, inputs);
  check_side("output", network.outputs, outputs);
}

Program program_of(const Network& network) {
  Program program;
  for (const Range& range : column_ranges(network.inputs)) {
    program.add_input(range);
  }
  const Rows& rows = network.rows;
  const std::size_t neurons = network.neuron_count();
  std::vector<Term> terms;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    terms.clear();
    for (std::size_t at = rows.start[row]; at < rows.start[row + 1]; ++at) {
      if (rows.weight[at] != 0) {
        terms.push_back({rows.source[at], rows.weight[at]});
      }
    }
    Range claim = network.certified ? network.claims[row] : any_range;
    claim.exponent = std::min(claim.exponent, coarsest_exponent);
    const std::uint32_t step =
        program.add(row < neurons ? StepKind::relu : StepKind::sum, terms, rows.bias[row], claim);
    if (row >= neurons) {
      program.outputs.push_back(step);
    }
  }
  return program;
}

}  // namespace relucc::verification
