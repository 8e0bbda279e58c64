#include "relucc/network/record.hpp"

namespace relucc {

std::uint32_t Steps::append(StepKind step_kind, const Affine& step_form, const Range& step_range,
                            std::uint32_t step_gate) {
  kind.push_back(step_kind);
  form.append(step_form);
  range.push_back(step_range);
  gate.push_back(step_gate);
  return static_cast<std::uint32_t>(size() - 1);
}

}  // namespace relucc
