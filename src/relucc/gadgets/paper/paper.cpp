#include "relucc/gadgets/dictionaries.hpp"

namespace relucc::gadgets {

std::optional<Word> paper_gate(Context& /*context*/, const Site& /*site*/) { return std::nullopt; }

}  // namespace relucc::gadgets
