#include "relucc/mapping/tables/function.hpp"

#include <algorithm>

namespace relucc::mapping {

Function::Function(std::span<const double> table, std::size_t column, std::size_t columns) {
  const std::size_t points = table.size() / columns;
  words_.resize((points + 63) / 64);
  for (std::size_t point = 0; point < 64 * words_.size(); ++point) {
    if (table[point % points * columns + column] != 0) {
      words_[point / 64] |= Truth{1} << (point % 64);
    }
  }
  for (unsigned input = truth_inputs; points >> input > 1; ++input) {
    later_inputs_.push_back(input);
  }
  drop_idle_inputs();
}

bool Function::at(std::size_t point) const {
  std::size_t word = 0;
  for (std::size_t place = 0; place < later_inputs_.size(); ++place) {
    word |= ((point >> later_inputs_[place]) & 1U) << place;
  }
  return ((words_[word] >> (point % 64)) & 1U) != 0;
}

std::vector<unsigned> Function::support() const {
  std::vector<unsigned> inputs;
  for (unsigned input = 0; input < truth_inputs; ++input) {
    if (std::ranges::any_of(words_, [&](Truth word) { return depends_on(word, input); })) {
      inputs.push_back(input);
    }
  }
  inputs.insert(inputs.end(), later_inputs_.begin(), later_inputs_.end());
  return inputs;
}

Function Function::cofactor(unsigned input, bool value) const {
  Function result = *this;
  result.fix(input, value);
  result.drop_idle_inputs();
  return result;
}

double Function::influence(unsigned input) const {
  const std::size_t apart = stride(input);
  std::size_t points = 0;
  for (std::size_t word = 0; word < words_.size(); ++word) {
    const Truth truth = words_[word];
    points += count_ones(input < truth_inputs ? relucc::cofactor(truth, input, false) ^
                                                    relucc::cofactor(truth, input, true)
                                              : truth ^ words_[word ^ apart]);
  }
  return static_cast<double>(points) / static_cast<double>(64 * words_.size());
}

Function Function::operator^(bool invert) const {
  Function result = *this;
  for (Truth& word : result.words_) {
    word = invert ? ~word : word;
  }
  return result;
}

std::size_t Function::stride(unsigned input) const {
  const auto place = std::ranges::find(later_inputs_, input);
  return place == later_inputs_.end() ? 0 : std::size_t{1} << (place - later_inputs_.begin());
}

void Function::fix(unsigned input, bool value) {
  const std::size_t apart = stride(input);
  std::size_t kept = 0;
  for (std::size_t word = 0; word < words_.size(); ++word) {
    if (input < truth_inputs) {
      words_[kept++] = relucc::cofactor(words_[word], input, value);
    } else if ((word & apart) == (value ? apart : 0)) {
      words_[kept++] = words_[word];
    }
  }
  words_.resize(kept);
  std::erase(later_inputs_, input);
}

void Function::drop_idle_inputs() {
  for (std::size_t place = later_inputs_.size(); place-- > 0;) {
    const std::size_t apart = std::size_t{1} << place;
    std::size_t word = 0;
    while (word < words_.size() && words_[word] == words_[word ^ apart]) {
      ++word;
    }
    if (word == words_.size()) {
      fix(later_inputs_[place], false);
    }
  }
}

}  // namespace relucc::mapping
