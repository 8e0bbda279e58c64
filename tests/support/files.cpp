#include "support/files.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "relucc/io/files.hpp"

namespace relucc::testing {

std::filesystem::path project_root() { return RELUCC_ROOT; }

std::filesystem::path corpus() {
  const char* given = std::getenv("RELUCC_CORPUS");
  return given != nullptr ? given : project_root().parent_path() / "shared" / "corpus";
}

void CorpusTest::SetUp() {
  if (!std::filesystem::is_directory(corpus() / "epfl")) {
    ASSERT_EQ(std::getenv("RELUCC_REQUIRE_CORPUS"), nullptr) << "no corpus at " << corpus();
    GTEST_SKIP() << "no corpus at " << corpus() << "; RELUCC_CORPUS names its folder";
  }
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "relucc-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot make a scratch folder");
  }
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const { return folder_ / name; }

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  write_file(path(name), bytes);
  return path(name);
}

Outcome run_relucc(const std::vector<std::string>& arguments) {
  const Scratch scratch;
  const std::string out = scratch.path("out");
  const std::string error = scratch.path("error");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, error.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  std::vector<std::string> words{RELUCC_PROGRAM};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int failure =
      posix_spawn(&child, RELUCC_PROGRAM, &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run " RELUCC_PROGRAM);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(error)};
}

}  // namespace relucc::testing
