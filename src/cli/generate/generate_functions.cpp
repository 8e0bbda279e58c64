#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "cli/generate/expression.hpp"
#include "cli/generate/generate.hpp"
#include "relucc/algorithms/budget.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/core/text.hpp"
#include "relucc/driver/approximate.hpp"
#include "relucc/io/csv.hpp"

namespace relucc::cli {
namespace {

Option precision_option() {
  return {"-q,--precision", "The grid is the multiples of 2^-Q", Takes::one, true, "Q"};
}

Generated generate_function(const Arguments& arguments) {
  if (arguments.has("--values") == arguments.has("--bits")) {
    throw InputError("give either --values, or --bits for a random function");
  }
  std::vector<std::uint8_t> values;
  for (const char digit : arguments.text("--values")) {
    values.push_back(static_cast<std::uint8_t>(digit - '0'));
  }
  if (arguments.has("--bits")) {
    const std::uint64_t bits = arguments.count("--bits", 0, 1);
    check_budget(fmt::format("a function of {} bits", bits), std::exp2(static_cast<double>(bits)),
                 "values", limits::table_values);
    std::mt19937_64 random(arguments.count("--seed"));
    values.resize(std::size_t{1} << bits);
    std::ranges::generate(values, [&] { return static_cast<std::uint8_t>(random() & 1U); });
  }
  return {boolean_function(values)};
}

Generated generate_approximation(const Arguments& arguments) {
  std::vector<Expression> formulas;
  std::size_t dimensions = arguments.count("--dimensions", 1, 1);
  for (const std::string& text : arguments.texts("FORMULA")) {
    dimensions = std::max(dimensions, formulas.emplace_back(text).dimensions());
  }
  const RealFunction function = [&](std::span<const double> point) {
    std::vector<double> values(formulas.size());
    std::ranges::transform(formulas, values.begin(), [&](const auto& f) { return f(point); });
    return values;
  };
  Approximation result = approximate(function, dimensions, small_count(arguments, "--precision"));
  return {std::move(result.circuit),
          fmt::format("greatest error on {} points: {:.6g} (discretisation {:.6g}, computation {})",
                      result.error.points, result.error.total, result.error.discretisation,
                      result.error.computation)};
}

// Words, in the row at hand, that stand for no number. The last columns may hold such remarks.
bool holds_remark(const CsvReader& table, std::size_t column) {
  const std::string cell = fold_case(table.cell(column));
  return !cell.empty() && cell.find_first_of("0123456789") == std::string::npos &&
         !marks_missing_number(cell) && cell != "true" && cell != "false" &&
         cell.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos;
}

// Otherwise its first cell may be a mistyped number, and a whole input would be lost.
void check_remarks(const CsvReader& table, const std::vector<std::size_t>& remarks) {
  for (const std::size_t column : remarks) {
    if (looks_like_number(table.cell(column))) {
      throw InputError(table.location(),
                       fmt::format("column {} holds both words and numbers; --inputs and --outputs "
                                   "choose the columns to read",
                                   in_quotes(table.names()[column])));
    }
  }
}

// The columns to read, inputs first. Names that the user left out are filled in from the table.
std::vector<std::size_t> choose_columns(const CsvReader& table, SampleTable& samples,
                                        const std::vector<std::size_t>& remarks) {
  const std::vector<std::string>& names = table.names();
  const auto others = [&](const std::vector<std::string>& taken) {
    std::vector<std::string> rest;
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (std::ranges::count(taken, names[column]) + std::ranges::count(remarks, column) == 0) {
        rest.push_back(names[column]);
      }
    }
    return rest;
  };
  if (const auto rest = others(samples.inputs); samples.outputs.empty() && !rest.empty()) {
    samples.outputs = {rest.back()};
  }
  if (samples.inputs.empty()) {
    samples.inputs = others(samples.outputs);
  }
  std::vector<std::size_t> order;
  for (std::vector<std::string>* ports : {&samples.inputs, &samples.outputs}) {
    for (std::string& port : *ports) {
      const auto column = static_cast<std::size_t>(std::ranges::find(names, port) - names.begin());
      if (std::ranges::count(names, port) != 1 || std::ranges::count(order, column) > 0) {
        throw InputError({samples.file},
                         fmt::format("{} must name one column, once; the columns are {}",
                                     in_quotes(port), fmt::join(names, ", ")));
      }
      order.push_back(column);
      // A table with no header has numbers for names.
      port.insert(0, names[0] == "1" ? "column" : "");
    }
  }
  return order;
}

Generated generate_interpolation(const Arguments& arguments) {
  SampleTable samples{.inputs = comma_separated(arguments, "--inputs"),
                      .outputs = comma_separated(arguments, "--outputs"),
                      .file = arguments.text("SAMPLES")};
  CsvReader table{InputFile(samples.file)};
  bool has_row = table.next();
  std::vector<std::size_t> remarks;
  for (std::size_t end = table.names().size();
       end > 2 && (samples.inputs.empty() || samples.outputs.empty()) &&
       holds_remark(table, end - 1);
       --end) {
    remarks.push_back(end - 1);
  }
  const std::vector<std::size_t> order = choose_columns(table, samples, remarks);
  for (; has_row; has_row = table.next()) {
    check_remarks(table, remarks);
    report_turn("reading", samples.lines.size(), 0);
    samples.lines.push_back(table.location().line);
    for (const std::size_t column : order) {
      const std::string cell = table.number(column);
      const std::optional<double> value = parse_real(cell);
      if (!value) {
        throw InputError(table.location(),
                         fmt::format("column {} holds {}, which is not a finite number; --inputs "
                                     "and --outputs choose the columns to read",
                                     in_quotes(table.names()[column]), in_quotes(cell)));
      }
      samples.values.push_back(*value);
    }
  }
  if (samples.inputs.empty() || samples.outputs.empty()) {
    throw InputError({samples.file}, "expected at least two columns, for an input and an output");
  }
  return {interpolate(samples, small_count(arguments, "--precision")),
          fmt::format("{}, from {} to {}", counted(samples.lines.size(), "sample"),
                      fmt::join(samples.inputs, ", "), fmt::join(samples.outputs, ", "))};
}

}  // namespace

