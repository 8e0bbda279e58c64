#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "relucc/core/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/lines.hpp"
#include "relucc/readers/verilog/front/front_ends.hpp"

namespace relucc::verilog {
namespace {

constexpr std::string_view wrapper_module = "relucc_wrapper";

std::string classic_commands(const Yosys& yosys, const Workspace& workspace, std::string flags,
                             bool all_system_verilog) {
  for (const std::string& folder : workspace.include_folders()) {
    flags += " -I" + yosys.seen(workspace, folder);
  }
  std::string commands;
  for (const Workspace::File& file : workspace.files()) {
    commands += fmt::format("read_verilog -defer -nodpi -noblackbox {} {} {}\n", flags,
                            all_system_verilog || file.is_system_verilog() ? "-sv" : "",
                            yosys.seen(workspace, file.copy));
  }
  // Many files would make the commands too long for an argument.
  write_file(workspace.path("read.ys"), commands);
  return fmt::format("script {}; ", yosys.seen(workspace, "read.ys"));
}

/// The word of a warning that follows `start`. Empty if `start` is not in it.
std::string_view word_after(std::string_view warning, std::string_view start) {
  const std::size_t at = warning.find(start);
  const std::string_view rest = at == warning.npos ? "" : warning.substr(at + start.size());
  return rest.substr(0, rest.find(' '));
}

/// Yosys names an `include file that it lacks, but not the line.
std::string with_place(const std::string& error, const Workspace& workspace) {
  const std::string_view name = word_after(error, "open include file `");
  const std::string quoted = fmt::format("\"{}\"", name.substr(0, name.rfind('\'')));
  for (const Workspace::File& file : workspace.files()) {
    if (const std::size_t at = file.text.find(quoted); !name.empty() && at != std::string::npos) {
      return fmt::format("{}:{}: {}", file.at_home,
                         std::ranges::count(std::string_view(file.text).substr(0, at), '\n') + 1,
                         error);
    }
  }
  return error;
}

/// Why a warning means that the design was changed. Empty if it does not.
std::string_view change_behind(std::string_view warning, const Outline& outline) {
  if (warning.find("is implicitly declared") != warning.npos &&
      word_after(warning, "Identifier ").find('.') != warning.npos) {
    return "Yosys's own front end cannot follow a name into another module";
  }
  // It passes six decimals on. Only a value that stops well short of them has surely lost none.
  if (const std::string_view value = word_after(warning, " = ");
      warning.find("Replacing floating point parameter") != warning.npos &&
      (!value.ends_with("000") || parse_real(value) == 0.0)) {
    return "Yosys's own front end rounds a real parameter";
  }
  if (const std::optional<double> real = parse_real(word_after(warning, "converting real value "));
      real && *real != std::round(*real) &&
      !outline.parameter_places.contains(warning.substr(0, warning.find(": ")))) {
    return "real numbers are not synthesisable, and Yosys would round this one";
  }
  if (warning.find("is handled like a non-blocking assignment") != warning.npos) {
    return "Yosys's own front end would delay a blocking assignment";
  }
  return {};
}

void refuse_changes(const Reading& reading) {
  for (const std::string_view warning : reading.warnings) {
    if (const std::string_view change = change_behind(warning, reading.outline); !change.empty()) {
      const std::size_t end = warning.find(": ");
      const std::size_t text = end == warning.npos ? 0 : end + 2;
      throw ChangedDesign(
          fmt::format("{}{} ({})", warning.substr(0, text), change, warning.substr(text)));
    }
  }
}

}  // namespace

Reading read_with_classic(const Yosys& yosys, const Workspace& workspace) {
  // A copy tells Yosys that it lies in the original's folder.
  for (const Workspace::File& file : workspace.files()) {
    write_file(workspace.path(file.copy),
               fmt::format("`file_push \"{}\"\n{}\n`file_pop\n",
                           yosys.seen(workspace, file.at_home), file.text));
  }
  // SystemVerilog is often saved as .v, but its keywords are legal names in Verilog.
  YosysRun run =
      run_yosys(yosys, workspace, classic_commands(yosys, workspace, "-dump_ast1", false));
  const bool all_system_verilog = !run.succeeded;
  if (all_system_verilog) {
    const std::string first = run.complaint();
    run = run_yosys(yosys, workspace, classic_commands(yosys, workspace, "-dump_ast1", true));
    if (!run.succeeded) {
      throw InputError(with_place(later_error(first, run.complaint()), workspace));
    }
  }
  Reading reading{.outline = outline_yosys_trees(run.log)};
  reading.top = workspace.top().empty() ? top_module(reading.outline) : workspace.top();
  if (!reading.outline.modules.contains(reading.top)) {
    throw InputError(fmt::format("--top: the design has no module {}", in_quotes(reading.top)));
  }
  check_parameters(workspace.parameters(), reading.top,
                   reading.outline.modules[reading.top].parameters);

  // A wrapper chooses the top and its parameters, so that neither stands in a command.
  write_file(workspace.path("wrapper.v"),
             fmt::format("`file_push \"--param\"\nmodule {}; {}(); endmodule\n`file_pop\n",
                         wrapper_module, instance_text(reading.top, workspace.parameters())));
  run = run_yosys(yosys, workspace,
                  fmt::format("{0}read_verilog {1}; hierarchy -simcheck -top {2}; delete {2}; "
                              "hierarchy -auto-top; {3}",
                              classic_commands(yosys, workspace, "", all_system_verilog),
                              yosys.seen(workspace, "wrapper.v"), wrapper_module,
                              writing_commands(yosys, workspace)));
  reading.warnings = run.warnings();
  refuse_changes(reading);
  if (!run.succeeded) {
    throw InputError(run.complaint());
  }
  reading.rtlil = read_file(workspace.path("design.il"));
  return reading;
}

}  // namespace relucc::verilog
