#include "relucc/readers/verilog/front/outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "relucc/core/text.hpp"
#include "relucc/io/lines.hpp"

namespace relucc::verilog {
namespace {

/// Takes notes as slang's tree goes by, without keeping it.
class SlangTreeReader {
 public:
  Outline read(std::string_view text) && {
    using Event = nlohmann::json::parse_event_t;
    const auto note = [&](int /*depth*/, Event event, const nlohmann::json& value) {
      if (event == Event::object_start) {
        nodes_.emplace_back();
      } else if (event == Event::key) {
        nodes_.back().key = value.get<std::string>();
      } else if (event == Event::value) {
        nodes_.back().fields[nodes_.back().key] =
            value.is_string() ? value.get<std::string>() : value.dump();
      } else if (event == Event::object_end) {
        leave();
      }
      return event != Event::value && event != Event::object_end;
    };
    const nlohmann::json emptied = nlohmann::json::parse(text, note, false);
    if (!nodes_.empty()) {
      return {};
    }
    for (const auto& [module, ports] : port_types_) {
      for (const auto& [name, type] : ports) {
        outline_.modules[module].ports.push_back({name, is_signed(type)});
      }
    }
    outline_.has_signed_addresses = std::ranges::any_of(selections_, [&](const auto& selection) {
      return has_signed_address(resolved(selection.first), resolved(selection.second));
    });
    return std::move(outline_);
  }

 private:
  struct Node {
    /// Its plain values, and the type of each child.
    std::map<std::string, std::string> fields;
    std::string key;
    std::vector<std::pair<std::string, std::string>> ports;
  };

  /// A type that has a name is written as its address and the name.
  [[nodiscard]] std::string resolved(std::string type) const {
    for (std::size_t hops = 0; hops < aliases_.size(); ++hops) {
      const auto found = aliases_.find(type.substr(0, type.find(' ')));
      if (found == aliases_.end()) {
        break;
      }
      type = found->second;
    }
    return type;
  }

  [[nodiscard]] bool is_signed(const std::string& named) const {
    const std::string type = resolved(named);
    const std::string head = type.substr(0, type.find_first_of("[{"));
    return type.find("$[") == std::string::npos &&
           (head.ends_with(" signed") || head == "byte" || head == "shortint" || head == "int" ||
            head == "integer" || head == "longint");
  }

  /// An unpacked array is written as "logic[7:0]$[0:3]".
  [[nodiscard]] bool has_signed_address(const std::string& array, const std::string& index) const {
    const std::size_t bounds = array.find("$[");
    const bool is_wide = index.starts_with("int") || index.ends_with(" signed[31:0]");
    return bounds != std::string::npos &&
           (array.find('-', bounds) != std::string::npos || (is_signed(index) && !is_wide));
  }

  void leave() {
    Node node = std::move(nodes_.back());
    nodes_.pop_back();
    if (nodes_.empty()) {
      return;
    }
    Node& parent = nodes_.back();
    const std::string& kind = node.fields["kind"];
    const std::string& name = node.fields["name"];
    parent.fields[parent.key] = kind == "InstanceBody" ? name : node.fields["type"];
    parent.fields[parent.key + " constant"] = node.fields["constant"];
    if (kind == "TypeAlias") {
      aliases_[node.fields["addr"]] = node.fields["target"];
    } else if (kind == "ElementSelect") {
      selections_.emplace(node.fields["value"], node.fields["selector"]);
      note_indexing(node, "selector");
    } else if (kind == "RangeSelect") {
      note_indexing(node, "left");
    } else if (kind == "Assignment") {
      note_assignment(node, parent);
    } else if (kind == "Delay" || kind.ends_with("Event")) {
      note_timing(kind == "Delay");
    } else if (kind == "Variable" && parent.fields["kind"] == "Subroutine") {
      outline_.locals.insert(parent.fields["name"] + "." + name);
    } else if (kind == "Port") {
      parent.ports.emplace_back(name, node.fields["type"]);
    } else if (kind == "Parameter" && parent.fields["kind"] == "InstanceBody") {
      outline_.modules[parent.fields["name"]].parameters[name] = node.fields["isLocal"] == "true";
    } else if (kind == "InstanceBody") {
      outline_.modules.try_emplace(name);
      port_types_[name] = std::move(node.ports);
    } else if (kind == "Instance") {
      // A body that was written before is given by its address and name.
      const std::string& body = node.fields["body"];
      add_use(body.substr(body.find(' ') + 1));
    }
  }

  /// The bounds of an array, or else of a vector.
  [[nodiscard]] std::string bounds_of(const std::string& named) const {
    const std::string type = resolved(named);
    const std::size_t start = type.find('[', type.rfind('$') + 1);
    return start == std::string::npos ? "" : type.substr(start);
  }

  [[nodiscard]] bool is_matrix(const std::string& type) const {
    return resolved(type).find("$[") != std::string::npos &&
           std::ranges::count(bounds_of(type), '[') > 1;
  }

  void note_indexing(Node& selection, const std::string& index) {
    const std::string& type = selection.fields["value"];
    const std::string bounds = bounds_of(type);
    const bool is_array = resolved(type).find("$[") != std::string::npos;
    const bool starts_at_zero =
        bounds.empty() || (bounds.find('-') == std::string::npos &&
                           (bounds.ends_with(":0]") || (is_array && bounds.starts_with("[0:"))));
    if (selection.fields[index + " constant"].empty() && (is_matrix(type) || !starts_at_zero)) {
      outline_.has_shifted_indices = true;
    }
  }

  void note_assignment(Node& assignment, Node& parent) {
    if (parent.fields["subroutine"].starts_with("$readmem") &&
        is_matrix(assignment.fields["type"])) {
      outline_.misread = "slang misplaces the words that $readmem loads into several dimensions";
    }
  }

