#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace relucc::mapping {

using Node = std::uint32_t;

/// A node or its complement. Node 0 is the constant 0.
class Literal {
 public:
  constexpr Literal() = default;
  constexpr explicit Literal(Node node, bool inverted = false)
      : code_(2 * node + (inverted ? 1 : 0)) {}

  [[nodiscard]] constexpr Node node() const { return code_ / 2; }
  [[nodiscard]] constexpr bool inverted() const { return code_ % 2 == 1; }
  [[nodiscard]] constexpr std::uint32_t code() const { return code_; }
  constexpr Literal operator^(bool invert) const { return Literal(node(), inverted() != invert); }
  constexpr Literal operator!() const { return *this ^ true; }
  friend constexpr auto operator<=>(Literal, Literal) = default;

 private:
  std::uint32_t code_ = 0;
};

inline constexpr Literal zero{0, false};
inline constexpr Literal one{0, true};
/// Stands for a signal that the graph no longer computes.
inline constexpr Literal lost{0x7fffffff, false};

enum class Operation : std::uint8_t { leaf, conjunction, parity, majority };

/// AND, XOR and majority gates, each reading earlier nodes. Constants are folded and equal gates
/// merged as they are made.
class Graph {
 public:
  struct Gate {
    std::array<Literal, 3> fanins{};  // ascending; the unused ones are zero
    Operation operation = Operation::leaf;
    friend bool operator==(const Gate&, const Gate&) = default;
  };

  [[nodiscard]] std::size_t size() const { return gates_.size(); }
  [[nodiscard]] Operation operation(Node node) const { return gates_[node].operation; }
  [[nodiscard]] std::span<const Literal> fanins(Node node) const {
    constexpr std::array<std::size_t, 4> counts{0, 2, 2, 3};
    return std::span(gates_[node].fanins).first(counts[static_cast<std::size_t>(operation(node))]);
  }
  /// In the order of their making, without the constant.
  [[nodiscard]] const std::vector<Node>& leaves() const { return leaves_; }

  Literal make_leaf();
  Literal make_and(Literal a, Literal b);
  Literal make_or(Literal a, Literal b) { return !make_and(!a, !b); }
  Literal make_xor(Literal a, Literal b);
  Literal make_majority(Literal a, Literal b, Literal c);
  /// `high` where `select` is 1.
  Literal make_mux(Literal select, Literal low, Literal high);
  /// Any gate but a leaf.
  Literal make(Operation operation, std::span<const Literal> fanins);
  /// A balanced tree of conjunctions or of parities.
  Literal make_tree(Operation operation, std::vector<Literal> parts);

  /// The gate on these distinct nodes, if it has been made.
  [[nodiscard]] std::optional<Literal> find(Operation operation, Literal a, Literal b,
                                            Literal c = zero) const;

 private:
  Literal intern(Operation operation, Literal a, Literal b, Literal c = zero);
  [[nodiscard]] std::size_t slot_of(const Gate& gate) const;
  Node append(const Gate& gate);

  std::vector<Gate> gates_{Gate{}};
  std::vector<Node> leaves_;
  std::vector<Node> slots_ = std::vector<Node>(64);  // open addressing; 0 is empty
};

/// A gate's value on many samples at once, given its fanins'.
[[nodiscard]] inline std::uint64_t apply(Operation operation, std::uint64_t a, std::uint64_t b,
                                         std::uint64_t c) {
  if (operation == Operation::conjunction) {
    return a & b;
  }
  return operation == Operation::parity ? a ^ b : (a & b) | (c & (a | b));
}

/// All ones to complement a word of samples by XOR, or else zero.
[[nodiscard]] inline std::uint64_t flip(bool invert) { return invert ? ~std::uint64_t{0} : 0; }

/// A graph with what the rest of the circuit wants of it.
struct Logic {
  Graph graph;
  /// The signals that must be computed.
  std::vector<Literal> roots;
  /// The layer at which each leaf is ready, in the order of Graph::leaves.
  std::vector<std::uint32_t> leaf_layers;
  /// Each bit of each wire of the source; `lost` for those that restructuring has removed.
  std::vector<Literal> bits;
};

/// For each node, how many roots and needed gates read it.
[[nodiscard]] std::vector<std::uint32_t> count_readers(const Logic& logic);

/// Builds a Logic anew, node by node, and carries its leaves, roots and bits over.
class Rebuilder {
 public:
  explicit Rebuilder(const Logic& old);

  [[nodiscard]] Graph& graph() { return graph_; }
  /// What a literal of the old graph has become, or `lost`.
  [[nodiscard]] Literal operator[](Literal old) const {
    return images_[old.node()] == lost ? lost : images_[old.node()] ^ old.inverted();
  }
  void set(Node old, Literal image) { images_[old] = image; }
  /// The same gate, on the images of its fanins.
  Literal copy(Node old);
  [[nodiscard]] Logic finish() &&;

 private:
  const Logic* old_;
  Graph graph_;
  std::vector<Literal> images_;
};

}  // namespace relucc::mapping
