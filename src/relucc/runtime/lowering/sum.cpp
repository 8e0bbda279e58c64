#include "relucc/runtime/lowering/sum.hpp"

#include <algorithm>

namespace relucc::planes {

void Sum::add(Literal bit, Whole weight) {
  constant += bit.negated() ? weight : 0;
  if (bit.signal() != 0) {
    addends.push_back({bit.signal(), bit.negated() ? -weight : weight});
  }
}

void Sum::add(const Sum& other, Whole scale) {
  constant += scale * other.constant;
  for (const auto& [node, weight] : other.addends) {
    addends.push_back({node, scale * weight});
  }
}

void Sum::tidy() {
  std::ranges::sort(addends, {}, &Addend::node);
  for (std::size_t place = 1; place < addends.size(); ++place) {
    if (addends[place].node == addends[place - 1].node) {
      addends[place].weight += std::exchange(addends[place - 1].weight, 0);
    }
  }
  std::erase_if(addends, [](const Addend& addend) { return addend.weight == 0; });
}

Bounds Sum::bounds() const {
  Bounds result{constant, constant};
  for (const Addend& addend : addends) {
    (addend.weight < 0 ? result.low : result.high) += addend.weight;
  }
  return result;
}

Sum from_digits(std::span<const Literal> digits) {
  Sum sum;
  for (std::size_t place = 0; place < digits.size(); ++place) {
    sum.add(digits[place], Whole{1} << place);
  }
  sum.tidy();
  return sum;
}

}  // namespace relucc::planes
