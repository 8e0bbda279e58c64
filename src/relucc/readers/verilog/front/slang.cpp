#include <fmt/format.h>

#include <algorithm>

#include "relucc/io/files.hpp"
#include "relucc/io/lines.hpp"
#include "relucc/readers/verilog/front/front_ends.hpp"

namespace relucc::verilog {
namespace {

/// What only a first run can show to be needed.
struct SlangChoices {
  std::string top;
  /// SystemVerilog is often saved as .v, but its keywords are legal names in Verilog.
  bool has_verilog_keywords = false;
  /// A memory cell forgets the sign of its address, and registers do not.
  bool has_no_memories = false;
  /// A loop that never ends takes long to reach a high limit.
  bool has_long_loops = false;

  friend bool operator==(const SlangChoices&, const SlangChoices&) = default;
};

/// In a file of slang's arguments, a backslash makes any character stand for itself.
std::string escaped_argument(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += {'\\', c};
  }
  return escaped;
}

std::string slang_arguments(const Yosys& yosys, const Workspace& workspace,
                            const SlangChoices& choices) {
  std::string text =
      "-j 1 --single-unit --compat vcs --incdir-first=false --timescale 1ns/1ns --ignore-timing "
      "--ignore-assertions "
      "-Wno-index-oob -Wno-range-oob -Wno-range-width-oob --max-generate-steps 16777216 "
      "--diag-column=false -D YOSYS --no-proc --dump-ast\n";
  text += choices.top.empty() ? "" : fmt::format("--top {}\n", escaped_argument(choices.top));
  text += choices.has_no_memories ? "--no-implicit-memories\n" : "";
  text += choices.has_long_loops ? "--unroll-limit 1100000\n" : "";
  for (const Parameter& parameter : workspace.parameters()) {
    text += fmt::format("-G {}\n", escaped_argument(parameter.name + "=" + parameter.value));
  }
  for (const std::string& folder : workspace.include_folders()) {
    text += fmt::format("-I {}\n", yosys.seen(workspace, folder));
  }
  for (const Workspace::File& file : workspace.files()) {
    text += yosys.seen(workspace, file.copy) + "\n";
  }
  return text;
}

YosysRun run_slang(const Yosys& yosys, const Workspace& workspace, const SlangChoices& choices) {
  for (const Workspace::File& file : workspace.files()) {
    write_file(workspace.path(file.copy),
               choices.has_verilog_keywords && !file.is_system_verilog()
                   ? fmt::format("`begin_keywords \"1364-2005\" {}`end_keywords\n", file.text)
                   : file.text);
  }
  write_file(workspace.path("arguments"), slang_arguments(yosys, workspace, choices));
  return run_yosys(yosys, workspace,
                   fmt::format("read_slang -f {}; {}", yosys.seen(workspace, "arguments"),
                               writing_commands(yosys, workspace)));
}

/// For a construct that it lacks, the front end names a line of its own, and the user's before it.
std::string slang_complaint(const YosysRun& run) {
  for (Lines lines(run.printed, ""); lines.next_words();) {
    if (lines.line().starts_with("Source line ")) {
      const std::string_view place = lines.words()[2];
      return fmt::format("{}: slang cannot turn this construct into logic",
                         place.substr(0, place.rfind(':', place.size() - 2)));
    }
  }
  std::string complaint = run.complaint();
  if (complaint.starts_with("Assert ")) {
    return "slang stopped at a construct that it lacks, such as a tri0, tri1 or supply net";
  }
  const std::size_t expected = complaint.find(": expected ");
  return expected == std::string::npos ? complaint : complaint.insert(expected, ": syntax error");
}

bool has_memory(std::string_view rtlil) { return rtlil.find("\n  memory ") != rtlil.npos; }

/// The same choices if no others would do better.
SlangChoices revised(SlangChoices choices, const YosysRun& run, const Reading& reading) {
  const std::string complaint = run.succeeded ? "" : run.complaint();
  if (complaint.find(": expected ") != std::string::npos) {
    choices.has_verilog_keywords = true;
  } else if (choices.top.empty() && !reading.outline.roots.empty() &&
             reading.outline.roots != std::set{top_module(reading.outline)}) {
    choices.top = top_module(reading.outline);
  } else if (complaint.find("unroll limit") != std::string::npos) {
    choices.has_long_loops = true;
  } else if (reading.outline.has_signed_addresses && has_memory(reading.rtlil)) {
    choices.has_no_memories = true;
  }
  return choices;
}

}  // namespace

Reading read_with_slang(const Yosys& yosys, const Workspace& workspace) {
  std::string syntax_error;
  for (SlangChoices choices{workspace.top()};;) {
    const YosysRun run = run_slang(yosys, workspace, choices);
    Reading reading{.rtlil = run.succeeded ? read_file(workspace.path("design.il")) : "",
                    .outline = outline_slang_tree(run.printed),
                    .warnings = run.warnings()};
    if (SlangChoices next = revised(choices, run, reading); next != choices) {
      if (next.has_verilog_keywords != choices.has_verilog_keywords) {
        syntax_error = slang_complaint(run);
      }
      choices = std::move(next);
      continue;
    }
    if (!run.succeeded) {
      const std::string complaint = slang_complaint(run);
      if (complaint.find("not a valid top-level module") != std::string::npos) {
        throw InputError(fmt::format("--top: the design has no module {}", in_quotes(choices.top)));
      }
      throw InputError(syntax_error.empty() ? complaint : later_error(syntax_error, complaint));
    }
    if (reading.outline.has_signed_addresses && has_memory(reading.rtlil)) {
      throw InputError("slang drops the sign of an index into an array that is marked as a RAM");
    }
    if (!reading.outline.misread.empty()) {
      throw InputError(reading.outline.misread);
    }
    if (reading.outline.has_initial_delay) {
      reading.warnings.emplace_back(
          "a delay in an initial block is ignored, so all of it runs first");
    }
    reading.top = choices.top.empty() ? top_module(reading.outline) : choices.top;
    check_parameters(workspace.parameters(), reading.top,
                     reading.outline.modules[reading.top].parameters);
    return reading;
  }
}

}  // namespace relucc::verilog
