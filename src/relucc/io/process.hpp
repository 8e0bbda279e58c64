#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace relucc {

/// A new, private folder that is removed with this object. Its path is made of letters, digits and
/// "_-./" alone, so it needs no quoting anywhere.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder(TemporaryFolder&&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The folders of PATH.
[[nodiscard]] std::vector<std::filesystem::path> program_folders();
/// The full path of the first executable file of that name in them, or of the one at that path.
[[nodiscard]] std::optional<std::filesystem::path> find_program(std::string_view name);

struct Invocation {
  /// The program's path, then its arguments. No shell sees them.
  std::vector<std::string> arguments;
  /// "NAME=VALUE" entries, which take precedence over this process's environment.
  std::vector<std::string> environment;
  /// Receives standard output and standard error.
  std::filesystem::path log;
  std::chrono::seconds time_limit{600};
  /// Where it runs; empty for the current folder.
  std::filesystem::path folder = {};
};

/// Whether the program exited with status 0. Reports progress while it waits, and stops the program
/// if that throws. Throws InputError if the program cannot start or passes its time limit.
[[nodiscard]] bool run_program(const Invocation& invocation);

}  // namespace relucc
