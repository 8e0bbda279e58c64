#include "relucc/verify/sat/exhaust.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

namespace relucc::verification {
namespace {

/// A block has a sample for each value of so many inputs.
constexpr std::size_t inputs_in_block = 11;
using Block = std::array<std::uint64_t, 1U << (inputs_in_block - 6)>;

Block block_of_input(std::size_t input) {
  Block block{};
  for (std::size_t sample = 0; sample < 64 * block.size(); ++sample) {
    block[sample / 64] |= std::uint64_t{sample >> input & 1U} << (sample % 64);
  }
  return block;
}

std::uint64_t mask_of(Literal literal) { return literal.negated() ? ~std::uint64_t{0} : 0; }

// The result is a value of its own, so that the compiler is free to use vectors.
template <typename Combine>
Block combined(const std::vector<Block>& blocks, Literal a, Literal b, const Combine& combine) {
  Block result;  // NOLINT(*-member-init): filled at once
  for (std::size_t word = 0; word < result.size(); ++word) {
    result[word] =
        combine(blocks[a.node()][word] ^ mask_of(a), blocks[b.node()][word] ^ mask_of(b));
  }
  return result;
}

}  // namespace

Exhaustion::Exhaustion(const Graph& graph, std::span<const Literal> roots) : graph_(graph) {
  const std::vector<std::uint32_t> gates = graph.cone(roots);
  std::vector<std::uint32_t> readers(graph.size());
  for (const std::uint32_t gate : gates) {
    for (const Literal operand : graph.operands(gate)) {
      ++readers[operand.node()];
    }
  }
  for (const Literal root : roots) {
    ++readers[graph.resolve(root).node()];
  }
  Bits places(graph.size());
  for (std::size_t input = 0; input < graph.inputs().size(); ++input) {
    if (readers[graph.inputs()[input]] > 0) {
      inputs_.push_back(input);
      places[graph.inputs()[input]] = Literal::of(slots_++);
    }
  }

  // A slot is used again once its last reader has run, which keeps the blocks in cache.
  std::vector<std::uint32_t> vacant;
  const auto read = [&](Literal operand) {
    if (--readers[operand.node()] == 0 && graph.is_gate(operand.node())) {
      vacant.push_back(places[operand.node()].node());
    }
    return places[operand.node()] ^ operand.negated();
  };
  for (const std::uint32_t gate : gates) {
    const Literal a = read(graph.operands(gate)[0]);
    const Literal b = read(graph.operands(gate)[1]);
    if (vacant.empty()) {
      vacant.push_back(slots_++);
    }
    code_.push_back({graph.kind(gate), a, b, vacant.back()});
    places[gate] = Literal::of(vacant.back());
    vacant.pop_back();
  }
  for (const Literal root : roots) {
    roots_.push_back(read(graph.resolve(root)));
  }
}

double Exhaustion::seconds() const {
  const auto instructions = static_cast<double>(code_.size() + roots_.size() + 1);
  return std::ldexp(instructions * 1e-11, static_cast<int>(inputs_.size()));
}

std::optional<Assignment> Exhaustion::satisfy_any(Deadline& deadline) const {
  std::vector<Block> blocks(slots_);
  const std::size_t inner = std::min(inputs_.size(), inputs_in_block);
  for (std::size_t input = 0; input < inner; ++input) {
    blocks[input + 1] = block_of_input(input);
  }
  const std::uint64_t rounds = std::uint64_t{1} << (inputs_.size() - inner);
  for (std::uint64_t round = 0; round < rounds; ++round) {
    deadline.set_progress("simulating", round, rounds);
    deadline.check();
    for (std::size_t input = inner; input < inputs_.size(); ++input) {
      blocks[input + 1].fill(-(round >> (input - inner) & 1U));
    }
    for (const auto& [kind, a, b, target] : code_) {
      blocks[target] = kind == NodeKind::parity ? combined(blocks, a, b, std::bit_xor())
                                                : combined(blocks, a, b, std::bit_and());
    }
    for (const Literal root : roots_) {
      const Block& block = blocks[root.node()];
      const auto* word =
          std::ranges::find_if(block, [&](std::uint64_t bits) { return bits != mask_of(root); });
      if (word != block.end()) {
        const std::uint64_t sample =
            round << inner | (static_cast<std::uint64_t>(word - block.begin()) * 64 +
                              std::countr_zero(*word ^ mask_of(root)));
        Assignment assignment(graph_.inputs().size());
        for (std::size_t input = 0; input < inputs_.size(); ++input) {
          assignment[inputs_[input]] = (sample >> input & 1U) != 0;
        }
        return assignment;
      }
    }
  }
  return std::nullopt;
}

}  // namespace relucc::verification
