#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace relucc {

/// Finds an element of some array by its hash. It is open-addressed and keeps no copy of the keys,
/// where std::unordered_map would allocate a node for each of millions.
class IndexTable {
 public:
  /// The index with that hash that `matches` accepts.
  template <typename Matches>
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t hash, Matches matches) const {
    const auto short_hash = static_cast<std::uint32_t>(hash);
    for (std::size_t at = wrap(short_hash); slots_[at].index != vacant; at = wrap(at + 1)) {
      if (slots_[at].hash == short_hash && matches(slots_[at].index)) {
        return slots_[at].index;
      }
    }
    return std::nullopt;
  }

  void insert(std::uint64_t hash, std::uint32_t index) {
    if (2 * ++used_ > slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.index != vacant) {
          place(slot);
        }
      }
    }
    place({static_cast<std::uint32_t>(hash), index});
  }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t index = vacant;
  };

  [[nodiscard]] std::size_t wrap(std::size_t at) const { return at & (slots_.size() - 1); }

  void place(const Slot& slot) {
    std::size_t at = wrap(slot.hash);
    while (slots_[at].index != vacant) {
      at = wrap(at + 1);
    }
    slots_[at] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::size_t used_ = 0;
};

}  // namespace relucc
