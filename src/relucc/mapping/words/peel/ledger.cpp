#include "relucc/mapping/words/peel/ledger.hpp"

#include <algorithm>
#include <bit>

#include "relucc/core/lists.hpp"

namespace relucc::mapping::words {
namespace {

/// The function with the inputs in `flips` complemented.
Truth with_inputs_flipped(Truth truth, unsigned flips) {
  for (; flips != 0; flips &= flips - 1) {
    const auto input = static_cast<unsigned>(std::countr_zero(flips));
    truth = (cofactor(truth, input, false) & input_truth[input]) |
            (cofactor(truth, input, true) & ~input_truth[input]);
  }
  return truth;
}

/// A few of the other points, those with the fewest of these for neighbours.
std::vector<unsigned> points_away_from(Truth points, unsigned inputs, std::size_t most) {
  constexpr Truth around_zero = 0x1'0001'0116;
  std::vector<unsigned> others;
  std::ranges::copy_if(std::views::iota(0U, 1U << inputs), std::back_inserter(others),
                       [&](unsigned point) { return ((points >> point) & 1U) == 0; });
  std::ranges::stable_sort(others, {}, [&](unsigned point) {
    return count_ones(with_inputs_flipped(points, point) & around_zero);
  });
  others.resize(std::min(others.size(), most));
  return others;
}

}  // namespace

Ledger::Ledger(Survey& survey, Node top) : survey_(&survey) {
  weigh(top, Weight(1) << (widest - 1));
}

void Ledger::weigh(Node node, const Weight& more) {
  if (more == 0) {
    return;
  }
  Weight& weight = weights_[node];
  if (weight != 0) {
    by_place_.erase({lsb(weight), ~survey_->level(node), node});
  }
  weight += more;
  if (weight == 0) {
    weights_.erase(node);
    return;
  }
  by_place_.emplace(lsb(weight), ~survey_->level(node), node);
  fresh.insert(node);
  fresh.merge(waiting_[node]);
}

std::vector<Node> Ledger::deepest_at(unsigned place) const {
  std::vector<Node> nodes;
  for (const auto& [lowest, depth, node] : by_place_ | std::views::take(2)) {
    if (lowest == place) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

Ledger::Weight Ledger::coefficient(const Terms& terms, unsigned inputs) {
  Weight total = 0;
  for (const Term& term : terms) {
    if (const int times = term.coefficients[inputs]; times > 0) {
      total += term.weight * times;
    } else if (times < 0) {
      total -= term.weight * -times;
    }
  }
  return total;
}

// Each point has a term of the polynomial to itself, once those beneath it are settled. The linear
// terms are free, so the points are counted from one whose neighbours were seen.
Truth Ledger::filled(Terms terms, std::size_t at, unsigned origin) {
  for (Term& term : terms) {
    term.cut.truth = with_inputs_flipped(term.cut.truth, origin);
    term.coefficients = coefficients_of(term.cut);
  }
  Term& guessed = terms[at];
  const unsigned points = 1U << guessed.cut.size;
  for (unsigned point = 0; point < points; ++point) {
    if (((guessed.unseen >> (point ^ origin)) & 1U) == 0 || std::popcount(point) < 2 ||
        coefficient(terms, point) + guessed.weight != 0) {
      continue;
    }
    for (unsigned above = point; above < 64; above = (above + 1) | point) {
      guessed.coefficients[above] += std::popcount(above ^ point) % 2 == 0 ? 1 : -1;
      guessed.cut.truth |= above % points == point ? Truth{1} << above : 0;
    }
  }
  return with_inputs_flipped(guessed.cut.truth, origin);
}

std::optional<Ledger::Term> Ledger::term_of(const Window& window, Node node, bool guesses) const {
  const Weight weight = weights_.contains(node) ? weights_.at(node) : 0;
  Cut cut = window.cut;
  if (const std::optional<Truth> truth = guesses ? std::nullopt : window.truth_of(node)) {
    cut.truth = *truth;
    return Term{node, weight, cut};
  }
  const std::optional<std::array<Truth, 2>> values = survey_->finder.values_on(cut, node);
  if (!values) {
    return std::nullopt;
  }
  cut.truth = (*values)[1];
  return Term{node, weight, cut, ~((*values)[0] | (*values)[1])};
}

// A new digit has to take in all that is owed.
Ledger::Terms Ledger::terms_for(const Window& window, const Request& request) const {
  std::vector<Node> nodes{request.node};
  if (request.partner) {
    nodes.push_back(*request.partner);
  }
  if (std::ranges::any_of(nodes, [&](Node node) { return window.has_leaf(node); })) {
    return {};
  }
  if (request.weight) {
    std::ranges::copy_if(factors_, std::back_inserter(nodes), [&](Node factor) {
      return !window.has_leaf(factor) && factor != request.partner;
    });
  }
  Terms terms;
  for (const Node node : nodes) {
    const std::optional<Term> term = term_of(window, node, request.guesses && terms.empty());
    if (!term) {
      return {};
    }
    terms.push_back(*term);
  }
  if (!request.weight) {
    return terms;
  }
  terms[0].weight = *request.weight;
  for (const auto& [product, weight] : products_) {
    Cut cut = window.cut;
    cut.truth = always;
    for (const Node factor : product) {
      const auto term = std::ranges::find(terms, factor, &Term::node);
      cut.truth &= term == terms.end() ? *window.truth_of(factor) : term->cut.truth;
    }
    terms.push_back({0, weight, cut});
  }
  for (Term& term : terms) {
    term.unseen = factors_.contains(term.node) ? 0 : term.unseen;  // the products rest on it
  }
  return terms;
}

/// Each as a set of leaves.
std::vector<unsigned> Ledger::products_of(const Terms& terms, std::size_t most) const {
  const Cut& cut = terms[0].cut;
  unsigned shared = 0;
  for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
    shared |= survey_->is_shared(cut.nodes[leaf]) ? 1U << leaf : 0;
  }
  std::vector<unsigned> products;
  for (unsigned inputs = 1; inputs < 1U << cut.size && products.size() < most; ++inputs) {
    if (std::popcount(inputs) > ((inputs & ~shared) == 0 ? 2 : 1) &&
        coefficient(terms, inputs) != 0) {
      products.push_back(inputs);
    }
  }
  return products;
}

// Products are tolerated only if the digit is surely right: some leaf that it always changes with
// must be in none. Otherwise all leaves count as factors.
unsigned Ledger::count_factors(const Terms& terms, bool may_owe) const {
  unsigned factors = 0;
  for (const unsigned inputs : products_of(terms, may_owe ? SIZE_MAX : 1)) {
    factors |= inputs;
  }
  const Cut& cut = terms[0].cut;
  const bool is_sure =
      may_owe && std::ranges::any_of(std::views::iota(0U, cut.size), [&](unsigned leaf) {
        return ((factors >> leaf) & 1U) == 0 && is_parity_of(cut.truth, leaf);
      });
  return factors == 0 || is_sure ? count_ones(factors) : truth_inputs;
}

/// With those others of the window that leave the fewest factors. Empty if none will do.
Ledger::Terms Ledger::completed(const Terms& terms, const Window& window, unsigned most_factors) {
  constexpr std::size_t most_others = 5;
  constexpr std::size_t most_origins = 8;
  Terms others;
  for (const Window::Gate& gate : window.gates) {
    if (std::ranges::count(terms, gate.node, &Term::node) == 0) {
      wait(terms[0].node, gate.node);
      if (is_free(gate.node) && others.size() < most_others) {
        others.push_back(*term_of(window, gate.node, false));
      }
    }
  }
  const auto guessed = static_cast<std::size_t>(
      std::ranges::find_if(terms, [](const Term& term) { return term.unseen != 0; }) -
      terms.begin());
  const std::vector<unsigned> origins =
      guessed < terms.size()
          ? points_away_from(terms[guessed].unseen, window.cut.size,
                             most_factors > 0 || window.cut.size <= 3 ? most_origins : 1)
          : std::vector{0U};
  Terms best;
  unsigned fewest = most_factors + 1;
  for (std::size_t turn = 0; fewest > 0 && turn < origins.size() << others.size(); ++turn) {
    Terms all = terms;
    for (std::size_t rest = turn / origins.size(); rest != 0; rest &= rest - 1) {
      all.push_back(others[static_cast<std::size_t>(std::countr_zero(rest))]);
    }
    if (guessed < terms.size()) {
      Term& term = all[guessed];
      term.cut.truth = filled(all, guessed, origins[turn % origins.size()]);
      term.coefficients = coefficients_of(term.cut);
    }
    if (const unsigned factors = count_factors(all, most_factors > 0); factors < fewest) {
      best = std::move(all);
      fewest = factors;
    }
  }
  return best;
}

void Ledger::commit(const Terms& terms) {
  const Cut& cut = terms[0].cut;
  for (const Term& term : terms) {
    if (term.node == 0) {
      products_.clear();
      continue;
    }
    weigh(term.node, weights_.contains(term.node) ? Weight(0) - term.weight : 0);
    Cut& definition = definitions[term.node] = term.cut;
    // A factor keeps them, so that its products cancel before any leaf is multiplied out.
    if (!factors_.contains(term.node)) {
      definition.drop_unused_leaves();
    }
  }
  for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
    weigh(cut.nodes[leaf], coefficient(terms, 1U << leaf));
  }
  if (products_.empty()) {
    fresh.merge(std::exchange(factors_, {}));
  }
  for (const unsigned inputs : products_of(terms, SIZE_MAX)) {
    std::vector<Node> product;
    for (unsigned rest = inputs; rest != 0; rest &= rest - 1) {
      product.push_back(cut.nodes[static_cast<std::size_t>(std::countr_zero(rest))]);
    }
    factors_.insert(product.begin(), product.end());
    products_.emplace(std::move(product), coefficient(terms, inputs));
  }
}

bool Ledger::replace(const Window& window, const Request& request) {
  Terms terms = terms_for(window, request);
  terms = terms.empty() ? terms : completed(terms, window, request.most_factors);
  const auto holds = [&](const Term& term) {
    return term.node == 0 || window.truth_of(term.node) == term.cut.truth ||
           survey_->finder.confirms(term.node, term.cut);
  };
  if (terms.empty() || !std::ranges::all_of(terms, holds)) {
    return false;
  }
  commit(terms);
  return true;
}

}  // namespace relucc::mapping::words
