#include "relucc/gadgets/lengths.hpp"

#include "relucc/network/assemble.hpp"

namespace relucc::gadgets {

std::size_t estimated_length(Context& context, const Affine& form) {
  constexpr std::size_t saturation = 1U << 20U;
  const Steps& steps = context.draft.steps();
  for (std::size_t step = context.lengths.size(); step < steps.size(); ++step) {
    std::size_t length = 0;
    for (const std::uint32_t source : steps.form.sources(step)) {
      length += context.lengths[source];
    }
    context.lengths.push_back(static_cast<std::uint32_t>(
        steps.kind[step] == StepKind::sum ? std::min(length, saturation) : 1));
  }
  std::size_t length = 0;
  for (const Term& term : form.terms()) {
    length += context.lengths[term.source];
  }
  return length;
}

void note_readers(Context& context, const Affine& form, std::size_t readers) {
  if (form.terms().size() == 1 &&
      is_worth_storing(estimated_length(context, form), readers, AssembleOptions())) {
    context.lengths[form.terms()[0].source] = 1;
  }
}

}  // namespace relucc::gadgets
