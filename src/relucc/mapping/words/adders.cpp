#include "relucc/mapping/words/adders.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"

namespace relucc::mapping::words {
namespace {

Inputs with_flips(Inputs inputs, unsigned flips) {
  return {inputs[0] ^ ((flips & 1U) != 0), inputs[1] ^ ((flips & 2U) != 0), inputs[2]};
}

/// The inputs of each half adder whose sum could be this XOR.
std::vector<Inputs> half_inputs(const Graph& graph, Node parity) {
  return list_of(std::array{0U, 1U, 2U, 3U}, [&](unsigned flips) {
    return with_flips({graph.fanins(parity)[0], graph.fanins(parity)[1], zero}, flips);
  });
}

/// The inputs of each full adder whose sum could be this XOR.
std::vector<Inputs> full_inputs(const Graph& graph, Node parity) {
  std::vector<Inputs> all;
  const std::span<const Literal> fanins = graph.fanins(parity);
  for (std::size_t side = 0; side < 2; ++side) {
    const Node inner = fanins[side].signal();
    const Literal other = fanins[1 - side];
    if (graph.operation(inner) != Operation::parity ||
        std::ranges::count(graph.fanins(inner), other) > 0) {
      continue;
    }
    for (unsigned flips = 0; flips < 4; ++flips) {
      all.push_back(with_flips({graph.fanins(inner)[0], graph.fanins(inner)[1], other}, flips));
    }
  }
  return all;
}

/// Those within three gates.
std::vector<Node> nodes_behind(const Graph& graph, Node root) {
  std::vector<Node> nodes{root};
  for (std::size_t level = 0, at = 0; level < 3; ++level) {
    for (const std::size_t end = nodes.size(); at < end; ++at) {
      for (const Literal fanin : graph.fanins(nodes[at])) {
        if (std::ranges::count(nodes, fanin.signal()) == 0) {
          nodes.push_back(fanin.signal());
        }
      }
    }
  }
  nodes.erase(nodes.begin());
  return nodes;
}

}  // namespace

Adders::Adders(Logic& logic) : logic_(&logic), givers_(logic.graph.size()) {
  const std::vector<std::uint32_t> readers = count_readers(logic);
  std::vector<Node> parities;
  for (Node node = 1; node < readers.size(); ++node) {
    if (readers[node] > 0 && graph().operation(node) == Operation::parity) {
      parities.push_back(node);
    }
  }
  Lookalikes finder(logic, readers);
  pair_outputs(parities, readers, finder);
  for (Node node = 1; node < readers.size(); ++node) {
    if (readers[node] > 0 && graph().operation(node) == Operation::majority && givers_[node] == 0) {
      add_lone_carry(node, finder);
    }
  }
  count_reads();
  restore_half_adders(finder);
  count_reads();
  drop_unread_carries();
  count_reads();
  find_lone_half_carries();
  find_implied_carries(parities, finder);
  count_reads();
}

void Adders::see_new_gates() {
  givers_.resize(graph().size());
  reads_.resize(graph().size());
  taps_.resize(graph().size());
}

std::span<const Adders::Edge> Adders::parities_reading(Node node) const {
  return std::ranges::equal_range(edges_, node, {}, &Edge::from);
}

std::uint32_t Adders::firm_taps(Node node) const {
  return taps_[node] - static_cast<std::uint32_t>(std::ranges::count_if(
                           parities_reading(node), [&](Edge edge) { return !is_sum(edge.to); }));
}

// Words grow in the order of the nodes, so a sum must come after its inputs.
bool Adders::add(const Inputs& inputs, Literal sum, Literal carry) {
  const bool owns_carry = std::ranges::count(inputs, carry) == 0;
  if (sum.signal() <= std::ranges::max(inputs).signal() || sum.signal() == carry.signal() ||
      givers_[sum.signal()] != 0 || (owns_carry && givers_[carry.signal()] != 0)) {
    return false;
  }
  adders_.push_back({inputs, sum, carry});
  givers_[sum.signal()] = static_cast<std::uint32_t>(adders_.size());
  if (owns_carry) {
    givers_[carry.signal()] = givers_[sum.signal()];
  }
  return true;
}

void Adders::add_on_parity(const Inputs& inputs, Node sum, Literal carry) {
  add(inputs, Literal::of(sum, std::ranges::count_if(inputs, &Literal::negated) % 2 == 1), carry);
}

void Adders::add_lone_carry(Node carry, Lookalikes& finder) {
  Inputs inputs{};
  std::ranges::copy(graph().fanins(carry), inputs.begin());
  const std::optional<Literal> sum = finder.find(Operation::parity, inputs);
  if (!sum || !add(inputs, *sum, Literal::of(carry))) {
    add_with_new_sum(carry);
  }
}

// Synthesis may use what it knows of two inputs to write their sum without an XOR. Such a sum feeds
// an adder, and its inputs lie just behind it.
void Adders::restore_half_adders(Lookalikes& finder) {
  for (Node sum = 1; sum < finder.size(); ++sum) {
    if (givers_[sum] != 0 || reads_[sum] == taps_[sum] ||
        graph().operation(sum) != Operation::conjunction) {
      continue;
    }
    // A carry and a bit that are never 1 together are added by an OR.
    const Inputs parts{!graph().fanins(sum)[0], !graph().fanins(sum)[1], zero};
    const auto is_carry = [&](Literal part) {
      return givers_[part.signal()] != 0 && !is_sum(part.signal());
    };
    if (std::ranges::any_of(parts, is_carry) && !finder.were_together(parts[0], parts[1]) &&
        finder.confirms(Operation::parity, parts, Literal::of(sum, true))) {
      add(parts, Literal::of(sum, true), zero);
    }
    const std::vector<Node> near = nodes_behind(graph(), sum);
    for (std::size_t pair = 0; pair < near.size() * near.size() && givers_[sum] == 0; ++pair) {
      const Node a = near[pair / near.size()];
      const Node b = near[pair % near.size()];
      if (a < b && (finder.parity_hash(a) ^ finder.parity_hash(b)) == finder.parity_hash(sum)) {
        restore_half_adder(sum, a, b, finder);
      }
    }
  }
}

void Adders::restore_half_adder(Node sum, Node a, Node b, Lookalikes& finder) {
  for (unsigned flips = 0; flips < 4 && givers_[sum] == 0; ++flips) {
    const Inputs inputs = with_flips({Literal::of(a), Literal::of(b), zero}, flips);
    const std::optional<Literal> carry = finder.find(Operation::majority, inputs);
    // The halves of an XOR look like carries too, but nothing else reads them.
    if (carry && reads_[carry->signal()] > 1) {
      const std::optional<Literal> parity = finder.find(Operation::parity, inputs);
      if (parity && parity->signal() == sum) {
        add(inputs, *parity, *carry);
      }
    }
  }
}

// Where only the top of a sum is wanted, as in a comparison, the lower digits were never built.
void Adders::add_with_new_sum(Node carry) {
  Inputs inputs{};
  std::ranges::copy(graph().fanins(carry), inputs.begin());
  Graph& growing = logic_->graph;
  const Literal sum = growing.make_xor(growing.make_xor(inputs[0], inputs[1]), inputs[2]);
  givers_.resize(growing.size());
  add(inputs, sum, Literal::of(carry));
}

// A carry that reads its inputs directly is taken before one that only equals their majority.
void Adders::pair_outputs(std::span<const Node> parities, std::span<const std::uint32_t> readers,
                          Lookalikes& finder) {
  const auto match = [&](auto inputs_of, auto carry_of) {
    for (const Node sum : parities) {
      report_turn("finding adders", sum, readers.size());
      for (const Inputs& inputs :
           givers_[sum] == 0 ? inputs_of(graph(), sum) : std::vector<Inputs>()) {
        const std::optional<Literal> carry = givers_[sum] == 0 ? carry_of(inputs) : std::nullopt;
        if (carry && readers[carry->signal()] > 0) {
          add_on_parity(inputs, sum, *carry);
        }
      }
    }
  };
  const auto direct = [&](const Inputs& in) {
    return graph().find(in[2] == zero ? Operation::conjunction : Operation::majority, in[0], in[1],
                        in[2]);
  };
  const auto equal = [&](const Inputs& inputs) { return finder.find(Operation::majority, inputs); };
  match(full_inputs, direct);
  match(full_inputs, equal);
  match(half_inputs, direct);
  match(half_inputs, equal);
}

// An AND between adders, whose inputs would otherwise go nowhere.
void Adders::find_lone_half_carries() {
  std::vector<std::uint32_t> taps = taps_;
  for (auto node = static_cast<Node>(taps.size() - 1); node > 0; --node) {
    if (givers_[node] != 0 || reads_[node] == 0 || taps[node] > 0 ||
        graph().operation(node) != Operation::conjunction) {
      continue;
    }
    const Node a = graph().fanins(node)[0].signal();
    const Node b = graph().fanins(node)[1].signal();
    if (reads_[a] == 1 && reads_[b] == 1 && (givers_[a] != 0 || givers_[b] != 0)) {
      add_with_new_sum(node);
      taps[a] = taps[b] = 0;
    }
  }
}

// At the edge of a product, a carry often implies the bit that it is added to. No definition rests
// on that, so simulation is evidence enough.
void Adders::find_implied_carries(std::span<const Node> parities, const Lookalikes& finder) {
  for (const Node sum : std::views::reverse(parities)) {
    const std::span<const Literal> fanins = graph().fanins(sum);
    if (givers_[sum] != 0 || reads_[sum] == taps_[sum] ||
        (givers_[fanins[0].signal()] == 0 && givers_[fanins[1].signal()] == 0)) {
      continue;
    }
    for (const auto& [a, b, none] : half_inputs(graph(), sum)) {
      if (givers_[sum] != 0 || finder.were_together(a, b) || !finder.were_together(a, a) ||
          !finder.were_together(b, b)) {
        continue;
      }
      if (reads_[a.signal()] > 1) {
        add_on_parity({a, !b, zero}, sum, a);
      } else if (reads_[b.signal()] > 1) {
        add_on_parity({!a, b, zero}, sum, b);
      } else {
        add_on_parity({a, b, zero}, sum, zero);
      }
      --taps_[a.signal()];
      --taps_[b.signal()];
    }
  }
}

void Adders::count_reads() {
  reads_.assign(graph().size(), 0);
  taps_.assign(graph().size(), 0);
  edges_.clear();
  std::vector<bool> is_counted(adders_.size());
  std::vector<Node> waiting;
  const auto read = [&](Literal literal, bool is_tap) {
    taps_[literal.signal()] += is_tap ? 1 : 0;
    if (reads_[literal.signal()]++ == 0) {
      waiting.push_back(literal.signal());
    }
  };
  for (const Literal root : logic_->roots) {
    read(root, true);
  }
  while (!waiting.empty()) {
    const Node node = waiting.back();
    waiting.pop_back();
    const Adder* adder = giving(node);
    if (adder != nullptr && is_counted[givers_[node] - 1]) {
      continue;
    }
    if (adder != nullptr) {
      is_counted[givers_[node] - 1] = true;
    }
    const Node reader = adder != nullptr ? adder->sum.signal() : node;
    for (const Literal input : adder != nullptr ? adder->operands() : graph().fanins(node)) {
      read(input, adder == nullptr);
      if (adder != nullptr || graph().operation(reader) == Operation::parity) {
        edges_.push_back({input.signal(), reader});
      }
    }
  }
  std::ranges::sort(edges_);
}

// Such as the half adders inside full ones.
void Adders::drop_unread_carries() {
  std::erase_if(adders_, [&](const Adder& adder) {
    return adder.carry != zero && reads_[adder.carry.signal()] == 0;
  });
  std::ranges::fill(givers_, 0);
  for (std::uint32_t number = 0; const Adder& adder : adders_) {
    givers_[adder.sum.signal()] = givers_[adder.carry.signal()] = ++number;
  }
  givers_[0] = 0;
}

}  // namespace relucc::mapping::words
