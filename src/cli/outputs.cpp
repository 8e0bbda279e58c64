#include "cli/outputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/source.hpp"
#include "relucc/io/input_file.hpp"
#include "relucc/io/lines.hpp"
#include "relucc/io/table_numbers.hpp"
#include "relucc/readers/formats.hpp"

namespace relucc::cli {
namespace {

namespace fs = std::filesystem;

struct KindOfFile {
  std::string_view name;
  std::string_view extensions;
};

/// Those of FileKind come first, in its order. The rest are easily taken for what relucc writes.
constexpr std::array kinds_of_file{
    KindOfFile{"a network", ".safetensors"},
    KindOfFile{"circuit text", ".circ"},
    KindOfFile{"AIGER", ".aig .aag"},
    KindOfFile{"an ONNX model", ".onnx"},
    KindOfFile{"a web page", ".html .htm"},
    KindOfFile{"a Graphviz drawing", ".dot .gv"},
    KindOfFile{"an answer key", ".json"},
    KindOfFile{"samples", ".csv .npy .json"},
    KindOfFile{"a VNN-LIB property", ".vnnlib"},
    KindOfFile{"an archive", ".gz .zip .xz .bz2 .zst .npz"},
    KindOfFile{"a PyTorch file", ".pt .pth .ckpt"},
    KindOfFile{"a spreadsheet", ".xlsx .xls .ods"},
    KindOfFile{"a table with tabs", ".tsv"},
    KindOfFile{"a picture", ".png .svg .pdf .jpg"},
    KindOfFile{"a program's source", ".py .c .cpp .h .hpp"},
    KindOfFile{"a TSPLIB graph", ".tsp .atsp"},
};

constexpr std::array<std::string_view, 2> output_options{"--output", "--circuit"};

const KindOfFile& about(FileKind kind) { return kinds_of_file.at(static_cast<std::size_t>(kind)); }

bool is_named_as(const KindOfFile& kind, const fs::path& path) {
  return std::ranges::count(first_words(kind.extensions), fold_case(path.extension().string())) > 0;
}

/// Empty where the name says nothing, as .txt does.
std::string_view kind_by_name(const fs::path& path) {
  for (const KindOfFile& kind : kinds_of_file) {
    if (is_named_as(kind, path)) {
      return kind.name;
    }
  }
  return same_letters(path.extension().string(), ".txt") ? "" : format_by_name(path.native());
}

// The header of a table may hold anything, and the rows only numbers.
bool ends_in_row_of_numbers(std::string_view head) {
  head = head.substr(0, head.rfind('\n'));
  const std::size_t start = head.rfind('\n');
  return start != std::string_view::npos &&
         head.find_first_not_of("0123456789-., \"[]\r", start + 1) == std::string_view::npos;
}

/// Empty where the content says nothing.
std::string_view kind_by_content(const fs::path& path) {
  const std::string head = InputFile(path).peek(std::size_t{1} << 22);
  const auto holds = [&](std::string_view text) { return head.find(text) != std::string::npos; };
  if (head.size() > 8 && head[7] == '\0' && head[8] == '{') {
    return holds("\"relucc.network\"") ? about(FileKind::network).name
                                       : "another program's tensors";
  }
  if (head.starts_with('{') && (holds("\"relucc.key\"") || holds("\"relucc.answers\""))) {
    return holds("\"relucc.key\"") ? about(FileKind::key).name : "a benchmark's answers";
  }
  constexpr std::array<std::pair<std::string_view, FileKind>, 6> starts{
      {{"\x93NUMPY", FileKind::samples},
       {"[\n  {", FileKind::samples},
       {"[\n]", FileKind::samples},
       {"\x08", FileKind::onnx},
       {"<!DOCTYPE html", FileKind::page},
       {"digraph ", FileKind::drawing}}};
  for (const auto& [start, kind] : starts) {
    if (head.starts_with(start)) {
      return about(kind).name;
    }
  }
  // A column of bits can pass for a truth table, so there the name decides.
  const std::string_view format = format_by_content(head);
  const bool is_table = (format.empty() || is_named_as(about(FileKind::samples), path)) &&
                        ends_in_row_of_numbers(head);
  return is_table ? about(FileKind::samples).name : format;
}

/// Not so for a terminal or /dev/null, where nothing reads the bytes as a file.
bool is_standard_output(const std::string& path) {
  struct stat named{};
  struct stat standard{};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
         named.st_dev == standard.st_dev && named.st_ino == standard.st_ino &&
         !S_ISCHR(named.st_mode);
}

bool is_one_place(const std::string& first, const std::string& second) {
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? fs::path(path) : whole;
  };
  return !fs::is_character_file(first, error) &&
         (resolved(first) == resolved(second) || fs::equivalent(first, second, error) ||
          (is_standard_output(first) && is_standard_output(second)));
}

void refuse_to_replace_inputs(const Arguments& arguments, const std::string& path, FileKind kind) {
  const auto refuse = [&](const std::string& input, std::string_view message) {
    if (std::error_code missing; fs::equivalent(input, path, missing)) {
      throw InputError({path}, message);
    }
  };
  // A network may be rewritten in place, since it is read whole first.
  if (kind != FileKind::network) {
    refuse(arguments.text("NET"), "this would overwrite the network");
  }
  for (const std::string_view option : {"--input", "VALUES"}) {
    for (const std::string& input : arguments.texts(option)) {
      refuse(input, "the outputs would overwrite their own inputs");
    }
  }
  for (const std::string_view option :
       {"SOURCE", "MACHINE", "SAMPLES", "--against", "--reference", "--at", "--every"}) {
    for (const std::string& text : arguments.texts(option)) {
      const bool follows_target = option == "--at" || option == "--every";
      refuse(follows_target ? text.substr(text.find('=') + 1) : text,
             "the result would overwrite a file that it is made from");
    }
  }
}

void refuse_to_replace_other_kinds(const std::string& path, const KindOfFile& wanted) {
  const std::string_view found = access(path.c_str(), R_OK) == 0 ? kind_by_content(path) : "";
  if (found == wanted.name || (found.empty() && is_named_as(wanted, path))) {
    return;
  }
  throw InputError({path},
                   fmt::format("this would overwrite {} with {}; choose another name, or "
                               "remove the file first",
                               found.empty() ? "a file of another kind" : found, wanted.name));
}

}  // namespace

