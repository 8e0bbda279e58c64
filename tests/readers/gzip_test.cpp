// The archives come from the gzip program, which shares no code with our reader.

#include "relucc/io/gzip.hpp"

#include "readers/helpers.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/process.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

std::string gzipped(std::string_view bytes) {
  const Scratch scratch;
  EXPECT_TRUE(run_program({.arguments = {*find_program("gzip"), scratch.write("file", bytes)},
                           .log = scratch.path("log")}));
  return read_file(scratch.path("file.gz"));
}

TEST(Gzip, EveryFormatReadsAsItDoesUnpacked) {
  std::size_t count = 0;
  for (const std::filesystem::path& path : files_in(project_root() / "tests/cases")) {
    if (path.extension() != ".expected" &&
        std::filesystem::exists(std::filesystem::path(path).replace_extension(".expected"))) {
      const Circuit circuit = read_circuit_bytes(gzipped(read_file(path)), path.string() + ".gz");
      EXPECT_EQ(truth_table(circuit), truth_table(read_circuit(path))) << path;
      ++count;
    }
  }
  EXPECT_GT(count, 20);
}

TEST(Gzip, TheNameWithoutItsSuffixTellsTheFormat) {
  EXPECT_THAT(refusal(gzipped("nonsense\n"), "f.aag.GZ"), HasSubstr("f.aag.GZ:1: an AIGER file"));
  EXPECT_THAT(refusal(gzipped(gzipped("01\n")), "f.gz"), HasSubstr("unpack it first"));
  EXPECT_THAT(refusal(gzipped(std::string(257, '\0') + "ustar"), "f.tgz"),
              HasSubstr("tar archive"));
}

TEST(Gzip, JoinsMembersAndAllowsPadding) {
  const std::string long_text(3 << 20, 'x');
  EXPECT_EQ(gunzip(gzipped("a") + gzipped("") + gzipped(long_text) + std::string(9, '\0'), "f"),
            "a" + long_text);
}

TEST(Gzip, SaysThatAnArchiveIsDamaged) {
  const std::string archive = gzipped("aag 1 1 0 1 0\n2\n2\n");
  for (std::size_t size = 2; size < archive.size(); ++size) {
    EXPECT_EQ(refusal(archive.substr(0, size), "f"),
              "f: the gzip archive is damaged: it is cut short");
  }
  std::string changed = archive;
  changed[changed.size() - 6] ^= 1;
  EXPECT_THAT(refusal(changed, "f"), HasSubstr("is damaged: incorrect data check"));
  EXPECT_THAT(refusal(archive + "more", "f"), HasSubstr("other bytes follow its end"));
}

TEST(Gzip, StopsAtTheLimit) {
  constexpr std::size_t most = 1 << 20;
  EXPECT_EQ(gunzip(gzipped(std::string(most, 'x')), "f", most).size(), most);
  // The cut at the end is never reached.
  const std::string archive = gzipped(std::string(8 * most, 'x'));
  EXPECT_THAT(error_of([&] { (void)gunzip(archive.substr(0, archive.size() - 1), "f", most); }),
              HasSubstr("the limit for a gzipped file is 1 MiB"));
}

}  // namespace
}  // namespace relucc::testing
