#pragma once

#include <cstdint>
#include <vector>

namespace relucc::imported {

/// An input, as 0 or 1 for each variable.
using Point = std::vector<std::uint8_t>;

/// The points that agree on some variables, and in which some others follow an open one.
class Cube {
 public:
  static constexpr std::uint8_t open = 2;
  static constexpr std::uint8_t tied = 3;

  /// The follower equals the leader, or its opposite. The leader is open.
  struct Tie {
    std::uint32_t follower = 0;
    std::uint32_t leader = 0;
    bool is_opposite = false;
  };

  explicit Cube(std::size_t variables) : bits_(variables, open) {}

  /// 0, 1, `open` or `tied` for each variable.
  [[nodiscard]] const Point& bits() const { return bits_; }
  [[nodiscard]] bool is_open(std::size_t variable) const { return bits_[variable] == open; }
  [[nodiscard]] const std::vector<Tie>& ties() const { return ties_; }

  /// Both take variables that are open.
  void fix(std::uint32_t variable, bool value) {
    bits_[variable] = value ? 1 : 0;
    for (const Tie& each : ties_) {
      if (each.leader == variable) {
        bits_[each.follower] = value != each.is_opposite ? 1 : 0;
      }
    }
    std::erase_if(ties_, [&](const Tie& each) { return each.leader == variable; });
  }
  void tie(const Tie& added) {
    for (Tie& each : ties_) {
      if (each.leader == added.follower) {
        each = {each.follower, added.leader, each.is_opposite != added.is_opposite};
      }
    }
    bits_[added.follower] = tied;
    ties_.push_back(added);
  }

  /// Sets the followers of a point from its leaders.
  [[nodiscard]] Point completed(Point point) const {
    for (const Tie& each : ties_) {
      point[each.follower] = (point[each.leader] != 0) != each.is_opposite ? 1 : 0;
    }
    return point;
  }

 private:
  Point bits_;
  std::vector<Tie> ties_;
};

}  // namespace relucc::imported
