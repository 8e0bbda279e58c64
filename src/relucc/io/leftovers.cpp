#include "relucc/io/leftovers.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

namespace relucc {
namespace {

// A handler may do next to nothing, so it wakes a thread through a pipe, and that cleans up.
struct SignalWatch {
  std::atomic<bool> is_wanted = false;
  std::atomic<int> caught = 0;
  std::array<int, 2> pipe{};
  std::mutex mutex;
  std::thread watcher;
  std::vector<int> signals;
  std::vector<std::filesystem::path> paths;
  std::vector<pid_t> children;
};

SignalWatch signal_watch;

void wake_watcher(int number) {
  const int saved = errno;
  if (number != 0) {
    signal_watch.caught = number;
  }
  [[maybe_unused]] const ssize_t written = write(signal_watch.pipe[1], "!", 1);
  errno = saved;
}

void watch_for_signal() {
  for (char byte = 0; read(signal_watch.pipe[0], &byte, 1) < 0 && errno == EINTR;) {
  }
  const int number = signal_watch.caught;
  if (number == 0) {
    return;
  }
  const std::scoped_lock lock(signal_watch.mutex);
  std::ranges::for_each(signal_watch.children, kill_child);
  for (const std::filesystem::path& path : signal_watch.paths) {
    // Another thread may still be putting files into a folder.
    std::error_code error;
    for (int tries = 0; tries == 0 || (error && tries < 10); ++tries) {
      std::filesystem::remove_all(path, error);
    }
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
  _exit(128 + number);  // the first process of a container outlives its own signal
}

// This waits for the first leftover, since a second thread slows down every allocation.
void start_watching() {
  if (pipe2(signal_watch.pipe.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  signal_watch.watcher = std::thread(watch_for_signal);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      action.sa_handler = wake_watcher;
      action.sa_flags = SA_RESTART;
      sigaction(number, &action, nullptr);
      signal_watch.signals.push_back(number);
    }
  }
}

// A process group would be simpler to kill, but a child in a group of its own would miss the
// signals that a terminal or a supervisor sends to ours.
void kill_with_descendants(pid_t process) {
  kill(process, SIGSTOP);  // so that it starts no more
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    // The file reads "PID (NAME) STATE PARENT ...".
    std::string status;
    std::getline(std::ifstream(entry->path() / "stat"), status, '\0');
    pid_t own = 0;
    pid_t parent = 0;
    char state = 0;
    if (std::istringstream(status) >> own &&
        std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent &&
        parent == process) {
      kill_with_descendants(own);
    }
  }
  kill(process, SIGKILL);
}

}  // namespace

SignalScope::SignalScope() { signal_watch.is_wanted = true; }

SignalScope::~SignalScope() {
  signal_watch.is_wanted = false;
  for (const int number : signal_watch.signals) {
    std::signal(number, SIG_DFL);
  }
  signal_watch.signals.clear();
  if (signal_watch.watcher.joinable()) {
    wake_watcher(0);
    signal_watch.watcher.join();
    std::ranges::for_each(signal_watch.pipe, close);
  }
}

Leftovers::Leftovers() {
  if (!signal_watch.is_wanted) {
    return;
  }
  // To go on would be to report, as a fault, what the signal did to a child or a file.
  while (signal_watch.caught != 0) {
    pause();
  }
  lock_ = std::unique_lock(signal_watch.mutex);
  if (!signal_watch.watcher.joinable()) {
    start_watching();
  }
}

void Leftovers::add(const std::filesystem::path& path) {
  if (lock_) {
    signal_watch.paths.push_back(path);
  }
}

void Leftovers::add(pid_t child) {
  if (lock_) {
    signal_watch.children.push_back(child);
  }
}

void Leftovers::forget(const std::filesystem::path& path) {
  if (lock_) {
    std::erase(signal_watch.paths, path);
  }
}

void Leftovers::forget(pid_t child) {
  if (lock_) {
    std::erase(signal_watch.children, child);
  }
}

void kill_child(pid_t child) {
  kill_with_descendants(child);
  waitpid(child, nullptr, 0);
}

}  // namespace relucc
