#include "relucc/export/forms/encoding.hpp"

#include <fmt/format.h>

#include "relucc/core/lists.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/editable.hpp"

namespace relucc {
namespace {

constexpr double most_encoded_values = 1 << 16;
constexpr double most_encoding_terms = 1 << 27;
/// Softmax then leaves each wrong value about 10^-7 at most.
constexpr double logit_margin = 16;

void check_value_count(std::span<const Port> ports, std::string_view what) {
  double values = 0;
  for (const Port& port : ports) {
    if (values += port.type.value_count(); values > most_encoded_values) {
      throw InputError(fmt::format(
          "{} take a column for each value of a port, and {} : {} brings them past the limit of "
          "{}; use several narrower ports",
          what, in_quotes(port.name), to_string(port.type), most_encoded_values));
    }
  }
}

std::uint32_t values_in(const Port& port) {
  return static_cast<std::uint32_t>(port.type.value_count());
}

// For a word, minus the bits in which it differs from the value. For a number of rank r, and the
// value of rank k: 2kr - k² = r² - (k - r)², which is linear in r, and greatest where k is r.
Affine value_logit(const Type& type, std::uint32_t first, std::uint32_t rank) {
  const double k = rank;
  if (!type.is_bits()) {
    const Range& range = type.range();
    return (2 * k / range.step()) * (Affine::of(first) - range.low) - k * k;
  }
  const auto agreement = [&](std::size_t bit) {
    const Affine column = Affine::of(first + static_cast<std::uint32_t>(bit));
    return (rank >> bit & 1U) != 0 ? column - 1 : -column;
  };
  return sum(list_of(type.columns(), agreement));
}

std::vector<Affine> forms_of_rows(const Rows& rows, std::size_t first) {
  return list_of(rows.size() - first, [&](std::size_t row) { return rows.form(first + row); });
}

/// Refuses, before the work, to put these forms in place of the first sources of the rows.
void check_folded_size(const Rows& rows, std::span<const Affine> forms, std::string_view what) {
  double terms = 0;
  for (const std::uint32_t source : rows.source) {
    terms += source < forms.size() ? static_cast<double>(forms[source].terms().size()) : 0;
  }
  if (terms > most_encoding_terms) {
    throw InputError(fmt::format("{} would take {} terms, and the limit is {}; use narrower ports",
                                 what, terms, most_encoding_terms));
  }
}

Network logits_appended(const Network& network) {
  const std::size_t neurons = network.neuron_count();
  const Rows logits = logit_rows(network.outputs);
  const std::vector<Affine> outputs = forms_of_rows(network.rows, neurons);
  check_folded_size(logits, outputs, "the logits");
  const std::vector<Range> ranges = column_ranges(network.outputs);
  Network result{.inputs = network.inputs, .certified = true};
  for (std::size_t neuron = 0; neuron < neurons; ++neuron) {
    result.rows.append(network.rows.form(neuron));
    result.claims.push_back(network.claims[neuron]);
  }
  for (std::size_t row = 0; row < logits.size(); ++row) {
    const Affine logit = logits.form(row);
    Range claim{logit.bias(), logit.bias(), 0};
    for (const Term& term : logit.terms()) {
      const Range part = mapped(ranges[term.source], term.weight, 0);
      claim = {exact_sum(claim.low, part.low), exact_sum(claim.high, part.high), 0};
    }
    result.rows.append(substitute(logit, [&](std::uint32_t column) { return &outputs[column]; }));
    result.claims.push_back(claim);
    result.outputs.push_back({fmt::format("logit{}", row), Type::num(claim.low, claim.high)});
  }
  return result;
}

}  // namespace

Rows one_hot_rows(std::span<const Port> ports) {
  check_value_count(ports, "one-hot inputs");
  Rows rows;
  std::uint32_t first = 0;
  for (const Port& port : ports) {
    std::vector<std::vector<Term>> terms(port.type.columns());
    for (std::uint32_t rank = 0; rank < values_in(port); ++rank) {
      const std::vector<double> columns = value_at_rank(port.type, rank);
      for (std::size_t column = 0; column < terms.size(); ++column) {
        terms[column].push_back({first + rank, columns[column]});
      }
    }
    for (std::vector<Term>& row : terms) {
      rows.append(Affine(std::move(row), 0));
    }
    first += values_in(port);
  }
  return rows;
}

Rows logit_rows(std::span<const Port> ports) try {
  check_value_count(ports, "logits");
  Rows rows;
  std::uint32_t first = 0;
  for (const Port& port : ports) {
    for (std::uint32_t rank = 0; rank < values_in(port); ++rank) {
      rows.append(logit_margin * value_logit(port.type, first, rank));
    }
    first += static_cast<std::uint32_t>(port.type.columns());
  }
  return rows;
} catch (const InexactError&) {
  throw InputError("an output's values are too large for its logits to be exact in any format");
}

Network with_logits(const Network& network, NumberFormat format) try {
  Network result = logits_appended(network);
  if (!is_exact_in(result, format)) {
    throw InputError(fmt::format(
        "the logits would not be exact in {}; use {}outputs that have fewer values",
        to_string(format),
        is_exact_in(result, NumberFormat::float64) ? "a PyTorch module in float64, or " : ""));
  }
  return result;
} catch (const InexactError&) {
  throw InputError("the logits would not be exact in any format; use outputs with fewer values");
}

Network with_one_hot_inputs(const Network& network) {
  std::vector<Affine> values = forms_of_rows(one_hot_rows(network.inputs), 0);
  check_folded_size(network.rows, values, "one-hot inputs");
  Network result{.outputs = network.outputs};
  for (const Port& port : network.inputs) {
    result.inputs.push_back({port.name, Type::bits(values_in(port))});
  }
  const std::size_t inputs = result.input_columns();
  for (std::size_t row = 0; row < network.rows.size(); ++row) {
    result.rows.append(
        substitute(network.rows.form(row), [&](std::uint32_t source) { return &values[source]; }));
    values.push_back(Affine::of(static_cast<std::uint32_t>(inputs + row)));
  }
  return result;
}

}  // namespace relucc
