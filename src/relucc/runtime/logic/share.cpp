// A network repeats a wide AND or XOR in each neuron that needs it, since weights are cheap. Here
// each tree of such gates becomes a *set* of literals, and the commonest pair becomes a gate of its
// own for as long as any pair is in two sets.

#include <algorithm>
#include <queue>

#include "relucc/core/progress.hpp"
#include "relucc/logic/truth.hpp"
#include "relucc/runtime/logic/optimise.hpp"

namespace relucc::planes {
namespace {

/// How many times each literal of each set may be looked at, on average.
constexpr std::size_t sharing_effort = 256;

/// A gate as the AND or the XOR of some literals, negated or not.
struct Operands {
  std::vector<Literal> literals;
  bool negated = false;
};

std::optional<Operands> operands_of(const Gate& gate, Table operation) {
  const std::size_t count = gate.used().size();
  const bool negated = count_ones(gate.table) > 4;
  const unsigned points = negated ? 0xffU & ~gate.table : gate.table;
  const bool fits = operation == and_table ? count_ones(points) << count == 8
                                           : gate.table == (count == 3 ? parity_table : xor_table);
  if (count < 2 || !fits) {
    return std::nullopt;
  }
  Operands operands{{}, negated};
  for (std::size_t input = 0; input < count; ++input) {
    operands.literals.push_back(
        Literal::of(gate.fanins[input], (points & input_table[input]) == 0));
  }
  return operands;
}

class Sharer {
 public:
  Sharer(const Logic& logic, Table operation)
      : logic_(logic),
        operation_(operation),
        gates_(logic.graph.gates().begin(), logic.graph.gates().end()) {}

  Logic run() {
    collect_sets();
    share_pairs();
    for (auto& [root, operands] : sets_) {
      std::ranges::sort(operands.literals);
      Literal total = operands.literals[0];
      for (const Literal next : std::span(operands.literals).subspan(1)) {
        total = make_pair(total, next);
      }
      gates_[root] = {{total.signal()}, table_of(total ^ operands.negated, 0)};
    }
    return rebuild(logic_, gates_);
  }

 private:
  struct Set {
    Node root;
    Operands operands;
  };

  static Table table_of(Literal literal, std::size_t input) {
    return input_table[input] ^ (literal.negated() ? 0xff : 0);
  }

  Literal make_pair(Literal a, Literal b) {
    gates_.push_back(
        {{a.signal(), b.signal()}, compose(operation_, {table_of(a, 0), table_of(b, 1), 0})});
    return Literal::of(gates_.size() - 1);
  }

  void collect_sets() {
    std::vector<std::uint32_t> reads = count_reads(gates_, logic_.outputs);
    for (auto root = static_cast<Node>(gates_.size()); root-- > 0;) {
      std::optional<Operands> tree =
          reads[root] == 0 ? std::nullopt : operands_of(gates_[root], operation_);
      if (!tree) {
        continue;
      }
      std::vector<Literal> open = std::exchange(tree->literals, {});
      while (!open.empty()) {
        const Literal literal = open.back();
        open.pop_back();
        const auto inner = reads[literal.signal()] == 1
                               ? operands_of(gates_[literal.signal()], operation_)
                               : std::nullopt;
        if (inner && inner->negated == literal.negated()) {
          open.insert(open.end(), inner->literals.begin(), inner->literals.end());
          reads[literal.signal()] = 0;
        } else {
          tree->literals.push_back(literal);
        }
      }
      drop_repeats(*tree);
      if (!tree->literals.empty()) {
        sets_.push_back({root, std::move(*tree)});
      }
    }
  }

  void drop_repeats(Operands& operands) const {
    std::vector<Literal> kept;
    std::ranges::sort(operands.literals);
    for (const Literal literal : operands.literals) {
      if (kept.empty() || kept.back() != literal) {
        kept.push_back(literal);
      } else if (operation_ != and_table) {
        kept.pop_back();
      }
    }
    operands.literals = std::move(kept);
  }

  void share_pairs() {
    holders_.resize(2 * gates_.size());
    for (std::uint32_t set = 0; set < sets_.size(); ++set) {
      for (const Literal literal : sets_[set].operands.literals) {
        holders_[literal.code()].push_back(set);
        budget_ += sharing_effort;
      }
    }
    // Each literal, with no fewer sets than it shares with its best partner.
    std::priority_queue<std::pair<std::size_t, Literal>> queue;
    for (std::size_t code = 0; code < holders_.size(); ++code) {
      if (holders_[code].size() > 1) {
        queue.emplace(holders_[code].size(), Literal::of(code / 2, code % 2 != 0));
      }
    }
    for (std::size_t turn = 0; !queue.empty() && budget_ > 0; ++turn) {
      report_turn("optimising", turn, 0);
      const Literal literal = queue.top().second;
      queue.pop();
      const auto [count, partner] = best_partner(literal);
      if (count < 2) {
        continue;
      }
      if (queue.empty() || count >= queue.top().first) {
        queue.emplace(count, join(literal, partner));
      }
      queue.emplace(count, literal);
    }
  }

  std::pair<std::size_t, Literal> best_partner(Literal literal) {
    counts_.resize(holders_.size());
    std::pair<std::size_t, Literal> best;
    for (const std::uint32_t set : holders_[literal.code()]) {
      for (const Literal other : sets_[set].operands.literals) {
        best = other == literal ? best : std::max(best, {++counts_[other.code()], other});
      }
    }
    for (const std::uint32_t set : holders_[literal.code()]) {
      budget_ -= std::min(budget_, sets_[set].operands.literals.size());
      for (const Literal other : sets_[set].operands.literals) {
        counts_[other.code()] = 0;
      }
    }
    return best;
  }

  /// Puts a new gate in place of the two, wherever they are together.
  Literal join(Literal a, Literal b) {
    const Literal both = make_pair(a, b);
    holders_.resize(2 * gates_.size());
    std::vector<std::uint32_t>& common = holders_[both.code()];
    std::ranges::set_intersection(holders_[a.code()], holders_[b.code()],
                                  std::back_inserter(common));
    for (const Literal each : {a, b}) {
      budget_ -= std::min(budget_, holders_[each.code()].size());
      std::erase_if(holders_[each.code()],
                    [&](std::uint32_t set) { return std::ranges::binary_search(common, set); });
    }
    for (const std::uint32_t set : common) {
      std::vector<Literal>& literals = sets_[set].operands.literals;
      std::erase(literals, a);
      std::ranges::replace(literals, b, both);
    }
    return both;
  }

  const Logic& logic_;
  Table operation_;
  std::vector<Gate> gates_;
  std::vector<Set> sets_;
  std::vector<std::vector<std::uint32_t>> holders_;  // by literal: the sets that have it, ascending
  std::vector<std::size_t> counts_;                  // by literal
  std::size_t budget_ = 0;
};

}  // namespace

Logic share_pairs(const Logic& logic) {
  return Sharer(Sharer(logic, and_table).run(), xor_table).run();
}

}  // namespace relucc::planes