std::vector<Command> function_generators() {
  return {
      generator({"function",
                 "Any Boolean function, from its truth table (Corollary 1)",
                 "Input: the word x. Output: f. relucc compile reads .truth and .pla files itself.",
                 {{"--values", "f(0), f(1) and so on, as 0110", Takes::one, false, "DIGITS"},
                  {"--bits", "Or a random function of this many bits", Takes::one, false, "B"},
                  {"--seed", "Of that function (default 0)", Takes::one, false, "N"}}},
                generate_function),
      generator(
          {"approximate",
           "A real function on the grid of [0,1]^d, with its measured error (Corollary 5)",
           "A formula has the coordinates x, y, z or x0, x1, ...; numbers, pi and e; + - * / ^;\n"
           "and abs, acos, asin, atan, ceil, cos, exp, floor, log, max, min, sin, sqrt, tan, "
           "tanh.\n"
           "The ports are x and y, or x0, x1, ... and y0, y1, ... where there are several.\n"
           "Put -- before a formula that starts with a minus sign.\n"
           "relucc run --round takes inputs that are off the grid.\n\n"
           "  relucc generate approximate 'sin(pi*x) * y' --precision 6 -o wave.circ",
           {{"FORMULA", "One for each output", Takes::many, true},
            precision_option(),
            {"--dimensions", "At least this many inputs", Takes::one, false, "D"}}},
          generate_approximation),
      generator(
          {"interpolate",
           "A function through given samples (Algorithm 1)",
           "Samples are rounded toward zero onto the grid, and the function is 0 on the rest\n"
           "of it. Ports are named after the columns.",
           {{"SAMPLES", "A CSV file with a row for each sample", Takes::one, true},
            precision_option(),
            {"--inputs", "The columns that are inputs (default: all but the outputs)", Takes::many,
             false, "NAME,..."},
            {"--outputs", "The columns that are outputs (default: the last other one)", Takes::many,
             false, "NAME,..."}}},
          generate_interpolation)};
}

}  // namespace relucc::cli
