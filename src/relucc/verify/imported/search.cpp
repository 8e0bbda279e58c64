#include "relucc/verify/imported/search.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "relucc/verify/bounds/rounding.hpp"

namespace relucc::imported {
namespace {

constexpr std::uint64_t no_quota = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint64_t first_quota = 64;
/// How many parts of a case are searched after a failure, for failures of other kinds.
constexpr std::uint64_t parts_after_failure = 256;

/// The first in the diagram's order that is nearly the most to blame. Keeping to that order lets
/// parts meet again in the memory.
std::uint32_t choose_variable(const Diagram& inputs, const Cube& cube,
                              std::span<const double> blame) {
  const double most = *std::ranges::max_element(blame);
  const auto is_open = [&](std::uint32_t variable) { return cube.is_open(variable); };
  const auto chosen = std::ranges::find_if(inputs.order(), [&](std::uint32_t variable) {
    return is_open(variable) && blame[variable] >= 0.8 * most;
  });
  return *(chosen != inputs.order().end() ? chosen : std::ranges::find_if(inputs.order(), is_open));
}

}  // namespace

Search::Search(const Problem& problem, Trial& trial, verification::Deadline& deadline,
               std::size_t most_tried)
    : problem_(problem),
      trial_(trial),
      deadline_(deadline),
      most_tried_(std::max<std::size_t>(most_tried, 1)),
      relaxation_(problem.model()),
      errors_(problem.model()),
      margin_(verification::infinity) {}

// The cases take turns, with ever larger quotas, so that a hard one cannot hide another's fault.
void Search::prove() {
  const SourceLogic logic(problem_, deadline_);
  std::vector<Task> waiting;
  const auto take_turn = [&](Task task, std::uint64_t quota) {
    work_on(task, trial_.failures().empty() ? quota : std::min(quota, parts_after_failure));
    if (!task.left.empty()) {
      waiting.push_back(std::move(task));
    } else if (task.is_fragile) {
      fragile_.push_back(std::move(task.whole));
    }
  };
  for (const Field& field : problem_.fields()) {
    for (Case& each : logic.cases_of(field)) {
      take_turn(start_task(std::move(each)), first_quota);
    }
    if (!trial_.failures().empty()) {
      return;
    }
  }
  for (std::uint64_t quota = 4 * first_quota; !waiting.empty() && trial_.failures().empty();
       quota *= 4) {
    const bool is_last = waiting.size() == 1;
    for (Task& task : std::exchange(waiting, {})) {
      take_turn(std::move(task), is_last ? no_quota : quota);
    }
  }
}

bool Search::prove_survival() {
  needs_survival_ = true;
  for (Case& each : fragile_) {
    Task task = start_task(std::move(each));
    work_on(task, no_quota);
  }
  return trial_.survives();
}

Search::Task Search::start_task(Case whole) const {
  Part part{whole.inputs, Cube(problem_.variables()), {}};
  problem_.interface().list_demands(whole.field, whole.rank, part.demands);
  return {std::move(whole), {std::move(part)}};
}

void Search::work_on(Task& task, std::uint64_t quota) {
  task_ = &task;
  quota_ = quota;
  problem_.interface().list_demands(task.whole.field, task.whole.rank, all_demands_);
  memory_.reset();
  // The largest parts come last in the list. Beginning with them takes the search somewhere new.
  std::vector<Part> parts = std::exchange(task.left, {});
  for (; !parts.empty(); parts.pop_back()) {
    visit(std::move(parts.back()));
  }
  try_points(std::exchange(suspects_, {}), all_demands_);
}

bool Search::settles(std::span<const Demand> demands, double margin) {
  const auto survives_with = [&](const RoundingErrors& errors) {
    return std::ranges::all_of(demands,
                               [&](const Demand& each) { return errors.survives(each, margin); });
  };
  bool survives = survives_with(trial_.errors_anywhere());
  // Once a case is fragile it needs a second search, whatever its other parts are.
  if (!survives && trial_.survives() && !task_->is_fragile) {
    if (!std::exchange(has_errors_, true)) {
      errors_.bound(relaxation_.extents());
    }
    survives = survives_with(errors_);
  }
  if (needs_survival_) {
    return survives;
  }
  task_->is_fragile |= !survives;
  margin_ = std::min(margin_, margin);
  return true;
}

std::optional<double> Search::visit(Part part) {
  auto& [inputs, cube, demands] = part;
  if (inputs.is_empty()) {
    return verification::infinity;
  }
  if (quota_ == 0 || (needs_survival_ && !trial_.survives())) {
    task_->left.push_back(std::move(part));
    return std::nullopt;
  }
  --quota_;
  deadline_.set_progress("bounding", ++parts_, 0);
  deadline_.check();
  if (inputs.fix_forced(cube)) {
    inputs = inputs.within(cube);
  }
  if (inputs.has_at_most(most_tried_, cube)) {
    return try_points(inputs.points(cube), demands);
  }
  std::vector<double> blame(problem_.variables());
  Point likeliest(problem_.variables());
  if (!relaxation_.enter(inputs, cube)) {
    return split(part, likeliest, blame);
  }
  has_errors_ = false;

  double margin = verification::infinity;
  std::erase_if(demands, [&](const Demand& demand) {
    Relaxation::Bound bound = relaxation_.bound(demand);
    if (meets(demand, bound.least) && settles(std::span(&demand, 1), bound.least)) {
      margin = std::min(margin, bound.least);
      return true;
    }
    relaxation_.blame_variables(blame);
    likeliest = std::move(bound.suspect);
    return false;
  });
  if (demands.empty()) {
    return margin;
  }
  Memory& memory =
      memory_ ? *memory_ : memory_.emplace(problem_, all_demands_, relaxation_.extents().slop());
  Memory::Likeness likeness = memory.describe(inputs, cube, demands);
  if (const auto recalled = memory.recall(likeness); recalled && settles(demands, *recalled)) {
    return std::min(margin, *recalled);
  }
  suspect(likeliest);
  const std::optional<double> rest = split(part, likeliest, blame);
  if (!rest) {
    return std::nullopt;
  }
  memory.keep(std::move(likeness), *rest);
  return std::min(margin, *rest);
}

std::optional<double> Search::split(const Part& part, const Point& first,
                                    std::span<const double> blame) {
  const std::uint32_t variable = choose_variable(part.inputs, part.cube, blame);
  std::optional<Cube::Tie> tie =
      blame[variable] > 0 ? relaxation_.cancelling_tie(variable) : std::nullopt;
  const auto visit_half = [&](bool holds_point) {
    Cube half = part.cube;
    if (tie) {
      tie->is_opposite = (first[tie->follower] != first[variable]) == holds_point;
      half.tie(*tie);
    } else {
      half.fix(variable, (first[variable] != 0) == holds_point);
    }
    return visit({tie ? part.inputs.within(*tie) : part.inputs.within(half), half, part.demands});
  };
  const std::optional<double> one = visit_half(true);
  const std::optional<double> other = visit_half(false);
  return one && other ? std::optional(std::min(*one, *other)) : std::nullopt;
}

std::optional<double> Search::try_points(const std::vector<Point>& points,
                                         std::span<const Demand> demands) {
  double margin = verification::infinity;
  for (std::size_t at = 0; at < points.size(); ++at) {
    if (at % tile_lanes == 0) {
      trial_.load(std::span(points).subspan(at, std::min(tile_lanes, points.size() - at)));
    }
    margin = std::min(margin, trial_.check(at % tile_lanes, demands));
    if (margin < 0) {
      // The next failure is to come from elsewhere.
      const bool has_enough = trial_.failures().size() == Trial::most_failures;
      quota_ = has_enough ? 0 : std::min(quota_, parts_after_failure);
      return std::nullopt;
    }
  }
  margin_ = std::min(margin_, margin);
  return margin;
}

void Search::suspect(Point point) {
  if (std::ranges::count(suspects_, point) == 0) {
    suspects_.push_back(std::move(point));
  }
  if (suspects_.size() == tile_lanes) {
    try_points(std::exchange(suspects_, {}), all_demands_);
  }
}

}  // namespace relucc::imported
