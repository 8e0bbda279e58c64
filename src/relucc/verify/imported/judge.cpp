#include "relucc/verify/imported/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "relucc/core/choices.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/observer.hpp"
#include "relucc/verify/bounds/rounding.hpp"
#include "relucc/verify/imported/by_logic.hpp"
#include "relucc/verify/imported/climb.hpp"
#include "relucc/verify/imported/sampler.hpp"
#include "relucc/verify/imported/search.hpp"
#include "relucc/verify/program.hpp"
#include "relucc/verify/test/inputs.hpp"

namespace relucc::imported {
namespace {

using verification::Deadline;
using verification::OutOfTime;

/// A refutation counts the wrong inputs if trying them all takes no longer than this.
constexpr double seconds_to_count = 60;
constexpr std::uint64_t most_samples = std::uint64_t{1} << 20U;

/// Tests and proofs of one model. What each finds stays, even if its time runs out.
class Examination {
 public:
  Examination(const Model& model, const Circuit& source, const Interface& interface,
              const JudgeOptions& options, const Deadline& clock = Deadline())
      : model_(model),
        clock_(clock),
        options_(options),
        problem_(model, source, interface),
        trial_(problem_, deadline_),
        sampler_(problem_, trial_, deadline_),
        seconds_each_(Sampler::seconds_for_each(problem_)),
        ranges_(column_ranges(interface.inputs)),
        total_(verification::count_points(ranges_)) {}

  [[nodiscard]] std::optional<std::uint64_t> total() const { return total_; }
  [[nodiscard]] double seconds_for_all() const {
    return total_ ? static_cast<double>(*total_) * seconds_each_ : verification::infinity;
  }
  [[nodiscard]] std::uint64_t affordable(double seconds) const {
    return static_cast<std::uint64_t>(
        std::clamp(seconds / seconds_each_, 1.0, static_cast<double>(most_samples)));
  }
  [[nodiscard]] bool has_failed() const { return !trial_.failures().empty(); }
  [[nodiscard]] bool has_share() const { return result_.share.has_value(); }
  [[nodiscard]] bool is_decided() const { return has_failed() || result_.rounding.has_value(); }

  /// Does the work for at most that long. The interpreter, which knows of no deadline, stops too.
  void within(double seconds, const std::function<void()>& work) {
    deadline_ = Deadline(seconds);
    const ProgressObserver outer = progress_observer();
    const ProgressScope watch([&](std::string_view stage, std::size_t done, std::size_t total) {
      if (outer) {
        outer(stage, done, total);
      }
      if (deadline_.seconds_left() <= 0) {
        throw OutOfTime();
      }
    });
    try {
      work();
    } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): the verdict shows it
    }
  }

  void enumerate() {
    verification::Enumeration inputs(ranges_, 0);
    Share share{0, total_.value_or(0), true};
    double least = verification::infinity;
    sampler_.run(
        share.inputs, [&](std::span<double> row) { inputs.next(row); },
        [&](std::span<const double> /*row*/, double margin) {
          share.wrong += margin < 0 ? 1 : 0;
          least = std::min(least, margin);
        });
    result_.exhaustive = true;
    result_.inputs_tried = share.inputs;
    result_.explanation = fmt::format("by trying all {} inputs", share.inputs);
    if (has_failed()) {
      result_.share = share;
    } else {
      result_.rounding = {model_.format, trial_.survives(), least};
    }
  }

  void sample(std::uint64_t seed, std::uint64_t count) {
    verification::RandomInputs inputs(problem_.interface().inputs, seed);
    result_.explanation = "found by testing";
    sampler_.run(count, [&](std::span<double> row) { inputs.next(row); });
    result_.inputs_tried = count;
  }

  /// Goes on until there is a failure, or time runs out.
  void climb() {
    static_assert(Sampler::largest_batch <= Climbs::count);
    Climbs climbs(problem_.interface().inputs);
    result_.explanation = "found by following narrow margins";
    while (!has_failed()) {
      sampler_.run(
          64 * Climbs::count, [&](std::span<double> row) { climbs.propose(row); },
          [&](std::span<const double> row, double margin) { climbs.score(row, margin); });
    }
  }

  void estimate_share(std::uint64_t seed, std::uint64_t count) {
    SeededChoices choices(seed);
    const auto draw = [&](const Range& range) {
      const auto values = static_cast<std::size_t>((range.high - range.low) / range.step()) + 1;
      return range.low + static_cast<double>(choices.below(values)) * range.step();
    };
    Share& share = result_.share.emplace();
    sampler_.run(
        count, [&](std::span<double> row) { std::ranges::transform(ranges_, row.begin(), draw); },
        [&](std::span<const double> /*row*/, double margin) {
          share = {share.wrong + (margin < 0 ? 1 : 0), share.inputs + 1};
        });
  }

