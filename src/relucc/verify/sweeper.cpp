#include "relucc/verify/sweeper.hpp"

#include <algorithm>
#include <array>
#include <queue>
#include <ranges>
#include <utility>

namespace relucc::verification {

Sweeper::Sweeper(Graph& graph, Deadline& deadline)
    : graph_(graph), deadline_(deadline), simulation_(graph) {}

Answer Sweeper::compare(Literal a, Literal b, const Effort& effort) {
  a = graph_.resolve(a);
  b = graph_.resolve(b);
  if (a == b) {
    return Answer::same;
  }
  deadline_.tick();
  const std::array asked{a, b};
  if (b.is_constant() && graph_.kind(a.node()) == NodeKind::parity) {
    const auto [x, y] = graph_.operands(a.node());
    b = y ^ (a.negated() != b.negated());
    a = x;
  }
  if (auto assignment = simulation_.separate(a, b)) {
    counterexample_ = std::move(*assignment);
    return Answer::different;
  }
  const Window window = unshared(a, b);
  const Answer answer =
      same_tables(window, a, b) || same_parities(a, b) ? Answer::same : solve(window, a, b, effort);
  if (answer == Answer::same) {
    graph_.merge(a, b);
    graph_.merge(asked[0], asked[1]);
  }
  return answer;
}

// The gates that one side reads and the other does not, down to the nodes that they share.
Sweeper::Window Sweeper::unshared(Literal a, Literal b) {
  constexpr std::uint8_t shared = 3;
  const std::size_t most_gates = a.is_constant() || b.is_constant() ? 0 : 1000;
  sides_.resize(graph_.size());
  std::priority_queue<std::uint32_t> waiting;
  const auto reach_from = [&](Literal literal, std::uint8_t side) {
    if (sides_[literal.node()] == 0) {
      waiting.push(literal.node());
    }
    sides_[literal.node()] |= side;
  };
  reach_from(a, 1);
  reach_from(b, 2);
  Window window;
  while (!waiting.empty()) {
    const std::uint32_t node = waiting.top();
    waiting.pop();
    const std::uint8_t side = std::exchange(sides_[node], 0);
    if (graph_.is_gate(node) && side != shared && window.gates.size() < most_gates) {
      window.gates.push_back(node);
      for (const Literal operand : graph_.operands(node)) {
        reach_from(operand, side);
      }
    } else if (node != 0) {
      window.leaves.push_back(node);
    }
  }
  return window;
}

bool Sweeper::same_tables(const Window& window, Literal a, Literal b) {
  constexpr std::array<std::uint64_t, 6> patterns{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                  0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                  0xffff0000ffff0000, 0xffffffff00000000};
  const std::size_t leaves = window.leaves.size();
  if (leaves > 14) {
    return false;
  }
  words_.resize(graph_.size());
  const std::uint64_t blocks = std::uint64_t{1} << (std::max<std::size_t>(leaves, 6) - 6);
  for (std::uint64_t block = 0; block < blocks; ++block) {
    for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
      words_[window.leaves[leaf]] = leaf < 6 ? patterns[leaf] : -(block >> (leaf - 6) & 1U);
    }
    for (const std::uint32_t gate : std::views::reverse(window.gates)) {
      const auto operands = graph_.operands(gate);
      words_[gate] = apply_gate(graph_.kind(gate), operands, words_[operands[0].node()],
                                words_[operands[1].node()]);
    }
    if (apply_gate(NodeKind::parity, {a, b}, words_[a.node()], words_[b.node()]) != 0) {
      return false;
    }
  }
  return true;
}

// Multiplies out the XORs of a xor b, latest first. Two orders of a long parity defeat a solver.
bool Sweeper::same_parities(Literal a, Literal b) const {
  std::priority_queue<std::uint32_t> terms;
  bool constant = false;
  const auto add = [&](Literal literal) {
    constant = constant != literal.negated();
    if (!literal.is_constant()) {
      terms.push(literal.node());
    }
  };
  add(a);
  add(b);
  while (!terms.empty()) {
    const std::uint32_t node = terms.top();
    terms.pop();
    if (!terms.empty() && terms.top() == node) {
      terms.pop();
    } else if (graph_.kind(node) == NodeKind::parity) {
      std::ranges::for_each(graph_.operands(node), add);
    } else {
      return false;
    }
  }
  return !constant;
}

Answer Sweeper::solve(const Window& window, Literal a, Literal b, const Effort& effort) {
  if (effort.gates == 0) {
    return Answer::unknown;
  }
  WindowSolver solver(graph_, deadline_, a, b);
  for (const std::uint32_t gate : window.gates) {
    solver.include(gate);
  }
  solver.grow(effort.conflicts < 0 ? effort.gates : 24);
  for (;; solver.grow(3 * solver.size())) {
    ++solver_calls_;
    const Answer answer = solver.solve(effort.conflicts);
    if (answer != Answer::different) {
      return answer;
    }
    if (solver.is_whole()) {
      counterexample_ = solver.model();
      simulation_.learn(counterexample_);
      return answer;
    }
    if (solver.size() >= effort.gates) {
      return Answer::unknown;
    }
  }
}

Literal Sweeper::settle(Literal literal, const Effort& effort) {
  literal = graph_.resolve(literal);
  // Each counterexample rules out the twin just tried.
  for (int attempt = 0; attempt < 8 && graph_.is_gate(literal.node()); ++attempt) {
    const std::optional<Literal> twin = simulation_.twin(literal);
    if (!twin || compare(literal, *twin, effort) != Answer::different) {
      break;
    }
  }
  return graph_.resolve(literal);
}

std::optional<Assignment> Sweeper::satisfy_any(std::vector<Literal> literals) {
  const auto is_refuted = [&](Literal literal) { return graph_.resolve(literal) == never; };
  // Asking directly and sweeping take turns, with more effort each time, since either may be far
  // the quicker.
  for (const Effort& effort : {effort::glance, effort::light, effort::firm, effort::full}) {
    std::size_t given_up = 0;
    for (std::size_t at = 0; at < literals.size() && (given_up < 4 || effort.gates == 0); ++at) {
      deadline_.set_progress("comparing outputs", at, literals.size());
      const Answer answer = compare(literals[at], never, effort);
      if (answer == Answer::different) {
        return counterexample_;
      }
      given_up += answer == Answer::unknown ? 1 : 0;
    }
    std::erase_if(literals, is_refuted);
    if (literals.empty()) {
      return std::nullopt;
    }
    const std::vector<std::uint32_t> gates = graph_.cone(literals);
    for (std::size_t at = 0; at < gates.size(); ++at) {
      deadline_.set_progress("sweeping", at, gates.size());
      settle(Literal::of(gates[at]), effort);
    }
  }
  throw OutOfReach("the solver gave no answer");
}

}  // namespace relucc::verification
