#pragma once

#include <cstdint>
#include <map>

#include "relucc/passes/editable.hpp"

namespace relucc {

/// For a new neuron, what the rows that read it have gained by no longer reading something else: a
/// form over nodes that is zero on valid inputs, though not as a linear identity.
using Substitutes = std::map<std::uint32_t, Affine>;

/// Makes the record true again, after neurons were added from `first_new` on and rows were changed
/// to read them. Each new neuron gets a step, of no gate. Each gain becomes a step that claims to
/// be zero, and a term of its readers' steps. False if no order of the steps allows that; the
/// record is then lost.
bool amend_record(EditableNetwork& network, std::uint32_t first_new,
                  const Substitutes& substitutes);

}  // namespace relucc
