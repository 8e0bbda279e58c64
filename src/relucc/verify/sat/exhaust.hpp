#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/verify/sat/simulation.hpp"

namespace relucc::verification {

/// Simulates some literals on every value of the inputs that they read, thousands at a time. For
/// arithmetic on up to 30 bits or so, that beats a solver.
class Exhaustion {
 public:
  /// The graph must outlive it.
  Exhaustion(const Graph& graph, std::span<const Literal> roots);

  /// Roughly how long `satisfy_any` takes, going by sizes and never by the clock.
  [[nodiscard]] double seconds() const;
  /// An input that makes one of the literals true, if there is any.
  [[nodiscard]] std::optional<Assignment> satisfy_any(Deadline& deadline) const;

 private:
  /// Operands are literals whose nodes are slots.
  struct Instruction {
    NodeKind kind;
    Literal a;
    Literal b;
    std::uint32_t target;
  };

  const Graph& graph_;
  /// Places among the graph's inputs. Input k has slot k + 1, and slot 0 is false.
  std::vector<std::size_t> inputs_;
  std::vector<Instruction> code_;
  Bits roots_;
  std::uint32_t slots_ = 1;
};

}  // namespace relucc::verification