  /// A rare failure may have more beside it.
  void try_neighbours() {
    if (trial_.failures().size() == Trial::most_failures) {
      return;
    }
    const std::vector<double> found = problem_.decode(trial_.failures()[0]);
    std::size_t column = 0;
    sampler_.run(
        std::min<std::uint64_t>(found.size(), affordable(0.5)), [&](std::span<double> row) {
          std::ranges::copy(found, row.begin());
          const Range& range = ranges_[column];
          const double moved = row[column] + (row[column] < range.high ? 1 : -1) * range.step();
          row[column++] = std::max(moved, range.low);
        });
  }

  void search() try {
    Search search(problem_, trial_, deadline_, options_.most_tried);
    result_.explanation = "found by bounds and branching";
    const double before = clock_.seconds_left();
    const Deadline stopwatch(0);
    search.prove();
    if (has_failed()) {
      return;
    }
    result_.explanation = fmt::format("by bounds on {} parts of the inputs", search.parts());
    Rounding& rounding = result_.rounding.emplace(Rounding{model_.format, false, search.margin()});
    const double spent = -stopwatch.seconds_left();
    deadline_ = Deadline(std::min(before - spent, std::max(4 * spent, 10.0)));
    rounding.survives = search.prove_survival();
  } catch (const verification::OutOfReach& error) {
    obstacle_ = error.what();
  } catch (const InexactError&) {
    obstacle_ = "a number in the source is too large or too fine for the prover";
  }

  void prove_as_logic(Network network) {
    network.inputs = problem_.source().inputs();  // with any reset values, which are not compared
    const ProveResult proof =
        prove(network, problem_.source(), {std::max(deadline_.seconds_left(), 0.0), false});
    if (proof.counterexample) {
      result_.explanation = "found by the solver";
      deadline_ = Deadline();
      const std::vector<double>& found = proof.counterexample->inputs;
      sampler_.run(1, [&](std::span<double> row) { std::ranges::copy(found, row.begin()); });
      if (!has_failed()) {
        throw InternalError("the solver's counterexample is no failure of the model");
      }
    } else if (proof.verdict == Verdict::proved) {
      result_.explanation = "as logic, since the weights lie on a coarse grid";
      result_.rounding = {model_.format, trial_.errors_anywhere().are_none(), 0};
    }
  }

  [[nodiscard]] Judgement finish(std::string_view why_undecided) {
    if (has_failed()) {
      if (result_.rounding) {
        throw InternalError("a model was both proved and refuted");
      }
      result_.verdict = Verdict::refuted;
      result_.failures = list_of(trial_.failures(), [&](const Point& point) {
        return problem_.describe_failure(point, options_.with_signs);
      });
      if (result_.share && result_.share->inputs == 0) {
        result_.share.reset();
      }
    } else if (result_.rounding) {
      result_.verdict = Verdict::proved;
      // It is infinite if the source has only one answer to give.
      result_.rounding->margin = std::min(result_.rounding->margin, Extents::largest);
    } else {
      result_.explanation = obstacle_.empty() ? std::string(why_undecided) : obstacle_;
    }
    return std::move(result_);
  }

 private:
  const Model& model_;
  Deadline clock_;  // of the whole budget
  JudgeOptions options_;
  Deadline deadline_;
  Problem problem_;
  Trial trial_;
  Sampler sampler_;
  double seconds_each_;
  std::vector<Range> ranges_;
  std::optional<std::uint64_t> total_;
  std::string obstacle_;
  Judgement result_;
};

// Trying every input is a sure way, so where there is time for it, reasoning gets only a share.
void reason(Examination& examination, const std::optional<Network>& exact, const Deadline& clock) {
  const auto attempt = [&](double seconds, const std::function<void()>& work) {
    if (!examination.is_decided()) {
      examination.within(std::min(seconds, clock.seconds_left()), work);
    }
  };
  const double for_all = examination.seconds_for_all();
  const bool can_enumerate = 2 * for_all < clock.seconds_left();
  const double seconds = can_enumerate ? for_all / 2 : clock.seconds_left();
  attempt(std::min(seconds / 8, 1.0), [&] { examination.search(); });
  attempt(std::min(seconds / 8, exact ? 0.2 : 2.0), [&] { examination.climb(); });
  if (exact) {
    attempt(seconds / 2, [&] { examination.prove_as_logic(*exact); });
  }
  attempt(seconds, [&] { examination.search(); });
  if (can_enumerate) {
    attempt(verification::infinity, [&] { examination.enumerate(); });
  }
}

