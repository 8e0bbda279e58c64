#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/source.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/driver/table_one.hpp"
#include "relucc/gadgets/paper/citation.hpp"

namespace relucc::cli {
namespace {

using Cells = std::vector<std::string>;

std::size_t character_count(std::string_view text) {
  const auto starts_character = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
  };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

// Markdown that also reads well in a terminal: all columns but the last are aligned.
std::string markdown_table(std::vector<Cells> lines) {
  lines.insert(lines.begin() + 1, Cells(lines[0].size(), "---"));
  std::vector<std::size_t> widths(lines[0].size());
  for (const Cells& cells : lines) {
    for (std::size_t column = 0; column + 1 < cells.size(); ++column) {
      widths[column] = std::max(widths[column], character_count(cells[column]));
    }
  }
  std::string text;
  for (const Cells& cells : lines) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      text += fmt::format("| {:<{}} ", cells[column], widths[column]);
    }
    text += "|\n";
  }
  return text;
}

// Markdown would take the <q> of fixed<q> for a tag.
std::string with_types_as_code(std::string text) {
  for (const std::string_view type : {"bits<", "fixed<", "num<"}) {
    for (std::size_t at = text.find(type); at != std::string::npos; at = text.find(type, at + 2)) {
      text.insert(text.find('>', at) + 1, "`").insert(at, "`");
    }
  }
  return text;
}

std::string list_gates(bool as_json) {
  std::vector<Cells> lines{{"Gate", "Takes", "In the paper", "Gives"}};
  auto list = nlohmann::ordered_json::array();
  for (const GateDefinition& gate : gate_definitions()) {
    if (gate.kind == GateKind::input || gate.kind == GateKind::result) {
      continue;  // circuit text has no such gate
    }
    const std::string source(gadgets::paper::citation(gate.kind));
    lines.push_back({fmt::format("`{} {}`", gate.name, gate.arguments),
                     fmt::format("`{}`", gate.accepts), source,
                     with_types_as_code(std::string(gate.meaning))});
    list.push_back({{"gate", gate.name},
                    {"arguments", gate.arguments},
                    {"accepts", gate.accepts},
                    {"meaning", gate.meaning},
                    {"source", source}});
  }
  return as_json ? list.dump() + "\n" : markdown_table(std::move(lines));
}

std::string bound_text(const table_one::Bound& bound) {
  if (bound.value) {
    return to_decimal(*bound.value);
  }
  return bound.order.empty() ? "-" : bound.order;
}

nlohmann::ordered_json bound_json(const table_one::Bound& bound) {
  if (bound.value) {
    return static_cast<std::uint64_t>(*bound.value);
  }
  return bound.order.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(bound.order);
}

std::string counts_text(const std::optional<Counts>& counts, const table_one::Row& row) {
  if (!counts) {
    return "refused";
  }
  const auto marked = [](std::size_t count, const table_one::Bound& bound) {
    const bool exceeds = bound.value && static_cast<double>(count) > *bound.value;
    return fmt::format("{}{}", count, exceeds ? "!" : "");
  };
  return fmt::format("{}/{}/{} ({})", marked(counts->depth, row.depth),
                     marked(counts->width, row.width), marked(counts->nonzeros, row.parameters),
                     counts->neurons);
}

nlohmann::ordered_json counts_json(const std::optional<Counts>& counts) {
  if (!counts) {
    return nullptr;
  }
  return {{"depth", counts->depth},
          {"width", counts->width},
          {"nonzeros", counts->nonzeros},
          {"neurons", counts->neurons}};
}

std::size_t size_option(const Arguments& arguments, std::string_view name, std::size_t fallback,
                        std::size_t least, std::size_t most) {
  const Range allowed{static_cast<double>(least), static_cast<double>(most), 0};
  const std::string text = arguments.text(name, std::to_string(fallback));
  const std::optional<double> value = parse_exact(text);
  if (!value || !allowed.contains(*value)) {
    throw InputError(fmt::format("{} takes a whole number from {} to {}, not {}", name, least, most,
                                 in_quotes(text)));
  }
  return static_cast<std::size_t>(*value);
}

std::string measure_gates(const Arguments& arguments) {
  table_one::Sizes sizes;
  sizes.bits = size_option(arguments, "--bits", sizes.bits, 1, 256);
  sizes.q = static_cast<int>(size_option(arguments, "--precision",
                                         static_cast<std::size_t>(sizes.q), 1, limits::precision));
  sizes.count = size_option(arguments, "--count", sizes.count, 2, 256);
  const std::string layout_name = arguments.text("--layout", "dag");
  const Layout layout = layout_name == "mlp" ? Layout::mlp : Layout::dag;

  std::vector<Cells> lines{{"Gate", "On", "Source", "Bound", "paper", "lean"}};
  auto list = nlohmann::ordered_json::array();
  for (const table_one::Row& row : table_one::rows(sizes)) {
    const std::optional<Counts> paper = table_one::measure(row, Gates::paper, layout);
    const std::optional<Counts> lean = table_one::measure(row, Gates::lean, layout);
    lines.push_back({row.gate, fmt::format("`{}`", row.operands), row.source,
                     fmt::format("{}/{}/{}", bound_text(row.depth), bound_text(row.width),
                                 bound_text(row.parameters)),
                     counts_text(paper, row), counts_text(lean, {})});
    list.push_back({{"gate", row.gate},
                    {"operands", row.operands},
                    {"source", row.source},
                    {"bound",
                     {{"depth", bound_json(row.depth)},
                      {"width", bound_json(row.width)},
                      {"nonzeros", bound_json(row.parameters)}}},
                    {"paper", counts_json(paper)},
                    {"lean", counts_json(lean)}});
  }
  if (arguments.has("--json")) {
    const nlohmann::ordered_json json{{"B", sizes.bits},
                                      {"q", sizes.q},
                                      {"n", sizes.count},
                                      {"layout", layout_name},
                                      {"gates", list}};
    return json.dump() + "\n";
  }
  return fmt::format(
      "B = {}, q = {}, n = {}, layout {}. Depth/width/non-zeros (neurons); ! is over the "
      "bound.\n\n{}",
      sizes.bits, sizes.q, sizes.count, layout_name, markdown_table(std::move(lines)));
}

Status run_gates(const Arguments& arguments) {
  print(arguments.has("--list") ? list_gates(arguments.has("--json")) : measure_gates(arguments));
  return Status::done;
}

}  // namespace

Command gates_command() {
  return {
      "gates",
      "Measure the paper's Table 1 on built networks, or list every gate",
      "Each gate is compiled with --gates paper and with --gates lean, and counted as by `relucc\n"
      "stats`. Example: relucc gates -B 8 -q 3 -n 4",
      {{"-B,--bits", "The bits in a word (default 4)", Takes::one, false, "B"},
       {"-q,--precision", "The q of fixed<q> (default 2)", Takes::one, false, "Q"},
       {"-n,--count", "How many operands, where a gate takes any number (default 5)", Takes::one,
        false, "N"},
       {"--layout", "As for compile", Takes::one, false, "", {"dag", "mlp"}},
       {"--list", "Print the reference of all gates instead", Takes::nothing},
       {"--json", "Print JSON", Takes::nothing}},
      run_gates};
}

}  // namespace relucc::cli
