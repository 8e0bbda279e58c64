#include "relucc/io/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/io/leftovers.hpp"

namespace relucc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(const fs::path& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw InputError({path.native()}, fmt::format("cannot {}: {}", action, reason));
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) {
    fail_on(path, "read");
  }
  std::error_code unknown;  // as for a pipe
  const std::uintmax_t size = fs::file_size(path, unknown);
  std::string bytes;
  for (std::size_t chunk = unknown ? 65536 : size + 1;; chunk = std::size_t{1} << 20) {
    const std::size_t filled = bytes.size();
    if (filled + chunk > (unknown ? limits::file_bytes / 8 : limits::file_bytes)) {
      throw InputError({path.native()},
                       fmt::format("the limit is {} GiB for a file, {} for a stream",
                                   limits::file_bytes >> 30U, limits::file_bytes >> 33U));
    }
    bytes.resize(filled + chunk);
    const std::size_t count = std::fread(bytes.data() + filled, 1, chunk, file.get());
    bytes.resize(filled + count);
    if (std::ferror(file.get()) != 0) {
      fail_on(path, "read");
    }
    if (count < chunk) {
      return bytes;
    }
  }
}

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  if (fs::is_regular_file(status) && fs::equivalent(path, "/dev/stdout", missing)) {
    // The shell has redirected it to a file, and a new file in its place would lose all the rest.
    file_ = fdopen(dup(STDOUT_FILENO), "wb");
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = std::fopen(path.c_str(), "wb");
  } else {
    if (fs::exists(status) && fs::is_symlink(path, missing)) {
      path_ = fs::canonical(path);  // replace the file, not the link to it
    }
    static std::atomic<unsigned> serial = 0;
    Leftovers leftovers;
    do {
      temporary_ = path_.parent_path() / fmt::format(".relucc-{}-{}.tmp", getpid(), serial++);
      file_ = std::fopen(temporary_.c_str(), "wbx");
    } while (file_ == nullptr && errno == EEXIST);
    if (file_ != nullptr) {
      leftovers.add(temporary_);
    }
  }
  if (file_ == nullptr) {
    fail();
  }
  if (fs::is_regular_file(status) && !temporary_.empty()) {
    fs::permissions(temporary_, status.permissions(), missing);
  }
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  if (!temporary_.empty()) {
    std::remove(temporary_.c_str());
    Leftovers().forget(temporary_);
  }
}

void OutputFile::fail() const { fail_on(path_, "write"); }

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    fail();
  }
}

void OutputFile::overwrite(std::size_t offset, std::string_view bytes) {
  if (std::fseek(file_, static_cast<long>(offset), SEEK_SET) != 0) {
    fail();
  }
  write(bytes);
  if (std::fseek(file_, 0, SEEK_END) != 0) {
    fail();
  }
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0 ||
      (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0)) {
    fail();
  }
  if (!temporary_.empty()) {
    Leftovers().forget(std::exchange(temporary_, {}));
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace relucc
