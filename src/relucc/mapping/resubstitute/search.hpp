#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cell.hpp"
#include "relucc/mapping/resubstitute/span.hpp"

namespace relucc::mapping {

/// Looks for cells of one or two neurons that give a target from some signals, on all samples.
class CellSearch {
 public:
  /// Is given each cell found, with no price yet. It may change the cell.
  using Found = std::function<void(Cell&)>;

  explicit CellSearch(Found found) : found_(std::move(found)) {}

  /// Earlier signals are preferred.
  void run(Samples target, std::span<const Signal> signals, unsigned most_neurons);

 private:
  using Set = std::vector<std::uint64_t>;
  /// A signal or its complement.
  struct Option {
    const Signal* signal;
    bool inverted;
    [[nodiscard]] std::uint64_t word(std::size_t place) const {
      return signal->samples[place] ^ flip(inverted);
    }
    [[nodiscard]] Literal literal() const { return Literal::of(signal->node, inverted); }
    [[nodiscard]] bool covers(const Set& set) const;
    [[nodiscard]] unsigned count_missed(const Set& set) const;
    void keep_in(Set& set) const;
  };

  void list_covers(const Set& on, std::vector<Option>& covers) const;
  bool cut_away(std::vector<Option>& covers, Set& off, std::vector<Option>& taken);
  void find_conjunctions(bool inverted);
  void find_decision_list(bool inverted);
  void find_mux();
  void find_majority();
  void report_chain(bool inverted);
  void report_table(Truth truth, std::initializer_list<Option> pins);

  Found found_;
  std::span<const Signal> signals_;
  std::array<Set, 2> sides_;                   // where the target is 1, and where it is 0
  std::array<std::vector<Option>, 2> covers_;  // of each side
  std::vector<Option> options_;
  std::vector<Option> taken_;
  Set on_;
  Set off_;
  Cell cell_;
};

}  // namespace relucc::mapping
