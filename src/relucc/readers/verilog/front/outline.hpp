#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// What a front end's syntax trees say, and its netlist does not.

namespace relucc::verilog {

struct DeclaredPort {
  std::string name;
  bool is_signed = false;
};

struct ModuleOutline {
  /// In the order of the module's header.
  std::vector<DeclaredPort> ports;
  /// Whether each is local.
  std::map<std::string, bool> parameters;
  std::set<std::string> uses;
};

struct Outline {
  std::map<std::string, ModuleOutline> modules;

  /// From slang: the modules that it elaborated as tops.
  std::set<std::string> roots;
  /// From slang: whether some array has a negative bound or a narrow signed index.
  bool has_signed_addresses = false;
  /// From slang: whether a variable indexes an array of several dimensions, or a range that does
  /// not start at 0. Icarus and the classic front end may then wrap an index that is out of range.
  bool has_shifted_indices = false;
  /// From slang: a construct that it would misread without a word. Empty if there is none.
  std::string misread;
  bool has_initial_delay = false;
  /// From slang: the variables of functions and tasks, as "function.variable".
  std::set<std::string, std::less<>> locals;

  /// From Yosys: the places of parameter declarations, as "file:3".
  std::set<std::string, std::less<>> parameter_places;
  /// From Yosys: the size of the last dimension of each array that has several, or 0 where it is
  /// not given by two plain numbers.
  std::set<std::uint32_t> row_sizes;
};

/// From what `read_slang --dump-ast` prints. Empty if that holds no tree.
[[nodiscard]] Outline outline_slang_tree(std::string_view printed);
/// From what `read_verilog -dump_ast1` logs.
[[nodiscard]] Outline outline_yosys_trees(std::string_view log);

/// The one module that has ports, unlike a test bench, and is used by no other that has. Throws
/// InputError unless there is just one.
[[nodiscard]] std::string top_module(const Outline& outline);

}  // namespace relucc::verilog
