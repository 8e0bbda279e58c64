#include "relucc/readers/verilog/front/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "relucc/io/files.hpp"
#include "relucc/io/gzip.hpp"
#include "relucc/io/lines.hpp"

namespace relucc::verilog {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view source_stem = "relucc-source-";
constexpr std::string_view folder_stem = "relucc-folder-";
/// Copies lie this deep, so that a name that starts with "../" stays within the workspace.
constexpr std::ptrdiff_t nest_depth = 8;

std::string nest_of(std::size_t home) {
  std::string nest = fmt::format("nest{}", home);
  for (std::ptrdiff_t level = 0; level < nest_depth; ++level) {
    nest += "/relucc-nest";
  }
  return nest;
}

// The link is relative because YoWASP follows no other kind.
void link_to(const fs::path& target, const fs::path& link) {
  std::error_code ignored;
  fs::create_symlink(fs::relative(fs::absolute(target, ignored), link.parent_path(), ignored), link,
                     ignored);
}

/// Adds "../data" for a string "../data/rom.hex": the way to it, up to its first name.
void add_first_names(std::string_view text, std::set<fs::path>& names) {
  for (std::size_t open = text.find('"'); open != std::string_view::npos;) {
    const std::size_t close = std::min(text.find_first_of("\"\n", open + 1), text.size());
    const fs::path path = fs::path(text.substr(open + 1, close - open - 1)).lexically_normal();
    const auto name = std::ranges::find_if(path, [](const fs::path& part) { return part != ".."; });
    if (path.is_relative() && name != path.end() && *name != "." && !name->empty() &&
        std::distance(path.begin(), name) <= nest_depth) {
      fs::path way;
      std::for_each(path.begin(), std::next(name), [&](const fs::path& part) { way /= part; });
      names.insert(way);
    }
    open = text.find('"', close + 1);
  }
}

}  // namespace

bool Workspace::File::is_system_verilog() const {
  return same_letters(fs::path(without_gz(name)).extension().string().substr(0, 3), ".sv");
}

Workspace::Workspace(const SourceText& source)
    : top_(module_name(source.options.top)),
      parameters_(parse_parameters(source.options.parameters)) {
  for (const fs::path& folder : source.options.include_folders) {
    if (std::error_code ignored; !fs::is_directory(folder.empty() ? "." : folder, ignored)) {
      throw InputError(fmt::format("-I: there is no folder {}", in_quotes(folder.string())));
    }
    link_folder(folder);
  }
  add_file("-D", define_directives(source.options.defines));
  add_file(std::string(source.file), source.text);
  for (const fs::path& file : source.options.more_files) {
    std::string storage;
    add_file(file.string(), decode_text(read_file(file), file.string(), storage));
  }
  std::string texts;
  for (const File& file : files_) {
    texts += file.text;
  }
  for (const Parameter& parameter : parameters_) {
    texts += parameter.value;
  }
  link_named_files(texts);
}

std::size_t Workspace::link_folder(const fs::path& folder) {
  const auto number =
      static_cast<std::size_t>(std::ranges::find(linked_, folder) - linked_.begin());
  if (number == linked_.size()) {
    link_to(folder.empty() ? "." : folder, path(fmt::format("{}{}", folder_stem, number)));
    linked_.push_back(folder);
  }
  return number;
}

void Workspace::add_file(std::string name, std::string_view text) {
  const std::size_t home = link_folder(fs::path(name).parent_path());
  if (homes_.insert(home).second) {
    fs::create_directories(path(nest_of(home)));
  }
  std::string plain;
  for (Lines lines(text, name); lines.next();) {
    plain.append(lines.line()).push_back('\n');
  }
  const std::string leaf = fmt::format("{}{}.v", source_stem, files_.size());
  files_.push_back({std::move(name), std::move(plain), fmt::format("{}/{}", nest_of(home), leaf),
                    fmt::format("{}{}/{}", folder_stem, home, leaf)});
}

// `include and $readmemh look beside the file that holds them, which is now a copy. A name means
// what is in the current folder, or else beside that source, or else beside another.
void Workspace::link_named_files(std::string_view text) const {
  const auto current =
      static_cast<std::size_t>(std::ranges::find(linked_, fs::path()) - linked_.begin());
  std::set<fs::path> names;
  add_first_names(text, names);
  for (const fs::path& name : names) {
    const auto holds = [&](std::size_t home) {
      std::error_code ignored;
      return fs::exists(linked_[home] / name, ignored);
    };
    const auto other = std::ranges::find_if(homes_, holds);
    for (const std::size_t home : other == homes_.end() ? std::set<std::size_t>() : homes_) {
      const std::size_t chosen = holds(current) ? current : holds(home) ? home : *other;
      link_to(linked_[chosen] / name, (path(nest_of(home)) / name).lexically_normal());
    }
  }
}

std::vector<std::string> Workspace::include_folders() const {
  std::vector<std::string> links;
  links.reserve(linked_.size());
  for (std::size_t k = 0; k < linked_.size(); ++k) {
    links.push_back(fmt::format("{}{}", folder_stem, k));
  }
  return links;
}

/// A word of a message that starts with a path may go on, as "name:3:".
std::string Workspace::users_path(std::string_view word) const {
  const auto number_after = [&](std::string_view stem, std::string_view end) {
    const std::size_t start = word.find(stem);
    const std::size_t stop = word.find(end, start);
    const std::optional<std::uint64_t> number =
        stop == std::string_view::npos
            ? std::nullopt
            : parse_whole(word.substr(start + stem.size(), stop - start - stem.size()));
    word.remove_prefix(number ? stop + end.size() : 0);
    return number.value_or(SIZE_MAX);
  };
  if (const std::size_t file = number_after(source_stem, ".v"); file < files_.size()) {
    // Yosys gives line 0 where it knows none.
    return files_[file].name + std::string(word == ":0:" ? ":" : word);
  }
  if (const std::size_t folder = number_after(folder_stem, "/"); folder < linked_.size()) {
    return (linked_[folder] / word).string();
  }
  constexpr std::string_view nest = "relucc-nest/";
  if (const std::size_t last = word.rfind(nest); last != std::string_view::npos) {
    return std::string(word.substr(last + nest.size()));
  }
  return std::string(word.starts_with("host/") ? word.substr(4) : word);
}

std::string Workspace::in_users_terms(std::string_view message) const {
  std::string result;
  for (std::size_t at = 0; at < message.size();) {
    const std::size_t end = std::min(message.find_first_of(" (`'\"", at), message.size());
    result.append(users_path(message.substr(at, end - at))).append(message.substr(end, 1));
    at = end + 1;
  }
  const std::string_view first = message.substr(0, message.find(' '));
  const bool has_place = first.ends_with(':') && std::ranges::count(first, ':') > 1;
  return has_place ? result : fmt::format("{}: {}", files_[1].name, result);
}

}  // namespace relucc::verilog
