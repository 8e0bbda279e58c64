#include "relucc/verify/sat/simulation.hpp"

#include <bit>

namespace relucc::verification {
namespace {

constexpr std::size_t random_blocks = 8;

std::uint64_t word_of(const std::vector<std::uint64_t>& words, Literal literal) {
  return literal.negated() ? ~words[literal.node()] : words[literal.node()];
}

}  // namespace

// NOLINTNEXTLINE(cert-msc51-cpp): a proof must take the same course every time.
Simulation::Simulation(const Graph& graph) : graph_(graph), blocks_(random_blocks + 1) {}

void Simulation::simulate(Words& words, std::size_t from) const {
  for (auto node = static_cast<std::uint32_t>(from); node < words.size(); ++node) {
    if (graph_.is_gate(node)) {
      const auto operands = graph_.operands(node);
      words[node] = apply_gate(graph_.kind(node), operands, words[operands[0].node()],
                               words[operands[1].node()]);
    }
  }
}

void Simulation::catch_up() {
  const std::size_t from = blocks_[0].size();
  for (std::size_t block = 0; from < graph_.size() && block < blocks_.size(); ++block) {
    Words& words = blocks_[block];
    words.resize(graph_.size());
    for (auto node = static_cast<std::uint32_t>(from); node < words.size(); ++node) {
      if (graph_.kind(node) != NodeKind::input) {
        continue;
      }
      // Odd blocks are mostly zeros or mostly ones, to wake the wide ANDs and ORs.
      words[node] = random_();
      for (std::size_t round = 0; block % 2 == 1 && round < 2 + block / 4 * 2 % 4; ++round) {
        words[node] = block % 4 == 1 ? words[node] & random_() : words[node] | random_();
      }
    }
    simulate(words, from);
  }
}

bool Simulation::agree(Literal a, Literal b) const {
  for (std::size_t block = blocks_.size(); block-- > 0;) {
    if (word_of(blocks_[block], a) != word_of(blocks_[block], b)) {
      return false;
    }
  }
  return true;
}

std::optional<Assignment> Simulation::separate(Literal a, Literal b) {
  catch_up();
  for (const Words& words : blocks_) {
    if (const std::uint64_t apart = word_of(words, a) ^ word_of(words, b); apart != 0) {
      Assignment assignment;
      for (const std::uint32_t input : graph_.inputs()) {
        assignment.push_back((words[input] >> std::countr_zero(apart) & 1U) != 0);
      }
      return assignment;
    }
  }
  return std::nullopt;
}

bool Simulation::is_constant(Literal literal) {
  catch_up();
  return agree(literal, never) || agree(literal, always);
}

void Simulation::index() {
  if (latest_.size() < graph_.size()) {
    latest_.assign(std::bit_ceil(2 * graph_.size()), 0);
    earlier_.clear();
  }
  for (auto node = static_cast<std::uint32_t>(earlier_.size()); node < graph_.size(); ++node) {
    const Literal literal = Literal::of(node) ^ ((blocks_[0][node] & 1U) != 0);
    std::uint64_t hash = 0;
    for (std::size_t block = 0; block + 1 < blocks_.size(); ++block) {
      hash = stir(hash + word_of(blocks_[block], literal));
    }
    std::uint32_t& latest = latest_[hash & (latest_.size() - 1)];
    earlier_.push_back(latest);
    latest = node;
  }
}

std::optional<Literal> Simulation::twin(Literal literal) {
  catch_up();
  index();
  const auto in_phase = [&](std::uint32_t node) {
    return Literal::of(node) ^ (((blocks_[0][node] ^ word_of(blocks_[0], literal)) & 1U) != 0);
  };
  if (agree(literal, in_phase(0))) {
    return in_phase(0);
  }
  constexpr std::size_t longest_search = 256;
  std::uint32_t node = earlier_[literal.node()];
  for (std::size_t seen = 0; node != 0 && seen < longest_search; node = earlier_[node], ++seen) {
    if (agree(literal, in_phase(node))) {
      return graph_.resolve(in_phase(node));
    }
  }
  return std::nullopt;
}

void Simulation::learn(const Assignment& assignment, const std::vector<bool>& is_free) {
  catch_up();
  ++lessons_;
  if (learned_ == 64) {
    learned_ = 0;
    earlier_.clear();
    latest_.assign(latest_.size(), 0);
    constexpr std::size_t most_words = std::size_t{1} << 26U;
    if (blocks_.size() * graph_.size() < most_words) {
      blocks_.emplace_back(graph_.size());
    }
  }
  // The samples not yet spoken for become its neighbours, which often part other look-alikes.
  Words& words = blocks_.back();
  const std::uint64_t unused = ~std::uint64_t{0} << learned_;
  for (std::size_t input = 0; input < assignment.size(); ++input) {
    std::uint64_t& word = words[graph_.inputs()[input]];
    word = assignment[input] ? word | unused : word & ~unused;
    // A rare event shows at an output only for some values of the other inputs.
    if (!is_free.empty() && is_free[input]) {
      word ^= random_() & unused;
    }
  }
  for (std::size_t sample = ++learned_; sample < 64 && !assignment.empty(); ++sample) {
    words[graph_.inputs()[random_() % assignment.size()]] ^= std::uint64_t{1} << sample;
  }
  simulate(words, 0);
}

std::vector<bool> evaluate_graph(const Graph& graph, const Assignment& assignment) {
  std::vector<bool> values(graph.size());
  for (std::size_t input = 0; input < assignment.size(); ++input) {
    values[graph.inputs()[input]] = assignment[input];
  }
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    if (graph.is_gate(node)) {
      const auto operands = graph.operands(node);
      const auto word = [&](std::size_t side) { return values[operands[side].node()] ? 1U : 0U; };
      values[node] = (apply_gate(graph.kind(node), operands, word(0), word(1)) & 1U) != 0;
    }
  }
  return values;
}

}  // namespace relucc::verification
