#include "relucc/io/files.hpp"

#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

TEST(OutputFiles, LeaveTheOldFileUntilCommitted) {
  const Scratch scratch;
  const std::string path = scratch.write("kept", "old");
  {
    OutputFile abandoned(path);
    abandoned.write("half");
    EXPECT_EQ(read_file(path), "old");
  }
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch.path(""))), 1);
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
}

TEST(OutputFiles, WriteThroughALinkAndKeepPermissions) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const std::string target = scratch.write("target", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, owner_only);
  fs::create_symlink(target, scratch.path("link"));
  write_file(scratch.path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(read_file(target), "new");
  EXPECT_EQ(fs::status(target).permissions(), owner_only);
}

TEST(OutputFiles, NameThePathAndTheReason) {
  const Scratch scratch;
  EXPECT_THAT(error_of([&] { write_file(scratch.path("missing/file"), ""); }),
              ::testing::ContainsRegex("missing/file: .*No such file"));
  EXPECT_THAT(error_of([&] { static_cast<void>(read_file(scratch.path(""))); }),
              HasSubstr("directory"));
}

}  // namespace
}  // namespace relucc::testing
