// Synthesis may leave no gate for an adder's sum or carry, but it changes only a few gates at a
// time. So the outputs of a few adders together are still a weighted sum of their inputs. A word is
// peeled from its top digit: wherever some of its terms add up to a linear function of a few nodes
// behind them, those nodes take their place. The next digit is the one that lets a carry go too.

#include "relucc/mapping/words/peel/peel.hpp"

#include <algorithm>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/mapping/words/peel/ledger.hpp"

namespace relucc::mapping::words {
namespace {

/// What each defined node of a tree adds to the effort that is allowed.
constexpr std::size_t windows_a_node = 24;

Node take_latest(std::set<Node>& nodes) { return nodes.extract(std::prev(nodes.end())).value(); }

class Peeler {
 public:
  Peeler(Survey& survey, Node top)
      : survey_(&survey),
        graph_(&survey.graph()),
        ledger_(survey, top),
        digits_{Literal::of(top)} {}

  // Wide windows come last, since the carries that wait for the next digit would fail in them all.
  Sum run(std::size_t most_windows) && {
    std::set<Node> stuck;
    for (std::size_t turn = 0;
         survey_->windows.made() < most_windows + windows_a_node * ledger_.definitions.size();
         ++turn) {
      report_turn("peeling a sum", turn, turn + ledger_.fresh.size() + stuck.size() + 1);
      if (!ledger_.fresh.empty()) {
        if (const Node node = take_latest(ledger_.fresh); !open(node, adder_inputs)) {
          stuck.insert(node);
        }
      } else if (!add_digit()) {
        if (stuck.empty()) {
          break;
        }
        if (const Node node = take_latest(stuck); !open(node, truth_inputs)) {
          open_carry(node);
        }
      }
    }
    Sum sum{{digits_.rbegin(), digits_.rend()}, std::move(ledger_.definitions), {}};
    if (sum.digits.size() > 2) {
      offer_cones(sum);
      offer_carries(sum);
    }
    return sum;
  }

 private:
  static constexpr unsigned adder_inputs = 3;

  /// A gate that may be the next digit, and the carry that would go with it.
  struct Guess {
    Node sum;
    std::optional<Node> carry;
  };

  bool replace_around(const Ledger::Request& request, unsigned most_leaves) {
    return survey_->windows.any_around(request.node, most_leaves, [&](const Window& window) {
      return ledger_.replace(window, request);
    });
  }

  bool open(Node node, unsigned most_leaves) {
    if (!ledger_.is_free(node)) {
      return false;
    }
    // Any XOR is linear in the top column, even the digit of another word.
    const bool is_on_top = lsb(ledger_.weights().at(node)) == Ledger::widest - 1;
    if (is_on_top && node != digits_[0].signal() &&
        (survey_->is_root(node) || survey_->is_shared(node))) {
      return false;
    }
    return replace_around({.node = node}, most_leaves) ||
           ((is_on_top || most_leaves > adder_inputs) &&
            replace_around({.node = node, .guesses = true}, adder_inputs));
  }

  /// The likeliest first.
  std::vector<Node> sums_beside(Node carry) {
    constexpr std::size_t reach = 300;
    auto ranked = list_of(survey_->sums_near({carry}, reach, ledger_.definitions), [&](Node sum) {
      return std::pair(-survey_->finder.correlation(carry, sum), sum);
    });
    std::ranges::sort(ranked);
    return list_of(ranked, [](const auto& entry) { return entry.second; });
  }

  /// For a carry that an adder inside the tree looks ahead, so that no window has it with its sum.
  void open_carry(Node carry) {
    constexpr std::size_t most_tried = 4;
    if (!ledger_.is_free(carry) || graph_->operation(carry) != Operation::conjunction) {
      return;
    }
    const std::vector<Node> sums = sums_beside(carry);
    for (const Node sum : sums | std::views::take(most_tried)) {
      ledger_.wait(carry, sum);
      if (ledger_.is_free(sum) && replace_around({.node = sum, .partner = carry}, truth_inputs)) {
        return;
      }
    }
  }

  bool take_digit(const Window& window, const Guess& guess, unsigned most_factors = 0) {
    const Ledger::Weight unit = Ledger::Weight(1) << (Ledger::widest - 1 - digits_.size());
    return std::ranges::any_of(std::array{false, true}, [&](bool negated) {
      if (!ledger_.replace(window, {.node = guess.sum,
                                    .weight = negated ? Ledger::Weight(0) - unit : unit,
                                    .partner = guess.carry,
                                    .most_factors = most_factors})) {
        return false;
      }
      digits_.push_back(Literal::of(guess.sum, negated));
      return true;
    });
  }

