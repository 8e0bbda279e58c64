#include "relucc/mapping/resubstitute/search.hpp"

#include <algorithm>
#include <optional>

namespace relucc::mapping {
namespace {

bool is_empty(Samples set) {
  return std::ranges::all_of(set, [](std::uint64_t word) { return word == 0; });
}

/// Whether `holds(place)` for each word of the samples.
template <typename Holds>
bool on_all_words(std::size_t words, Holds holds) {
  for (std::size_t place = 0; place < words; ++place) {
    if (!holds(place)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool CellSearch::Option::covers(const Set& set) const {
  return on_all_words(set.size(), [&](std::size_t at) { return (set[at] & ~word(at)) == 0; });
}

unsigned CellSearch::Option::count_missed(const Set& set) const {
  unsigned count = 0;
  for (std::size_t at = 0; at < set.size(); ++at) {
    count += count_ones(set[at] & ~word(at));
  }
  return count;
}

void CellSearch::Option::keep_in(Set& set) const {
  for (std::size_t at = 0; at < set.size(); ++at) {
    set[at] &= word(at);
  }
}

void CellSearch::run(Samples target, std::span<const Signal> signals, unsigned most_neurons) {
  signals_ = signals;
  sides_[0].assign(target.begin(), target.end());
  sides_[1].resize(target.size());
  std::ranges::transform(target, sides_[1].begin(), std::bit_not<>());
  list_covers(sides_[0], covers_[0]);
  list_covers(sides_[1], covers_[1]);
  find_conjunctions(false);
  find_conjunctions(true);
  find_mux();
  if (most_neurons >= 2) {
    find_decision_list(false);
    find_decision_list(true);
    find_majority();
  }
}

void CellSearch::list_covers(const Set& on, std::vector<Option>& covers) const {
  covers.clear();
  for (const Signal& signal : signals_) {
    for (const bool inverted : {false, true}) {
      if (const Option option{&signal, inverted}; option.covers(on)) {
        covers.push_back(option);
      }
    }
  }
}

// Greedy set cover: takes covers until their AND misses all of `off`, or no more of it.
bool CellSearch::cut_away(std::vector<Option>& covers, Set& off, std::vector<Option>& taken) {
  taken.clear();
  while (!is_empty(off)) {
    std::optional<Option> best;
    unsigned most = 0;
    std::erase_if(covers, [&](const Option& option) {
      const unsigned missed = option.count_missed(off);
      if (missed > most) {
        most = missed;
        best = option;
      }
      return missed == 0;
    });
    if (!best) {
      return false;
    }
    best->keep_in(off);
    taken.push_back(*best);
  }
  return true;
}

// One neuron: an AND of signals, or the OR of that with one more signal.
void CellSearch::find_conjunctions(bool inverted) {
  constexpr std::size_t most_guards = 6;
  const Set& on = sides_[inverted ? 1 : 0];
  const Set& off = sides_[inverted ? 0 : 1];
  const auto try_conjunction = [&](std::optional<Option> guard) {
    off_ = off;
    for (const Option& option : options_) {
      option.keep_in(off_);
    }
    if (!is_empty(off_)) {
      return;
    }
    off_ = off;
    cut_away(options_, off_, taken_);
    cell_.reset(Shape::chain);
    for (const Option& option : taken_) {
      cell_.pins.push_back({option.literal(), and_link});
    }
    if (guard) {
      cell_.pins.push_back({!guard->literal(), or_link});
    }
    report_chain(inverted);
  };
  options_ = covers_[inverted ? 1 : 0];
  try_conjunction(std::nullopt);
  const std::span<const Option> guards = covers_[inverted ? 0 : 1];
  for (const Option& guard : guards.first(std::min(guards.size(), most_guards))) {
    on_ = on;
    guard.keep_in(on_);
    if (!is_empty(on_)) {
      list_covers(on_, options_);
      try_conjunction(guard);
    }
  }
}

// Two neurons: runs of ANDs and ORs by turns, found from the strongest pin to the weakest.
void CellSearch::find_decision_list(bool inverted) {
  on_ = sides_[inverted ? 1 : 0];
  off_ = sides_[inverted ? 0 : 1];
  cell_.reset(Shape::chain);
  for (bool is_or = false, is_done = false; !is_done; is_or = !is_or) {
    list_covers(on_, options_);
    is_done = cut_away(options_, off_, taken_);
    if (taken_.empty()) {
      return;
    }
    for (const Option& option : taken_) {
      cell_.pins.push_back({option.literal() ^ is_or, is_or ? or_link : and_link});
    }
    std::swap(on_, off_);
  }
  std::ranges::reverse(cell_.pins);
  cell_.pins[0].tag = and_link;
  report_chain(inverted);
}

void CellSearch::find_mux() {
  const Set& target = sides_[0];
  const auto find_branch = [&](const Option& select) -> std::optional<Option> {
    // The first word tells which polarity to try, or that neither will do.
    const std::uint64_t mask = select.word(0);
    for (const Signal& signal : signals_) {
      const std::uint64_t differs = (signal.samples[0] ^ target[0]) & mask;
      const Option option{&signal, differs != 0};
      if ((differs == 0 || differs == mask) && &signal != select.signal &&
          on_all_words(target.size(), [&](std::size_t at) {
            return ((option.word(at) ^ target[at]) & select.word(at)) == 0;
          })) {
        return option;
      }
    }
    return std::nullopt;
  };
  for (const Signal& signal : signals_) {
    const Option select{&signal, false};
    if (const auto high = find_branch(select)) {
      if (const auto low = find_branch({&signal, true})) {
        report_table((input_truth[0] & input_truth[1]) | (~input_truth[0] & input_truth[2]),
                     {select, *high, *low});
      }
    }
  }
}

// Where two signals agree they must give the target, and where they differ the third must.
void CellSearch::find_majority() {
  const Set& target = sides_[0];
  const auto errs_apart = [&](const Option& a, const Option& b) {
    return on_all_words(target.size(), [&](std::size_t at) {
      return ((a.word(at) ^ target[at]) & (b.word(at) ^ target[at])) == 0;
    });
  };
  options_.clear();
  for (const Signal& signal : signals_) {
    options_.insert(options_.end(), {{&signal, false}, {&signal, true}});
  }
  for (auto last = options_.begin(); last != options_.end(); ++last) {
    taken_.clear();
    std::copy_if(options_.begin(), last, std::back_inserter(taken_),
                 [&](const Option& option) { return errs_apart(option, *last); });
    for (auto second = taken_.begin(); second != taken_.end(); ++second) {
      const auto first = std::find_if(
          taken_.begin(), second, [&](const Option& other) { return errs_apart(other, *second); });
      if (first != second) {
        report_table(apply(Operation::majority, input_truth[0], input_truth[1], input_truth[2]),
                     {*first, *second, *last});
        return;
      }
    }
  }
}

void CellSearch::report_chain(bool inverted) {
  if (inverted) {
    complement(cell_);
  }
  found_(cell_);
}

void CellSearch::report_table(Truth truth, std::initializer_list<Option> pins) {
  cell_.reset(Shape::table);
  cell_.truth = truth;
  for (const Option& option : pins) {
    cell_.pins.push_back({option.literal()});
  }
  found_(cell_);
}

}  // namespace relucc::mapping
