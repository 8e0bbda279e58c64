#pragma once

#include <optional>
#include <vector>

#include "relucc/mapping/words/datapath.hpp"
#include "relucc/mapping/words/plan.hpp"
#include "relucc/mapping/words/recover.hpp"

namespace relucc::mapping::words {

/// The netlist with the plans in place of their digits, and the datapath in place of its carries
/// and choices. A plan or a selection that would have to wait for its own results is dropped. If
/// nothing is left to save neurons, the result is empty.
[[nodiscard]] std::optional<RecoveredWords> write_circuit(const Netlist& netlist,
                                                          std::vector<Plan> plans,
                                                          Datapath datapath);

}  // namespace relucc::mapping::words
