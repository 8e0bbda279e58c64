#include "relucc/mapping/translate.hpp"

#include <algorithm>

namespace relucc::mapping {
namespace {

/// Past this fan-in a gate is best as it stands, and a tree of it would only hide that.
constexpr std::size_t widest_tree = 32;

/// The gate as a complement of a tree of complements.
struct TreeGate {
  Operation operation;
  bool inverts_operands;
  bool inverts_result;
};

std::optional<TreeGate> as_tree(const Gate& gate) {
  const bool is_bit = gate.type.is_bit();
  switch (gate.kind) {
    case GateKind::bit_and:
    case GateKind::identity:
      return TreeGate{Operation::conjunction, false, false};
    case GateKind::nand:
    case GateKind::bit_not:
      return TreeGate{Operation::conjunction, false, true};
    case GateKind::bit_or:
      return TreeGate{Operation::conjunction, true, true};
    case GateKind::nor:
      return TreeGate{Operation::conjunction, true, false};
    case GateKind::bit_xor:
      return TreeGate{Operation::parity, false, false};
    case GateKind::equal:
      return TreeGate{Operation::parity, false, true};
    case GateKind::min:
    case GateKind::mul:
      return is_bit ? std::optional(TreeGate{Operation::conjunction, false, false}) : std::nullopt;
    case GateKind::max:
      return is_bit ? std::optional(TreeGate{Operation::conjunction, true, true}) : std::nullopt;
    case GateKind::add:
    case GateKind::sub:
      return is_bit ? std::optional(TreeGate{Operation::parity, false, false}) : std::nullopt;
    default:
      return std::nullopt;
  }
}

void translate_tree(const TreeGate& tree, std::span<const Bits> operands, Graph& graph,
                    std::span<Literal> result) {
  for (std::size_t bit = 0; bit < result.size(); ++bit) {
    std::vector<Literal> parts;
    parts.reserve(2 * operands.size());
    for (const Bits operand : operands) {
      parts.push_back(operand[bit] ^ tree.inverts_operands);
    }
    result[bit] = graph.make_tree(tree.operation, std::move(parts)) ^ tree.inverts_result;
  }
}

/// Bit k of the result is bit k + offset of the word: zeros below it, and `fill` above.
void move_bits(Bits word, std::ptrdiff_t offset, Literal fill, std::span<Literal> result) {
  for (Literal& bit : result) {
    const Literal above = offset < 0 ? zero : fill;
    bit = offset >= 0 && offset < std::ssize(word) ? word[static_cast<std::size_t>(offset)] : above;
    ++offset;
  }
}

bool translate_wiring(const Gate& gate, std::span<const Bits> operands, std::span<Literal> result) {
  const auto distance = [&] {
    return gate.parameters.empty() ? 1 : static_cast<std::ptrdiff_t>(gate.parameters[0]);
  };
  switch (gate.kind) {
    case GateKind::constant:
      std::ranges::transform(gate.parameters, result.begin(),
                             [](double bit) { return zero ^ (bit != 0); });
      return true;
    case GateKind::lshift:
      move_bits(operands[0], -distance(), zero, result);
      return true;
    case GateKind::rshift:
    case GateKind::slice:
      move_bits(operands[0], distance(), zero, result);
      return true;
    case GateKind::sign_extend:
      move_bits(operands[0], 0, operands[0].back(), result);
      return true;
    case GateKind::concat:
      for (auto next = result.begin(); const Bits operand : operands) {
        next = std::ranges::copy(operand, next).out;
      }
      return true;
    default:
      return false;
  }
}

/// The gates that take whole words to one bit, where the words are short enough to be plain logic.
std::optional<Literal> translate_test(GateKind kind, std::span<const Bits> operands, Graph& graph) {
  if (operands.empty()) {
    return std::nullopt;
  }
  const Bits word = operands[0];
  if (kind == GateKind::parity && word.size() <= widest_tree) {
    return graph.make_tree(Operation::parity, {word.begin(), word.end()});
  }
  if (kind == GateKind::majority && word.size() == 3) {
    return graph.make_majority(word[0], word[1], word[2]);
  }
  const bool is_constant =
      operands.size() == 2 && std::ranges::any_of(operands, [](Bits bits) {
        return std::ranges::all_of(bits, [](Literal bit) { return bit.signal() == 0; });
      });
  if ((kind == GateKind::eq || kind == GateKind::ne) &&
      (word.size() == 1 || (is_constant && word.size() <= widest_tree))) {
    std::vector<Literal> agreements(word.size());
    for (std::size_t bit = 0; bit < word.size(); ++bit) {
      agreements[bit] = !graph.make_xor(word[bit], operands[1][bit]);
    }
    return graph.make_tree(Operation::conjunction, std::move(agreements)) ^ (kind == GateKind::ne);
  }
  return std::nullopt;
}

}  // namespace

bool translate(const Gate& gate, std::span<const Bits> operands, Graph& graph,
               std::span<Literal> result) {
  if (const std::optional<TreeGate> tree = as_tree(gate); tree && operands.size() <= widest_tree) {
    translate_tree(*tree, operands, graph, result);
    return true;
  }
  if (gate.kind == GateKind::mux || gate.kind == GateKind::imply) {
    for (std::size_t bit = 0; bit < result.size(); ++bit) {
      result[bit] = gate.kind == GateKind::mux
                        ? graph.make_mux(operands[0][0], operands[1][bit], operands[2][bit])
                        : graph.make_or(!operands[0][bit], operands[1][bit]);
    }
    return true;
  }
  if (const std::optional<Literal> bit = translate_test(gate.kind, operands, graph)) {
    result[0] = *bit;
    return true;
  }
  return translate_wiring(gate, operands, result);
}

}  // namespace relucc::mapping
