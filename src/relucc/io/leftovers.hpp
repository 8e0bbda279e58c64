#pragma once

#include <sys/types.h>

#include <filesystem>
#include <mutex>

// What must not outlive the process when a signal ends it: temporary files and child processes.

namespace relucc {

/// While it lives, SIGINT, SIGTERM and SIGHUP remove the leftovers before they end the process.
/// A signal that is ignored or handled already stays so. It is for a program to make one, never
/// the library, whose host owns the signals.
class SignalScope {
 public:
  SignalScope();
  SignalScope(const SignalScope&) = delete;
  SignalScope(SignalScope&&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;
  SignalScope& operator=(SignalScope&&) = delete;
  ~SignalScope();
};

/// The list of leftovers, locked. Hold it from before a thing is made until it is added, and no
/// signal can fall between the two. Outside a SignalScope it does nothing.
class Leftovers {
 public:
  /// Never returns once a signal has come.
  Leftovers();

  /// A file, or a folder with all that it holds.
  void add(const std::filesystem::path& path);
  void add(pid_t child);
  void forget(const std::filesystem::path& path);
  void forget(pid_t child);

 private:
  std::unique_lock<std::mutex> lock_;
};

/// Kills a child process and all that it has started, and waits for it.
void kill_child(pid_t child);

}  // namespace relucc
