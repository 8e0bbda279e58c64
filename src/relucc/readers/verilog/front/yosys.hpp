#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "relucc/readers/verilog/front/workspace.hpp"

namespace relucc::verilog {

/// A Yosys on this machine.
struct Yosys {
  std::filesystem::path program;
  std::pair<int, int> version;
  /// Built by YoWASP, so that it sees only what is mounted for it.
  bool is_sandboxed = false;
  bool has_slang = false;
  bool loads_slang_plugin = false;
  /// Newer versions write numbers for names unless given a flag, which older ones refuse.
  bool has_readable_flag = false;

  /// How it must spell a name within the workspace.
  [[nodiscard]] std::string seen(const Workspace& workspace, std::string_view name) const;
};

/// The best first: one with slang, then a newer one, then a native one. They are looked for on the
/// PATH and beside this program, unless RELUCC_YOSYS names one. Empty if there is none.
[[nodiscard]] std::vector<Yosys> find_yosys(const Workspace& workspace);

struct YosysRun {
  bool succeeded = false;
  /// Warnings, errors and syntax trees in JSON.
  std::string printed;
  std::string log;

  /// The first error, as "file:3: message" if it has a place.
  [[nodiscard]] std::string complaint() const;
  /// Likewise, and each once.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// Of the errors under two sets of keywords, that of the set which got further, and so was meant.
[[nodiscard]] std::string later_error(const std::string& first, const std::string& second);

[[nodiscard]] YosysRun run_yosys(const Yosys& yosys, const Workspace& workspace,
                                 const std::string& script);

/// The commands that write the design to "design.il", flat and free of processes.
[[nodiscard]] std::string writing_commands(const Yosys& yosys, const Workspace& workspace);

}  // namespace relucc::verilog
