#include "relucc/verify/sat/solver.hpp"

#include <cadical.hpp>
#include <exception>
#include <initializer_list>
#include <utility>

#include "relucc/core/lists.hpp"

namespace relucc::verification {

struct WindowSolver::Engine : CaDiCaL::Terminator, CaDiCaL::Learner {
  explicit Engine(const Deadline& limit) : deadline(limit) {
    solver.set("quiet", 1);
    solver.set("factor", 0);  // or CaDiCaL 3.0.0 adds variables of its own among ours
    solver.connect_terminator(this);
    solver.connect_learner(this);
  }

  // CaDiCaL asks this only before a decision. The reason for stopping waits until it has returned.
  bool terminate() override {
    try {
      if (!stop) {
        deadline.check();
      }
    } catch (...) {
      stop = std::current_exception();
    }
    return stop != nullptr;
  }

  // A run of conflicts has no decision, and can take minutes. Unwinding leaves the solver fit only
  // to be destroyed, so it is the last resort.
  bool learning(int /*size*/) override {
    constexpr double patience = 0.2;
    if (deadline.seconds_left() < -patience) {
      throw OutOfTime();
    }
    return false;
  }
  void learn(int /*literal*/) override {}

  void add(std::initializer_list<int> clause) {
    for (const int literal : clause) {
      solver.add(literal);
    }
    solver.add(0);
  }

  const Deadline& deadline;
  std::exception_ptr stop;
  CaDiCaL::Solver solver;
};

WindowSolver::WindowSolver(const Graph& graph, const Deadline& deadline, Literal a, Literal b)
    : graph_(graph), engine_(std::make_unique<Engine>(deadline)) {
  engine_->add({variable(always)});
  const int x = variable(a);
  const int y = variable(b);
  engine_->add({x, y});
  engine_->add({-x, -y});
}

WindowSolver::~WindowSolver() = default;

int WindowSolver::variable(Literal literal) {
  const Variable fresh{static_cast<int>(variables_.size()) + 1, false};
  const auto [entry, is_new] = variables_.try_emplace(literal.node(), fresh);
  if (is_new && graph_.is_gate(literal.node())) {
    edge_.push_back(literal.node());
    ++open_;
  }
  return literal.negated() ? -entry->second.number : entry->second.number;
}

void WindowSolver::include(std::span<const std::uint32_t> gates) {
  for (const std::uint32_t gate : gates) {
    include_gate(gate);
  }
}

void WindowSolver::include_gate(std::uint32_t gate) {
  if (size_ % 4096 == 4095) {
    engine_->deadline.check();
  }
  const int z = variable(Literal::of(gate));
  if (std::exchange(variables_.at(gate).included, true)) {
    return;
  }
  --open_;
  ++size_;
  const auto [a, b] = graph_.operands(gate);
  const int x = variable(a);
  const int y = variable(b);
  if (graph_.kind(gate) == NodeKind::conjunction) {
    engine_->add({-z, x});
    engine_->add({-z, y});
    engine_->add({z, -x, -y});
  } else {
    engine_->add({-z, x, y});
    engine_->add({-z, -x, -y});
    engine_->add({z, -x, y});
    engine_->add({z, x, -y});
  }
}

void WindowSolver::grow(std::size_t gates) {
  for (const std::size_t before = size_; !edge_.empty() && size_ - before < gates;) {
    include_gate(edge_.front());
    edge_.pop_front();
  }
}

Answer WindowSolver::solve(int conflicts) {
  constexpr int satisfiable = 10;
  constexpr int unsatisfiable = 20;
  engine_->deadline.check();
  engine_->solver.limit("conflicts", conflicts);
  const int status = engine_->solver.solve();
  if (engine_->stop) {
    std::rethrow_exception(engine_->stop);
  }
  if (status == unsatisfiable) {
    return Answer::same;
  }
  return status == satisfiable ? Answer::different : Answer::unknown;
}

Assignment WindowSolver::model() {
  return list_of(graph_.inputs(), [&](std::uint32_t input) {
    const auto found = variables_.find(input);
    return found != variables_.end() && engine_->solver.val(found->second.number) > 0;
  });
}

std::vector<bool> WindowSolver::unseen_inputs() const {
  return list_of(graph_.inputs(),
                 [&](const std::uint32_t input) { return !variables_.contains(input); });
}

}  // namespace relucc::verification
