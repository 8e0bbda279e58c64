#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <unordered_map>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/sat/simulation.hpp"

namespace relucc::verification {

enum class Answer : std::uint8_t { same, different, unknown };

/// Asks CaDiCaL whether two literals can differ, showing it a window of the graph that can grow.
/// Nodes at the window's edge are free, so `same` is final and `different` only once it is whole.
class WindowSolver {
 public:
  WindowSolver(const Graph& graph, const Deadline& deadline, Literal a, Literal b);
  WindowSolver(const WindowSolver&) = delete;
  WindowSolver(WindowSolver&&) = delete;
  WindowSolver& operator=(const WindowSolver&) = delete;
  WindowSolver& operator=(WindowSolver&&) = delete;
  ~WindowSolver();

  void include(std::span<const std::uint32_t> gates);
  /// Includes up to that many more gates, nearest first.
  void grow(std::size_t gates);
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_whole() const { return open_ == 0; }

  /// Gives up after that many conflicts, unless the number is negative.
  [[nodiscard]] Answer solve(int conflicts);
  /// After `different`.
  [[nodiscard]] Assignment model();
  /// For each input of the graph, whether it lies outside the window.
  [[nodiscard]] std::vector<bool> unseen_inputs() const;

 private:
  struct Engine;
  struct Variable {
    int number;
    bool included;
  };

  void include_gate(std::uint32_t gate);
  int variable(Literal literal);

  const Graph& graph_;
  std::unique_ptr<Engine> engine_;
  std::unordered_map<std::uint32_t, Variable> variables_;
  std::deque<std::uint32_t> edge_;
  std::size_t size_ = 0;
  std::size_t open_ = 0;
};

}  // namespace relucc::verification
