// Syntax trees show the instances in every branch of a `generate`, and need no elaboration, which
// a test bench would not survive.

#include "relucc/readers/verilog/top.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <vector>

#include "relucc/io/lines.hpp"

namespace relucc::verilog {
namespace {

struct ModuleOutline {
  std::string_view name;
  bool has_ports = false;
  std::set<std::string_view> uses;
};

/// "alu", from a node's "str='\alu'" or "str='$abstract\alu'".
std::string_view node_name(const Words& node) {
  const auto field =
      std::ranges::find_if(node, [](std::string_view word) { return word.starts_with("str='"); });
  if (field == node.end()) {
    return {};
  }
  const std::string_view unclosed = field->substr(0, field->size() - 1);
  return unclosed.substr(unclosed.find('\\') + 1);
}

// The arguments of a task are numbered too, but lie deeper in the tree.
bool is_first_port(std::string_view line, const Words& node) {
  return line.starts_with("      AST_") && std::ranges::count(node, "port=1") > 0;
}

std::vector<ModuleOutline> outline_modules(std::string_view trees) {
  std::vector<ModuleOutline> modules;
  for (Lines lines(trees, ""); lines.next_words();) {
    const Words& node = lines.words();
    if (node[0] == "AST_MODULE" || node[0] == "AST_INTERFACE") {
      modules.push_back({node_name(node)});
    } else if (!modules.empty() && node[0] == "AST_CELLTYPE") {
      modules.back().uses.insert(node_name(node));
    } else if (!modules.empty() && is_first_port(lines.line(), node)) {
      modules.back().has_ports = true;
    }
  }
  return modules;
}

}  // namespace

std::string top_module(std::string_view trees) {
  std::vector<ModuleOutline> modules = outline_modules(trees);
  if (modules.empty()) {
    throw InputError("the file holds no module");
  }
  std::erase_if(modules, [](const ModuleOutline& module) { return !module.has_ports; });
  if (modules.empty()) {
    throw InputError("no module has ports, so there is nothing to compile");
  }
  std::set<std::string_view> roots;
  for (const ModuleOutline& module : modules) {
    roots.insert(module.name);
  }
  for (ModuleOutline& module : modules) {
    module.uses.erase(module.name);
    for (const std::string_view used : module.uses) {
      roots.erase(used);
    }
  }
  if (roots.size() != 1) {
    throw InputError(roots.empty()
                         ? "every module is used by another, so choose the top with --top"
                         : fmt::format("the top could be any of {}; choose one with --top",
                                       fmt::join(roots, ", ")));
  }
  return std::string(*roots.begin());
}

}  // namespace relucc::verilog