  /// Told to ignore delays, slang also ignores every event but the one that starts an `always`.
  void note_timing(bool is_delay) {
    std::size_t waits = 0;
    bool is_initial = false;
    for (Node& node : nodes_) {
      is_initial = is_initial || node.fields["procedureKind"] == "Initial";
      const std::string& kind = node.fields["kind"];
      waits += kind == "Timed" || kind == "Subroutine" || kind == "Assignment" ? 1 : 0;
    }
    outline_.has_initial_delay = outline_.has_initial_delay || (is_delay && is_initial);
    if (!is_delay && (waits > 1 || (is_initial && waits > 0))) {
      outline_.misread =
          "an initial block, task or statement waits for an event, which is not synthesisable";
    }
  }

  void add_use(const std::string& module) {
    const auto user = std::find_if(nodes_.rbegin(), nodes_.rend(), [](Node& node) {
      return node.fields["kind"] == "InstanceBody";
    });
    (user == nodes_.rend() ? outline_.roots : outline_.modules[user->fields["name"]].uses)
        .insert(module);
  }

  Outline outline_;
  std::vector<Node> nodes_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> port_types_;
  std::set<std::pair<std::string, std::string>> selections_;  // the types of array and index
};

/// "3", from a node's "port=3".
std::string_view node_field(const Words& node, std::string_view start) {
  const auto field =
      std::ranges::find_if(node, [&](std::string_view word) { return word.starts_with(start); });
  return field == node.end() ? std::string_view() : field->substr(start.size());
}

/// "alu", from a node's "str='\alu'" or "str='$abstract\alu'".
std::string node_name(const Words& node) {
  const std::string_view quoted = node_field(node, "str='");
  const std::string_view unclosed = quoted.substr(0, quoted.size() - 1);
  return std::string(unclosed.substr(unclosed.find('\\') + 1));
}

std::size_t indent_of(const Lines& lines) { return lines.line().find_first_not_of(' '); }

/// The size of the last range under an AST_MULTIRANGE, at which `lines` stands.
std::uint32_t last_range_size(Lines lines) {
  const std::size_t indent = indent_of(lines);
  std::vector<std::optional<std::uint64_t>> bounds;
  while (lines.next_words() && indent_of(lines) > indent) {
    if (indent_of(lines) == indent + 2) {
      bounds.clear();
    } else {
      // A constant 0 has no such field.
      bounds.push_back(lines.words()[0] == "AST_CONSTANT"
                           ? parse_whole(node_field(lines.words(), "int=")).value_or(0)
                           : std::optional<std::uint64_t>());
    }
  }
  if (bounds.empty() || bounds.size() > 2 || !bounds.front() || !bounds.back()) {
    return 0;
  }
  const auto [least, most] = std::minmax(*bounds.front(), *bounds.back());
  return static_cast<std::uint32_t>(bounds.size() == 1 ? most : most - least + 1);
}

}  // namespace

Outline outline_slang_tree(std::string_view printed) {
  const std::size_t start = printed.find("{\n  \"name\": \"$root\"");
  const std::size_t end = printed.find("\n}", start);
  return end == std::string_view::npos
             ? Outline()
             : SlangTreeReader().read(as_utf8(printed.substr(start, end + 2 - start)));
}

// These trees show the instances in every branch of a `generate`, and need no elaboration, which a
// test bench would not survive.
Outline outline_yosys_trees(std::string_view log) {
  constexpr std::size_t member_indent = 6;
  Outline outline;
  ModuleOutline outside;
  ModuleOutline* module = &outside;
  std::size_t memory_indent = 0;
  for (Lines lines(log, ""); lines.next_words();) {
    const Words& node = lines.words();
    const std::size_t indent = indent_of(lines);
    memory_indent = indent > memory_indent ? memory_indent : 0;
    if (node[0] == "AST_MODULE" || node[0] == "AST_INTERFACE") {
      module = &outline.modules[node_name(node)];
    } else if (node[0] == "AST_CELLTYPE") {
      module->uses.insert(node_name(node));
    } else if (indent == member_indent && !node_field(node, "port=").empty()) {
      // The arguments of a task are numbered too, but lie deeper in the tree.
      module->ports.push_back({node_name(node)});
    } else if (node[0] == "AST_PARAMETER" || node[0] == "AST_LOCALPARAM") {
      const std::string_view place = node_field(node, "<");
      outline.parameter_places.emplace(place.substr(0, place.find('.', place.rfind(':'))));
      if (indent == member_indent) {
        module->parameters[node_name(node)] = node[0] == "AST_LOCALPARAM";
      }
    } else if (node[0] == "AST_MEMORY") {
      memory_indent = indent;
    } else if (node[0] == "AST_MULTIRANGE" && memory_indent != 0) {
      outline.row_sizes.insert(last_range_size(lines));
    }
  }
  return outline;
}

std::string top_module(const Outline& outline) {
  if (outline.modules.empty()) {
    throw InputError("the file holds no module");
  }
  std::set<std::string> tops;
  std::set<std::string> used;
  for (const auto& [name, module] : outline.modules) {
    if (!module.ports.empty()) {
      tops.insert(name);
      std::ranges::remove_copy(module.uses, std::inserter(used, used.end()), name);
    }
  }
  if (tops.empty()) {
    throw InputError("no module has ports, so there is nothing to compile");
  }
  std::erase_if(tops, [&](const std::string& name) { return used.contains(name); });
  if (tops.size() != 1) {
    throw InputError(tops.empty() ? "every module is used by another, so choose the top with --top"
                                  : fmt::format("the top could be any of {}; choose one with --top",
                                                fmt::join(tops, ", ")));
  }
  return *tops.begin();
}

}  // namespace relucc::verilog
