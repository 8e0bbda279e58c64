// Minima and maxima commute with every threshold. So a network of them gives the k-th least of any
// numbers if it does so for zeros and ones, where a minimum is an AND and a maximum an OR.

#include <algorithm>
#include <optional>
#include <utility>

#include "relucc/verify/bounds/forms.hpp"
#include "relucc/verify/lemmas/lemma.hpp"

namespace relucc::verification {
namespace {

/// The forms that are minima and maxima of the operands, each with its Boolean counterpart.
class Lattice {
 public:
  Lattice(const Lemma& lemma, const Facts& facts, Deadline& deadline)
      : facts_(facts), deadline_(deadline), graph_(deadline), sweeper_(graph_, deadline) {
    for (const Reading& operand : lemma.operands) {
      const std::optional<Literal> seen = find(operand.form());
      operands_.push_back({seen ? *seen : graph_.input(), 1});
      members_.emplace_back(operand.form(), operands_.back().literal);
    }
    for (auto step = static_cast<std::uint32_t>(facts.program.inputs); step < facts.known.size();
         ++step) {
      deadline.check();
      const Affine form = form_of(facts.program, step);
      const std::optional<Literal> literal = facts.is_linear(step) ? read(form) : std::nullopt;
      if (literal) {
        members_.emplace_back(Affine::of(step), *literal);
      }
      if (literal && find(form)) {
        copies_.emplace_back(step, plain(form));
      }
    }
  }

  /// The earliest member that has `rank` operands below it.
  [[nodiscard]] std::optional<Affine> of_rank(std::size_t rank) {
    const std::size_t bound = operands_.size() - rank;
    const Literal wanted = at_least(graph_, operands_, static_cast<double>(bound));
    for (const auto& [form, literal] : members_) {
      const Answer answer = sweeper_.compare(literal, wanted, effort::glance);
      if (answer == Answer::same ||
          (answer == Answer::unknown &&
           (is_threshold_by_merging(graph_, literal, operands_, bound, deadline_) ||
            sweeper_.compare(literal, wanted, effort::firm) == Answer::same))) {
        return form;
      }
    }
    return std::nullopt;
  }

 private:
  /// With copies replaced by their originals.
  [[nodiscard]] Affine plain(Affine form) const {
    for (const auto& [step, original] : copies_) {
      form = substituted(std::move(form), step, original);
    }
    return form;
  }

  [[nodiscard]] std::optional<Literal> find(const Affine& form) const {
    const auto found = std::ranges::find(members_, plain(form), &Member::first);
    return found == members_.end() ? std::nullopt : std::optional(found->second);
  }

  // a + w r(t) is the greater of a and a + w t for w > 0, and else the lesser.
  [[nodiscard]] std::optional<Literal> read(const Affine& form) {
    if (const std::optional<Literal> same = find(form); same || form.is_constant()) {
      return same;
    }
    const auto [step, weight] = form.terms().back();
    if (step < facts_.program.inputs || facts_.program.steps.kind[step] != StepKind::relu) {
      return std::nullopt;
    }
    const std::optional<Literal> a = find(substituted(form, step, 0));
    const std::optional<Literal> b = find(substituted(form, step, form_of(facts_.program, step)));
    if (!a || !b) {
      return std::nullopt;
    }
    return weight > 0 ? graph_.either(*a, *b) : graph_.both(*a, *b);
  }

  using Member = std::pair<Affine, Literal>;

  const Facts& facts_;
  Deadline& deadline_;
  Graph graph_;
  Sweeper sweeper_;
  Sum operands_;
  std::vector<Member> members_;
  std::vector<std::pair<std::uint32_t, Affine>> copies_;
};

}  // namespace

std::optional<std::array<Affine, 2>> middle_operands(const Lemma& lemma, const Facts& facts,
                                                     Deadline& deadline) {
  Lattice lattice(lemma, facts, deadline);
  const std::size_t count = lemma.operands.size();
  std::optional<Affine> lower = lattice.of_rank((count - 1) / 2);
  std::optional<Affine> upper = lattice.of_rank(count / 2);
  if (!lower || !upper) {
    return std::nullopt;
  }
  return {{std::move(*lower), std::move(*upper)}};
}

}  // namespace relucc::verification
