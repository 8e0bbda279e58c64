#pragma once

#include "relucc/gadgets/context.hpp"

/// Estimates of how many terms a form will have once assembled, for gadgets that have a choice.
namespace relucc::gadgets {

[[nodiscard]] std::size_t estimated_length(Context& context, const Affine& form);

/// Notes that so many gates read the form: if that makes it worth a copy, it counts as one term.
void note_readers(Context& context, const Affine& form, std::size_t readers);

}  // namespace relucc::gadgets
