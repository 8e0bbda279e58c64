// The diagram is built from the leaves up. Each level takes out the address bit that needs the
// fewest new nodes, and halves the table. A complement is free, so edges may carry one.

#include <numeric>
#include <unordered_map>

#include "relucc/gadgets/lean/tables.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// Twice a node's number, plus 1 for its complement. Node 0 is the constant 0.
using DiagramEdge = std::uint32_t;

// A longer table has its bits taken in order, since trying each would take seconds.
constexpr std::size_t longest_reordered_table = std::size_t{1} << 20U;

struct DiagramLevel {
  std::size_t bit = 0;
  // Where each new node leads if the bit is 0, and if it is 1.
  std::vector<std::pair<DiagramEdge, DiagramEdge>> nodes = {};
  // Those that are not just the bit.
  std::size_t neurons = 0;
  std::vector<DiagramEdge> table = {};
};

// Joins the entries that lie `stride` apart. Gives up on reaching `room` neurons.
std::optional<DiagramLevel> join_entries(std::span<const DiagramEdge> table, std::size_t stride,
                                         std::size_t first_node, std::size_t room) {
  DiagramLevel level;
  level.table.reserve(table.size() / 2);
  std::unordered_map<std::uint64_t, DiagramEdge> known;
  for (std::size_t block = 0; block < table.size(); block += 2 * stride) {
    for (std::size_t entry = block; entry < block + stride; ++entry) {
      const DiagramEdge complement = table[entry] % 2;
      const DiagramEdge low = table[entry] ^ complement;
      const DiagramEdge high = table[entry + stride] ^ complement;
      if (low == high) {
        level.table.push_back(table[entry]);
        continue;
      }
      const auto [node, is_new] =
          known.try_emplace((std::uint64_t{low} << 32U) | high,
                            static_cast<DiagramEdge>(2 * (first_node + level.nodes.size())));
      if (is_new) {
        level.nodes.emplace_back(low, high);
        level.neurons += low > 1 || high > 1 ? 1 : 0;
      }
      if (level.neurons >= room) {
        return std::nullopt;
      }
      level.table.push_back(node->second ^ complement);
    }
  }
  return level;
}

// The levels from the leaves up. Only the last keeps its table, which is the roots.
std::optional<std::vector<DiagramLevel>> plan_diagram(std::vector<DiagramEdge> table,
                                                      std::size_t bits, std::size_t width,
                                                      std::size_t room) {
  std::vector<std::size_t> left(bits);
  std::iota(left.begin(), left.end(), 0);
  std::vector<DiagramLevel> levels;
  for (std::size_t nodes = 1; !left.empty(); nodes += levels.back().nodes.size()) {
    std::optional<DiagramLevel> best;
    const std::size_t choices = table.size() > longest_reordered_table ? 1 : left.size();
    for (std::size_t place = 0; place < choices && (!best || best->neurons > 0); ++place) {
      if (auto level = join_entries(table, width << place, nodes, best ? best->neurons : room)) {
        best = std::move(level);
        best->bit = left[place];
      }
    }
    if (!best) {
      return std::nullopt;
    }
    std::erase(left, best->bit);
    room -= best->neurons;
    table = std::exchange(best->table, {});
    levels.push_back(std::move(*best));
  }
  levels.back().table = std::move(table);
  return levels;
}

}  // namespace

std::optional<Word> decision_diagram(Context& context, Bits address, std::span<const double> values,
                                     std::size_t width, std::size_t neurons) {
  if (neurons == 0) {
    return std::nullopt;
  }
  const auto levels = plan_diagram({values.begin(), values.end()}, address.size(), width, neurons);
  if (!levels) {
    return std::nullopt;
  }
  Word nodes{0};
  const auto form_of = [&](DiagramEdge edge) {
    return edge % 2 == 0 ? nodes[edge / 2] : 1 - nodes[edge / 2];
  };
  for (const DiagramLevel& level : *levels) {
    for (const auto& [low, high] : level.nodes) {
      nodes.push_back(choose_bit(context, address[level.bit], form_of(low), form_of(high)));
    }
  }
  return list_of(levels->back().table, form_of);
}

}  // namespace relucc::gadgets
