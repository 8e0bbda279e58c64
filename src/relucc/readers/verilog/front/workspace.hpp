#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/io/process.hpp"
#include "relucc/readers/formats.hpp"
#include "relucc/readers/verilog/front/settings.hpp"

namespace relucc::verilog {

/// A temporary folder in which other programs read a design. The sources are copied and the user's
/// folders linked under names of our own, so that no name of the user's reaches a command.
class Workspace {
 public:
  struct File {
    std::string name;  // as the user gave it
    std::string text;
    /// Where its copy goes. The files that the text names are linked beside it.
    std::string copy;
    /// A name for it within a link to its own folder.
    std::string at_home;

    [[nodiscard]] bool is_system_verilog() const;
  };

  explicit Workspace(const SourceText& source);

  /// Of a name within the workspace. Every other name here is relative to it.
  [[nodiscard]] std::filesystem::path path(std::string_view name = "") const {
    return folder_.path() / name;
  }
  /// The first holds the `define directives, and the user's follow.
  [[nodiscard]] const std::vector<File>& files() const { return files_; }
  /// The folders of -I, then the current one, then those of the sources.
  [[nodiscard]] std::vector<std::string> include_folders() const;
  /// Empty if the user named none.
  [[nodiscard]] const std::string& top() const { return top_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

  /// Links beside each copy the files that the strings in a text name.
  void link_named_files(std::string_view text) const;

  /// A message with the user's names for the workspace's, and a file's name in front.
  [[nodiscard]] std::string in_users_terms(std::string_view message) const;

 private:
  std::size_t link_folder(const std::filesystem::path& folder);
  void add_file(std::string name, std::string_view text);
  [[nodiscard]] std::string users_path(std::string_view word) const;

  TemporaryFolder folder_;
  std::vector<std::filesystem::path> linked_;
  std::set<std::size_t> homes_;  // the linked folders that hold a source
  std::vector<File> files_;
  std::string top_;
  std::vector<Parameter> parameters_;
};

}  // namespace relucc::verilog