  bool take_with_carry_restored(const Window& window, const Guess& guess) {
    const unsigned size = window.cut.size;
    for (unsigned second = 1; size > 2 && second < size; ++second) {
      for (unsigned first = 0; first < second; ++first) {
        const std::optional<Window> restored =
            survey_->with_carry_restored(window, guess.sum, first, second);
        if (restored && take_digit(*restored, guess)) {
          return true;
        }
      }
    }
    return false;
  }

  /// The digits of a word are all outputs, or are all read by other logic.
  [[nodiscard]] bool may_follow(Node sum) const {
    return !ledger_.weights().contains(sum) && !ledger_.factors().contains(sum) &&
           (survey_->is_root(digits_.back().signal()) ? survey_->is_root(sum)
                                                      : survey_->is_end(sum));
  }

  std::vector<Guess> guess_digits(std::span<const Node> carries) {
    // Most gates that are tried as a top digit are none, so a word has to earn its effort.
    const std::size_t most_tried = std::min<std::size_t>(2 + 2 * digits_.size(), 12);
    constexpr std::size_t reach = 24;
    std::vector<Guess> guesses;
    const auto add = [&](std::vector<Node> sums, std::optional<Node> carry) {
      std::erase_if(sums, [&](Node sum) { return !may_follow(sum); });
      // Rare carries are hardly correlated with anything, so half of the places go to deep gates.
      std::ranges::stable_sort(sums | std::views::drop(most_tried / 2), std::greater(),
                               [&](Node sum) { return survey_->level(sum); });
      for (const Node sum : sums | std::views::take(most_tried)) {
        guesses.push_back({sum, carry});
      }
    };
    const std::set<Node>& factors = ledger_.factors();
    if (factors.empty()) {
      std::ranges::for_each(carries, [&](Node carry) { add(sums_beside(carry), carry); });
      return guesses;
    }
    const std::vector<Node> sums =
        survey_->sums_near({factors.rbegin(), factors.rend()}, reach, ledger_.definitions);
    if (!carries.empty()) {
      add(sums, carries[0]);
    }
    add(sums, std::nullopt);
    return guesses;
  }

  // The carry of the last adder is among the deepest terms of its column.
  bool add_digit() {
    constexpr std::size_t fewest_built = 4;
    const std::vector<Node> carries =
        ledger_.deepest_at(Ledger::widest - static_cast<unsigned>(digits_.size()));
    if (digits_.size() == Ledger::widest || !tried_.emplace(digits_.size(), carries).second) {
      return false;
    }
    const std::vector<Guess> guesses = guess_digits(carries);
    const auto any_guess = [&](unsigned most_leaves, const auto& take) {
      return std::ranges::any_of(guesses, [&](const Guess& guess) {
        return survey_->windows.any_around(
            guess.sum, most_leaves, [&](const Window& window) { return take(window, guess); });
      });
    };
    const auto plainly = [&](const Window& window, const Guess& guess) {
      return take_digit(window, guess);
    };
    const auto restoring = [&](const Window& window, const Guess& guess) {
      return take_with_carry_restored(window, guess);
    };
    const auto owing = [&](unsigned factors) {
      return [&, factors](const Window& window, const Guess& guess) {
        return take_digit(window, guess, factors);
      };
    };
    const bool owes = !ledger_.factors().empty();
    if (any_guess(adder_inputs, plainly) || any_guess(truth_inputs, plainly) ||
        (!owes && any_guess(adder_inputs + 1, restoring)) || any_guess(truth_inputs, owing(3)) ||
        any_guess(truth_inputs, owing(5))) {
      return true;
    }
    // The low digits of a product are often not wanted.
    const std::optional<Window> unbuilt = owes || carries.empty() || digits_.size() < fewest_built
                                              ? std::nullopt
                                              : survey_->with_sum_restored(carries[0]);
    return unbuilt && !ledger_.definitions.contains(unbuilt->gates[0].node) &&
           !ledger_.weights().contains(unbuilt->gates[0].node) &&
           take_digit(*unbuilt, {unbuilt->gates[0].node, carries[0]});
  }

