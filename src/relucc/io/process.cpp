#include "relucc/io/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <thread>

#include "relucc/core/error.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/io/leftovers.hpp"

namespace relucc {
namespace {

bool needs_no_quoting(const std::string& path) {
  return std::ranges::all_of(path, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '-' && c <= '9') || c == '_';
  });
}

std::vector<char*> c_strings(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start_program(Invocation invocation) {
  const std::vector<std::string> own = invocation.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(own, [&](const std::string& one) { return one.starts_with(name); })) {
      invocation.environment.emplace_back(*entry);
    }
  }
  const std::vector<char*> arguments = c_strings(invocation.arguments);
  const std::vector<char*> environment = c_strings(invocation.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, invocation.log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (!invocation.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, invocation.folder.c_str());
  }
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  Leftovers leftovers;
  const int error =
      posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format("cannot run {}: {}", arguments[0], std::strerror(error)));
  }
  leftovers.add(child);
  return child;
}

// A program that is killed cannot remove its own temporary files, so they go where we will.
Invocation with_temporary_folder(Invocation invocation, const TemporaryFolder& folder) {
  for (const std::string_view name : {"TMPDIR=", "TMP="}) {
    if (std::ranges::none_of(invocation.environment,
                             [&](const std::string& one) { return one.starts_with(name); })) {
      invocation.environment.push_back(std::string(name) + folder.path().string());
    }
  }
  return invocation;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::error_code ignored;
  std::string base =
      std::filesystem::canonical(std::filesystem::temp_directory_path(ignored), ignored);
  std::string pattern =
      (base.empty() || !needs_no_quoting(base) ? P_tmpdir : base) + "/relucc-XXXXXX";
  Leftovers leftovers;
  if (mkdtemp(pattern.data()) == nullptr) {
    throw InputError(
        fmt::format("cannot make the temporary folder {}: {}", pattern, std::strerror(errno)));
  }
  path_ = pattern;
  leftovers.add(path_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only the first Leftovers can throw, and that is past
TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  Leftovers().forget(path_);
}

std::vector<std::filesystem::path> program_folders() {
  const char* variable = std::getenv("PATH");
  std::istringstream list(variable == nullptr ? "/usr/local/bin:/usr/bin" : variable);
  std::vector<std::filesystem::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) {
      folders.emplace_back(folder);
    }
  }
  return folders;
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const bool is_path = name.find('/') != std::string_view::npos;
  for (const auto& folder : is_path ? std::vector<std::filesystem::path>(1) : program_folders()) {
    std::error_code ignored;
    std::filesystem::path path = std::filesystem::absolute(folder / name, ignored);
    if (std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

bool run_program(const Invocation& invocation) {
  const std::string name = std::filesystem::path(invocation.arguments[0]).filename();
  const auto deadline = std::chrono::steady_clock::now() + invocation.time_limit;
  const TemporaryFolder scratch;
  const pid_t child = start_program(with_temporary_folder(invocation, scratch));
  int status = -1;
  try {
    while (waitpid(child, &status, WNOHANG) == 0) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw InputError(fmt::format("{} did not finish within {} seconds, and was stopped", name,
                                     invocation.time_limit.count()));
      }
      report_progress("running " + name, 0, 0);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  } catch (...) {
    kill_child(child);
    Leftovers().forget(child);
    throw;
  }
  Leftovers().forget(child);
  return status == 0;
}

}  // namespace relucc
