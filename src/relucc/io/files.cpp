#include "relucc/io/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/io/input_file.hpp"
#include "relucc/io/leftovers.hpp"

namespace relucc {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) { return InputFile(path).read_all(); }

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  if (path == standard_output ||
      (fs::is_regular_file(status) && fs::equivalent(path, standard_output, missing))) {
    // A socket cannot be opened by name, and a new file in a redirected one's place loses the rest.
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

// NOLINTNEXTLINE(bugprone-exception-escape): only the first Leftovers can throw, and that is past
OutputFile::~OutputFile() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  if (!temporary_.empty()) {
    std::remove(temporary_.c_str());
    Leftovers().forget(temporary_);
  }
}

void OutputFile::fail() const {
  throw InputError({path_.native()}, "cannot write: " + std::generic_category().message(errno));
}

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
