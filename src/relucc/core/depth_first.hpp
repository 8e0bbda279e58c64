#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "relucc/core/error.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {

/// Orders the nodes of a graph so that each follows those that it reads, depth first and without
/// recursion.
class DepthFirstOrder {
 public:
  /// `stage` names the work in reports of progress.
  DepthFirstOrder(std::size_t nodes, std::string_view stage) : stage_(stage), marks_(nodes) {}

  /// Appends the roots, and what they depend on, where not in the order yet. `edges(node)` gives a
  /// container or view, and `follow(node, edge)` the node that an element of it leads to, if any.
  /// `refuse` gets the nodes of a cycle, each reading the next. If it returns, that edge is passed
  /// over.
  void add(const auto& roots, auto edges, auto follow, auto refuse) {
    std::vector<std::uint32_t> path;
    std::vector<std::pair<decltype(edges(0U)), std::size_t>> rests;
    const auto enter = [&](std::uint32_t node) {
      if (marks_[node] == Mark::on_path) {
        refuse(std::span<const std::uint32_t>(std::ranges::find(path, node), path.end()));
      } else if (marks_[node] == Mark::unseen) {
        marks_[node] = Mark::on_path;
        path.push_back(node);
        rests.emplace_back(edges(node), 0);
      }
    };
    for (const std::uint32_t root : roots) {
      for (enter(root); !path.empty();) {
        if (auto& [all, next] = rests.back(); next == all.size()) {
          report_turn(stage_, order.size(), marks_.size());
          marks_[path.back()] = Mark::done;
          order.push_back(path.back());
          path.pop_back();
          rests.pop_back();
        } else if (const std::optional<std::uint32_t> node = follow(path.back(), all[next++])) {
          enter(*node);
        }
      }
    }
  }

  /// For a graph that can have no cycle.
  void add(const auto& roots, auto edges, auto follow) {
    add(roots, edges, follow, [](auto /*cycle*/) { throw InternalError("a graph has a cycle"); });
  }

  std::vector<std::uint32_t> order;

 private:
  enum class Mark : std::uint8_t { unseen, on_path, done };

  std::string_view stage_;
  std::vector<Mark> marks_;
};

}  // namespace relucc