void check_output_path(const Arguments& arguments, const std::string& path, FileKind kind) {
  const KindOfFile& wanted = about(kind);
  if (std::error_code missing; fs::is_regular_file(path, missing)) {
    refuse_to_replace_inputs(arguments, path, kind);
    if (fs::file_size(path, missing) > 0 && !is_standard_output(path)) {
      refuse_to_replace_other_kinds(path, wanted);
    }
  }
  if (const std::string_view named = kind_by_name(path);
      !named.empty() && !is_named_as(wanted, path)) {
    note(fmt::format("warning: the extension of {} suggests {}, but the file will hold {} ({})",
                     path, named, wanted.name, wanted.extensions));
  }
}

std::string checked_output(const Arguments& arguments, FileKind kind, std::string_view option) {
  std::string path = arguments.text(option);
  if (!arguments.has(option)) {
    return path;
  }
  for (const std::string_view other : output_options) {
    if (other != option && arguments.has(other) && is_one_place(path, arguments.text(other))) {
      throw InputError({path}, fmt::format("{} and {} name the same file, so one would overwrite "
                                           "the other",
                                           option, other));
    }
  }
  check_output_path(arguments, path, kind);
  return path;
}

void print_summary(const Arguments& arguments, const std::string& lines) {
  if (std::ranges::any_of(output_options, [&](std::string_view option) {
        return is_standard_output(arguments.text(option));
      })) {
    note(lines);
  } else {
    print(lines + '\n');
  }
}

}  // namespace relucc::cli
