#include "relucc/readers/verilog/front/file_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "relucc/io/files.hpp"
#include "relucc/io/lines.hpp"

namespace relucc::verilog {
namespace {

struct ListEntry {
  std::string text;
  Location where;
};

/// Replaces $NAME, ${NAME} and $(NAME) from the environment.
std::string expanded(std::string_view word, const Location& where) {
  std::string result;
  for (std::size_t at = word.find('$'); at != word.npos; at = word.find('$')) {
    const bool is_bracketed = word.substr(at + 1).find_first_of("{(") == 0;
    const std::size_t start = at + (is_bracketed ? 2 : 1);
    const std::size_t end = std::min(word.find_first_of("})/.+=$", start), word.size());
    const std::string name(word.substr(start, end - start));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
      throw InputError(where, fmt::format("the variable {} is not set", in_quotes(name)));
    }
    result.append(word.substr(0, at)).append(value);
    word.remove_prefix(std::min(end + (is_bracketed ? 1 : 0), word.size()));
  }
  return result.append(word);
}

std::vector<ListEntry> list_entries(std::string_view text, std::string_view file) {
  std::vector<ListEntry> entries;
  bool in_comment = false;
  for (Lines lines(text, file); lines.next();) {
    std::istringstream words{std::string(lines.line())};
    // No character escapes another, since Windows writes paths with backslashes.
    for (std::string word; words >> std::quoted(word, '"', '\0');) {
      if (in_comment || word.starts_with("/*")) {
        in_comment = !word.ends_with("*/");
      } else if (word.starts_with("//") || word.starts_with('#')) {
        break;
      } else {
        entries.push_back({expanded(word, lines.where()), lines.where()});
      }
    }
  }
  return entries;
}

/// Simulators differ on whether a path starts from the list or from the current folder.
std::filesystem::path listed_path(std::string name, const Location& where) {
  std::ranges::replace(name, '\\', '/');
  std::filesystem::path beside = std::filesystem::path(where.file).parent_path() / name;
  std::error_code ignored;
  const bool is_beside = std::filesystem::exists(beside, ignored);
  const bool is_here = std::filesystem::exists(name, ignored);
  if (!is_beside && !is_here) {
    throw InputError(where, fmt::format("{} is neither beside the list nor in the current folder",
                                        in_quotes(name)));
  }
  // Both will do for a folder of headers, such as ".".
  if (is_beside && is_here && !std::filesystem::is_directory(beside, ignored) &&
      !std::filesystem::equivalent(beside, name, ignored)) {
    throw InputError(where, fmt::format("{} is both beside the list and in the current folder; "
                                        "run relucc from the list's folder, or give a full path",
                                        in_quotes(name)));
  }
  return is_beside ? beside : std::filesystem::path(name);
}

/// Options of simulators that leave the design as it is.
bool is_idle_option(std::string_view word) {
  return std::ranges::any_of(
      std::array{"-sv", "-W", "+libext+", "+timescale+", "-timescale=", "+v2k"},
      [&](std::string_view start) { return word.starts_with(start); });
}

class FileListReader {
 public:
  explicit FileListReader(ReadOptions& options) : options_(options) {}

  void read(const std::filesystem::path& list) {
    const std::string file = list.string();
    const std::string bytes = read_file(list);
    if (std::ranges::any_of(open_, [&](const auto& one) { return equivalent(one, list); })) {
      throw InputError({file}, "the file list includes itself");
    }
    open_.push_back(list);
    std::string storage;
    const std::vector<ListEntry> entries = list_entries(decode_text(bytes, file, storage), file);
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const auto& [word, where] = entries[k];
      if (word.starts_with("+incdir+") || word.starts_with("+define+")) {
        std::istringstream values(word.substr(8));
        for (std::string value; std::getline(values, value, '+');) {
          add(word[1] == 'i' ? 'I' : 'D', value, where);
        }
      } else if (word.size() > 2 && (word.starts_with("-I") || word.starts_with("-D"))) {
        add(word[1], word.substr(2), where);
      } else if (word.size() == 2 && word[0] == '-' && word.find_first_of("IDfFv") == 1 &&
                 k + 1 < entries.size()) {
        add(word[1], entries[++k].text, where);
      } else if (word.find_first_of("+-") != 0) {
        add(is_file_list(word) ? 'f' : 'v', word, where);
      } else if (!is_idle_option(word)) {
        throw InputError(where, fmt::format("{} is not supported; a file list may hold sources, "
                                            "+incdir+, +define+ and further lists",
                                            in_quotes(word)));
      }
    }
    open_.pop_back();
  }

 private:
  void add(char option, const std::string& value, const Location& where) {
    if (option == 'D') {
      options_.defines.push_back(value);
    } else if (option == 'f' || option == 'F') {
      read(listed_path(value, where));
    } else {
      (option == 'I' ? options_.include_folders : options_.more_files)
          .push_back(listed_path(value, where));
    }
  }

  ReadOptions& options_;
  std::vector<std::filesystem::path> open_;
};

}  // namespace

bool is_file_list(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  return std::ranges::any_of(std::array{".f", ".flist", ".fl", ".vc", ".lst", ".list"},
                             [&](const char* one) { return same_letters(extension, one); });
}

void add_file_list(const std::filesystem::path& list, ReadOptions& options) {
  FileListReader(options).read(list);
}

}  // namespace relucc::verilog