std::string share_text(const Share& share) {
  const double percent = 100 * static_cast<double>(share.wrong) / static_cast<double>(share.inputs);
  if (share.is_exact) {
    return fmt::format("wrong on exactly {} of all {} inputs ({:.3g}%)", share.wrong, share.inputs,
                       percent);
  }
  if (share.wrong == 0) {
    return fmt::format(
        "wrong on an estimated share below {:.2g}%: on none of {} uniform random inputs",
        std::min(100.0, 300 / static_cast<double>(share.inputs)), share.inputs);
  }
  return fmt::format("wrong on an estimated {:.2g}%: on {} of {} uniform random inputs", percent,
                     share.wrong, share.inputs);
}

std::string rounding_text(const Rounding& rounding) {
  // Three digits may round up by half a percent.
  const std::string margin =
      rounding.margin > 0 ? fmt::format("the margin is at least {:.3g}", rounding.margin * 0.995)
                          : "no margin was shown";
  if (!rounding.survives) {
    return fmt::format("not shown to survive rounding in {}: {}{}", to_string(rounding.format),
                       margin, rounding.margin > 0 ? ", but rounding might undo it" : "");
  }
  return fmt::format("survives rounding in {}, in any order of summation: {}",
                     to_string(rounding.format),
                     rounding.margin > 0 ? margin + ", and always more than the worst error"
                                         : "no rounding can change an answer");
}

}  // namespace

Judgement test_model(const Model& model, const Circuit& source, const Interface& interface,
                     const VerifyOptions& test, const JudgeOptions& options) {
  Examination examination(model, source, interface, options);
  const std::optional<std::uint64_t> total = examination.total();
  if (test.exhaustive && !total) {
    throw InputError("there are 2^63 inputs or more, too many to try; a proof can cover them");
  }
  if (test.samples == 0) {
    throw InputError("a test needs at least one sample");
  }
  if (test.exhaustive ||
      (test.samples ? total && *total <= *test.samples : examination.seconds_for_all() <= 6)) {
    examination.enumerate();
  } else {
    const std::uint64_t count = test.samples.value_or(examination.affordable(1));
    examination.sample(test.seed, count);
    if (examination.has_failed()) {
      examination.try_neighbours();
      examination.estimate_share(test.seed, count);
    }
  }
  return examination.finish("only some inputs were tried");
}

Judgement prove_model(const Model& model, const Circuit& source, const Interface& interface,
                      const ProveOptions& proof, const JudgeOptions& options) {
  verification::check_budget(proof.budget);
  const Deadline clock(proof.budget);
  Examination examination(model, source, interface, options, clock);
  const double for_all = examination.seconds_for_all();
  if (!proof.test_first) {
    examination.within(clock.seconds_left(), [&] { examination.search(); });
  } else if (for_all < 1) {
    examination.within(clock.seconds_left(), [&] { examination.enumerate(); });
  } else {
    examination.within(clock.seconds_left(),
                       [&] { examination.sample(0, examination.affordable(0.1)); });
    reason(examination, exact_network(model, interface), clock);
  }
  if (examination.has_failed() && !examination.has_share()) {
    examination.within(clock.seconds_left(), [&] {
      examination.try_neighbours();
      // The estimate stands if the count runs out of time.
      examination.estimate_share(0, examination.affordable(std::min(for_all / 40, 0.5)));
      if (for_all < std::min(seconds_to_count, clock.seconds_left() / 2)) {
        examination.enumerate();
      }
    });
  }
  return examination.finish(fmt::format("the budget of {} s ran out", proof.budget));
}

Reach reach_of(const Model& model, const Circuit& source, const Interface& interface) {
  const Problem problem(model, source, interface);
  Extents extents(problem.model());
  if (!extents.set_by_intervals()) {
    throw InputError("the model's values are too large to bound");
  }
  Reach reach;
  for (const std::uint32_t output : problem.model().outputs) {
    reach = {std::max(reach.largest, 2 * extents[output].magnitude()),
             std::min(reach.grid, extents[output].grid)};
  }
  for (const Range& range : column_ranges(interface.outputs)) {
    reach = {
        std::max(reach.largest, 2 * (range.magnitude() + 1)),
        std::min(reach.grid, range.exponent - (interface.readout == Readout::nearest ? 1 : 0))};
  }
  return reach;
}

Model checked_model(const Network& network) {
  verification::check_rows(network);
  if (register_count(network.inputs) != 0) {
    throw InputError("a cell has no read-out or encoding; its bare step may have one");
  }
  return model_of(network);
}

std::string report_of(const Judgement& judgement) {
  if (judgement.rounding) {
    return rounding_text(*judgement.rounding);
  }
  std::string text;
  for (const Counterexample& failure : judgement.failures) {
    const std::string& whole = failure.description;
    text += text.empty() ? whole : "\nalso wrong on " + whole.substr(0, whole.find('\n'));
  }
  return judgement.share ? text + '\n' + share_text(*judgement.share) : text;
}

}  // namespace relucc::imported
