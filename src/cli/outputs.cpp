#include "cli/outputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/source.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/gzip.hpp"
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
    KindOfFile{"a GGUF model", ".gguf"},
    KindOfFile{"a web page", ".html .htm"},
    KindOfFile{"a Graphviz drawing", ".dot .gv"},
    KindOfFile{"an answer key", ".json"},
    KindOfFile{"samples", ".csv .npy .json"},
    KindOfFile{"a VNN-LIB property", ".vnnlib"},
    KindOfFile{"a NIR graph", ".nir"},
    KindOfFile{"a waveform", ".vcd"},
    KindOfFile{"an archive", ".gz .zip .xz .bz2 .zst .npz"},
    KindOfFile{"a PyTorch file", ".pt .pth .ckpt"},
    KindOfFile{"a spreadsheet", ".xlsx .xls .ods"},
    KindOfFile{"a table with tabs", ".tsv"},
    KindOfFile{"a picture", ".png .svg .pdf .jpg"},
    KindOfFile{"a program's source", ".py .c .cpp .h .hpp"},
    KindOfFile{"a TSPLIB graph", ".tsp .atsp"},
};

constexpr std::array<std::string_view, 3> output_options{"--output", "--circuit", "--final-state"};
constexpr std::array<std::string_view, 12> input_options{
    "NET",       "--input",     "VALUES", "SOURCE",  "MACHINE", "SAMPLES",
    "--against", "--reference", "--at",   "--every", "--state", "--source"};
/// An argument that only `settle_files` gives.
constexpr std::string_view default_output = "default output";

/// Where the file's name starts in an option's value.
std::size_t file_start(std::string_view option, const std::string& text) {
  return option == "--at" || option == "--every" ? text.find('=') + 1 : 0;
}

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
  if (looks_like_tensors(head)) {
    return holds("\"relucc.network\"") ? about(FileKind::network).name
                                       : "another program's tensors";
  }
  if (head.starts_with('{') && (holds("\"relucc.key\"") || holds("\"relucc.answers\""))) {
    return holds("\"relucc.key\"") ? about(FileKind::key).name : "a benchmark's answers";
  }
  if (head.starts_with("\x89HDF")) {
    return holds("NIRGraph") ? about(FileKind::nir).name : "another program's HDF5 file";
  }
  constexpr std::array<std::pair<std::string_view, FileKind>, 8> starts{
      {{"\x93NUMPY", FileKind::samples},
       {"[\n  {", FileKind::samples},
       {"[\n]", FileKind::samples},
       {"\x08", FileKind::onnx},
       {"GGUF", FileKind::gguf},
       {"<!DOCTYPE html", FileKind::page},
       {"digraph ", FileKind::drawing},
       {"$version ", FileKind::waveform}}};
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
  for (const std::string_view option : input_options) {
    for (const std::string& text : arguments.texts(option)) {
      // A network may be rewritten in place, since it is read whole first.
      if (std::error_code missing;
          (option == "NET" && kind == FileKind::network) ||
          !fs::equivalent(text.substr(file_start(option, text)), path, missing)) {
        continue;
      }
      const bool is_sample = option == "--input" || option == "VALUES";
      const std::string_view message =
          is_sample ? "the outputs would overwrite their own inputs"
                    : "the result would overwrite a file that it is made from";
      throw InputError({path}, option == "NET" ? "this would overwrite the network" : message);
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

// The user has not named this file, so being of the right kind is not enough.
void refuse_to_replace_strangers(const std::string& path, FileKind kind) {
  const std::string head = InputFile(path).peek(std::size_t{1} << 22);
  constexpr std::array marks{"relucc.network", "relucc.spikes", "\x12\x06relucc",
                             "<title>relucc</title>"};
  if (kind != FileKind::aiger && std::ranges::none_of(marks, [&](const char* mark) {
        return head.find(mark) != std::string::npos;
      })) {
    throw InputError(
        {path}, "this would overwrite a file that relucc did not write; name the output with -o");
  }
}

}  // namespace

bool names_file(const Option& option) {
  const std::string name = option.spellings().back();
  return option.value_name == "FOLDER" ||
         std::ranges::count(input_options, name) + std::ranges::count(output_options, name) > 0;
}

Option output_option(const std::string& what, const std::string& suffix) {
  return {.names = "-o,--output",
          .help = fmt::format("{} (default: the input's name with {})", what, suffix),
          .value_name = "OUT",
          .default_suffix = suffix};
}

void settle_files(const Command& command, Arguments& arguments) {
  std::vector<std::string> inputs;
  for (const std::string_view option : input_options) {
    std::vector<std::string> texts = arguments.texts(option);
    for (std::string& text : texts) {
      const std::size_t start = file_start(option, text);
      text = text.substr(start) == "-" ? text.substr(0, start).append(standard_input) : text;
      inputs.push_back(text.substr(start));
    }
    arguments.set(std::string(option), std::move(texts));
  }
  if (std::ranges::count(inputs, standard_input) > 1) {
    throw InputError("standard input can be read only once, so only one file may be -");
  }
  for (const Option& option : command.options) {
    const std::string name = option.spellings().back();
    if (!arguments.has(name) && !option.default_suffix.empty()) {
      std::error_code missing;
      const bool is_stream = inputs[0] == standard_input || fs::is_fifo(inputs[0], missing);
      const std::string suffix =
          arguments.has("--to") ? '.' + arguments.text("--to") : option.default_suffix;
      const std::string path = fs::path(without_gz(inputs[0])).stem() += suffix;
      arguments.set(name, {is_stream ? "-" : path});
      arguments.set(std::string(default_output),
                    is_stream ? std::vector<std::string>() : std::vector{path});
    }
    if (arguments.text(name) == "-" && std::ranges::count(output_options, name) > 0) {
      arguments.set(name, {std::string(standard_output)});
    }
  }
}

void check_output_path(const Arguments& arguments, const std::string& path, FileKind kind) {
  const KindOfFile& wanted = about(kind);
  if (path == standard_output && isatty(STDOUT_FILENO) != 0 &&
      (kind == FileKind::network || kind == FileKind::aiger || kind == FileKind::onnx ||
       kind == FileKind::nir || kind == FileKind::gguf)) {
    throw InputError(fmt::format(
        "a terminal cannot show {}; name a file with -o, or redirect the output", wanted.name));
  }
  if (std::error_code missing; fs::is_regular_file(path, missing)) {
    refuse_to_replace_inputs(arguments, path, kind);
    if (fs::file_size(path, missing) > 0 && !is_standard_output(path)) {
      refuse_to_replace_other_kinds(path, wanted);
      if (path == arguments.text(default_output)) {
        refuse_to_replace_strangers(path, kind);
      }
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

void print_default_output(const Arguments& arguments) {
  if (arguments.has(default_output)) {
    print(fmt::format("wrote {}\n", arguments.text(default_output)));
  }
}

}  // namespace relucc::cli
