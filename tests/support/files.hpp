#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace relucc::testing {

/// The checkout's root.
[[nodiscard]] std::filesystem::path project_root();

/// The public corpus: RELUCC_CORPUS if that is set, else ../shared/corpus.
[[nodiscard]] std::filesystem::path corpus();

/// A fixture for tests that read the corpus. Without it they skip, or fail if
/// RELUCC_REQUIRE_CORPUS is set.
class CorpusTest : public ::testing::Test {
 protected:
  void SetUp() override;
};

/// A new, empty folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string_view name) const;
  /// Writes a file, and returns its path.
  [[nodiscard]] std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string error;
};

/// Runs the built program.
[[nodiscard]] Outcome run_relucc(const std::vector<std::string>& arguments);

}  // namespace relucc::testing
