#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "relucc/verify/imported/diagram.hpp"
#include "relucc/verify/imported/problem.hpp"

namespace relucc::imported {

/// Remembers the parts of one case that are proved. Two parts that have the same open variables and
/// diagram differ only in what their fixed variables add to the first sums. Those move the outputs
/// by a bounded amount, so a margin on one part gives a smaller margin on the other. This is what
/// lets a model that counts its inputs be proved count by count, and not input by input.
class Memory {
 public:
  /// The problem must outlive this. `slop` is that of its Extents.
  Memory(const Problem& problem, std::span<const Demand> demands, double slop);

  struct Likeness {
    std::string shape;
    std::vector<double> sums;
  };
  /// The demands must be among those that the memory was made for.
  [[nodiscard]] Likeness describe(const Diagram& inputs, const Cube& cube,
                                  std::span<const Demand> demands) const;
  /// A margin by which the part meets all its demands, if one follows from those of other parts.
  [[nodiscard]] std::optional<double> recall(const Likeness& part) const;
  void keep(Likeness part, double margin);

 private:
  struct Proved {
    std::vector<double> sums;
    double margin;
  };

  const Problem& problem_;
  double slop_;
  /// The rows that read the model's inputs, and the most that a change in each moves a demand by.
  std::vector<std::size_t> rows_;
  std::vector<double> leverage_;
  /// The most that rounding the sums of two parts moves a demand by.
  double doubt_ = 0;
  std::unordered_map<std::string, std::deque<Proved>> proved_;
  std::size_t bytes_ = 0;
};

}  // namespace relucc::imported
