#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/verify/imported/cases.hpp"
#include "relucc/verify/imported/memory.hpp"
#include "relucc/verify/imported/relaxation.hpp"
#include "relucc/verify/imported/trial.hpp"

namespace relucc::imported {

/// Proves a model case by case. It bounds the model on a case's inputs and, where that is not
/// enough, splits them in two, until the parts are small enough to try point by point.
class Search {
 public:
  /// Parts of at most `most_tried` points are tried. All the rest must outlive this.
  Search(const Problem& problem, Trial& trial, verification::Deadline& deadline,
         std::size_t most_tried);

  /// Returns once every case is proved, or the trial has a failure. Throws OutOfTime or OutOfReach.
  void prove();
  /// After a proof: whether every margin is more than the model's rounding. Throws OutOfTime.
  [[nodiscard]] bool prove_survival();

  /// After a proof: no demand's left side is less.
  [[nodiscard]] double margin() const { return margin_; }
  [[nodiscard]] std::uint64_t parts() const { return parts_; }

 private:
  /// The points of the cube that lie in the diagram, and the demands that are not yet shown there.
  struct Part {
    Diagram inputs;
    Cube cube;
    std::vector<Demand> demands;
  };
  struct Task {
    Case whole;
    std::vector<Part> left;
    /// Whether a part was proved by a bound that rounding might undo.
    bool is_fragile = false;
  };

  [[nodiscard]] Task start_task(Case whole) const;
  /// Visits at most `quota` parts.
  void work_on(Task& task, std::uint64_t quota);
  /// These give a lower bound on the demands' left sides. They give nothing if a point failed, or
  /// if some of the work is left to a later turn.
  std::optional<double> visit(Part part);
  /// Visits the two halves of a part, first the one that holds the point.
  [[nodiscard]] std::optional<double> split(const Part& part, const Point& first,
                                            std::span<const double> blame);
  std::optional<double> try_points(const std::vector<Point>& points,
                                   std::span<const Demand> demands);
  /// Whether the demands need no more work, if the relaxation's part meets them by this margin.
  [[nodiscard]] bool settles(std::span<const Demand> demands, double margin);
  void suspect(Point point);

  const Problem& problem_;
  Trial& trial_;
  verification::Deadline& deadline_;
  std::size_t most_tried_;
  Relaxation relaxation_;
  RoundingErrors errors_;  // on the relaxation's part, once `has_errors_` is set
  bool has_errors_ = false;
  std::vector<Case> fragile_;
  bool needs_survival_ = false;
  double margin_;
  std::uint64_t parts_ = 0;

  // Of the turn in hand.
  Task* task_ = nullptr;
  std::vector<Demand> all_demands_;
  std::optional<Memory> memory_;
  std::vector<Point> suspects_;
  std::uint64_t quota_ = 0;
};

}  // namespace relucc::imported
