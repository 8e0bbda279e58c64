#include "relucc/gadgets/lengths.hpp"

#include "relucc/network/assemble.hpp"

namespace relucc::gadgets {

std::size_t estimated_length(Context& context, const Affine& form) {
  constexpr std::size_t saturation = 1U << 20U;
  const Steps& steps = context.draft.steps();
  for (std::size_t step = context.lengths.size(); step < steps.size(); ++step) {
    const auto length = sum_of<std::size_t>(
        steps.form.sources(step), [&](std::uint32_t source) { return context.lengths[source]; });
    context.lengths.push_back(static_cast<std::uint32_t>(
        steps.kind[step] == StepKind::sum ? std::min(length, saturation) : 1));
  }
  return sum_of<std::size_t>(form.terms(),
                             [&](const Term& term) { return context.lengths[term.source]; });
}

void note_readers(Context& context, const Affine& form, std::size_t readers) {
  if (form.terms().size() == 1 &&
      is_worth_storing(estimated_length(context, form), readers, AssembleOptions())) {
    context.lengths[form.terms()[0].source] = 1;
  }
}

}  // namespace relucc::gadgets