  // Among the first adders of a product, a change can span more bits than a window has.
  void offer_cones(Sum& sum) const {
    constexpr std::size_t most_gates = 64;
    constexpr std::size_t most_leaves = 14;
    std::set<Node> operands;
    for (const auto& [node, cut] : sum.definitions) {
      if (cut.size == 2 && graph_->operation(node) == Operation::conjunction &&
          std::ranges::all_of(cut.leaves(), [&](Node leaf) { return survey_->is_shared(leaf); })) {
        operands.insert(cut.leaves().begin(), cut.leaves().end());
      }
    }
    for (const auto& [root, weight] : ledger_.weights()) {
      std::map<Node, Cut> gates;
      std::set<Node> waiting{root};
      for (std::size_t leaves = 0;
           !waiting.empty() && gates.size() < most_gates && leaves < most_leaves;) {
        const Node node = take_latest(waiting);
        if (graph_->operation(node) == Operation::leaf || operands.contains(node)) {
          ++leaves;
          continue;
        }
        gates[node] = cut_of(graph_->operation(node), graph_->fanins(node), false);
        std::ranges::transform(graph_->fanins(node), std::inserter(waiting, waiting.end()),
                               &Literal::signal);
      }
      if (waiting.empty()) {
        sum.offers.merge(gates);
      }
    }
  }

  /// Each digit that is a plain parity gives back the deepest of its inputs.
  void offer_carries(Sum& sum) {
    for (const Literal digit : sum.digits) {
      const Cut cut =
          sum.definitions.contains(digit.signal()) ? sum.definitions.at(digit.signal()) : Cut();
      const bool negated = (cut.truth & 1U) != 0;
      std::vector<Literal> leaves =
          list_of(cut.leaves(), [](Node leaf) { return Literal::of(leaf); });
      if (cut.size < 2 || cut.size > adder_inputs ||
          cut_of(Operation::parity, leaves, negated).truth != cut.truth) {
        continue;
      }
      std::ranges::stable_sort(leaves, {},
                               [&](Literal leaf) { return survey_->level(leaf.signal()); });
      const Node carry = leaves.back().signal();
      leaves.pop_back();
      if (sum.definitions.contains(carry) && graph_->operation(carry) != Operation::parity) {
        sum.carries[carry] = {Literal::of(digit.signal(), negated), survey_->make_parity(leaves)};
      }
    }
  }

  Survey* survey_;
  const Graph* graph_;
  Ledger ledger_;
  std::vector<Literal> digits_;  // the top one first
  std::set<std::pair<std::size_t, std::vector<Node>>> tried_;
};

/// Leaves out each that shares a digit with a wider one.
std::vector<Sum> widest_sums(std::vector<Sum> sums) {
  std::ranges::stable_sort(sums, std::greater(), [](const Sum& sum) { return sum.digits.size(); });
  std::vector<Sum> kept;
  std::set<Node> taken;
  for (Sum& sum : sums) {
    const std::vector<Node> digits = list_of(sum.digits, &Literal::signal);
    if (std::ranges::none_of(digits, [&](Node digit) { return taken.contains(digit); })) {
      taken.insert(digits.begin(), digits.end());
      kept.push_back(std::move(sum));
    }
  }
  return kept;
}

}  // namespace

std::vector<Sum> peel_sums(Logic& logic, std::span<const Node> starts) {
  constexpr std::size_t tree_height = 4;
  Survey survey(logic);
  const std::vector<Node> tops = survey.ends_after(starts);
  std::size_t most_windows = 50'000 + 8 * starts.size();
  std::vector<Sum> sums;
  std::set<Node> digits;
  std::set<Node> rewarded;
  for (std::size_t at = 0; at < tops.size() && survey.windows.made() < most_windows; ++at) {
    report_turn("peeling sums", at, tops.size());
    if (digits.contains(tops[at])) {
      continue;
    }
    Sum sum = Peeler(survey, tops[at]).run(most_windows);
    if (sum.digits.size() < 3 || !sum.definitions.contains(tops[at])) {
      continue;
    }
    if (sum.definitions.size() > tree_height * sum.digits.size()) {
      for (const auto& [node, cut] : sum.definitions) {
        most_windows += rewarded.insert(node).second ? windows_a_node : 0;
      }
    }
    std::ranges::transform(sum.digits, std::inserter(digits, digits.end()), &Literal::signal);
    sums.push_back(std::move(sum));
  }
  return widest_sums(std::move(sums));
}

}  // namespace relucc::mapping::words
