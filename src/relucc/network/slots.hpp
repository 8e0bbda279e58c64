#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace relucc {

/// Gives the values of a straight-line program places in working memory, and uses a place again
/// once its value has had its last reader. Slots count from 0, and the one that was freed last goes
/// first, as it is the likeliest to be in the cache.
class Slots {
 public:
  /// How many times each value will be read. One that is never read keeps its slot.
  explicit Slots(std::vector<std::uint32_t> readers = {})
      : readers_(std::move(readers)), slots_(readers_.size()) {}

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] std::uint32_t of(std::size_t value) const { return slots_[value]; }
  [[nodiscard]] bool is_awaited(std::size_t value) const { return readers_[value] != 0; }

  std::uint32_t write(std::size_t value) { return slots_[value] = take(); }
  std::uint32_t read(std::size_t value) {
    if (--readers_[value] == 0) {
      give_back(slots_[value]);
    }
    return slots_[value];
  }

  /// A slot for something that is no value.
  std::uint32_t take() {
    if (free_.empty()) {
      return count_++;
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(std::uint32_t slot) { free_.push_back(slot); }

 private:
  std::vector<std::uint32_t> readers_;
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> free_;
  std::uint32_t count_ = 0;
};

}  // namespace relucc
