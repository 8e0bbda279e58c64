// Lemma 9 expands a quantifier into one copy of the formula for each value. Here the copies are
// made as a QBF solver would make them, so that most are never made at all: each is simplified,
// split into parts that share no quantified variable, and looked up among the parts already seen.

#include "relucc/readers/dimacs/quantifiers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "relucc/circuit/bit_logic.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/io/files.hpp"

namespace relucc {
namespace {

// Literals, with a 0 after each clause.
using Clauses = std::vector<std::int32_t>;

// Literals visited. It bounds time and memory alike, and unlike a clock it is repeatable.
constexpr std::size_t most_expansion_work = 200'000'000;
constexpr std::size_t most_expansion_depth = 1000;

struct ExpansionTooLarge {};

struct ClausesHash {
  std::size_t operator()(const Clauses& clauses) const {
    return std::hash<std::string_view>()(bytes_of(std::span(clauses)));
  }
};

template <typename Visit>
void for_each_clause(const Clauses& clauses, const Visit& visit) {
  for (auto start = clauses.begin(); start != clauses.end();) {
    const auto end = std::find(start, clauses.end(), 0);
    visit(std::span(start, end));
    start = end + 1;
  }
}

// With no repeated literal, and no clause that is always true: universal reduction needs that.
Clauses tidy_clauses(const DimacsFormula& formula) {
  Clauses clauses;
  for (std::size_t k = 0; k < formula.clause_count(); ++k) {
    Clauses clause(formula.clause(k).begin(), formula.clause(k).end());
    std::ranges::sort(clause);
    clause.erase(std::unique(clause.begin(), clause.end()), clause.end());
    if (std::ranges::none_of(clause, [&](std::int32_t literal) {
          return std::ranges::binary_search(clause, -literal);
        })) {
      clauses.insert(clauses.end(), clause.begin(), clause.end());
      clauses.push_back(0);
    }
  }
  return clauses;
}

class Expansion {
 public:
  Expansion(const DimacsFormula& formula, std::span<const std::int32_t> free, BitLogic& logic,
            bool splits_on_inputs)
      : logic_(&logic), splits_on_inputs_(splits_on_inputs), variables_(formula.variables + 1) {
    std::uint32_t level = 0;
    for (std::size_t k = 0; k < formula.prefix.size(); ++k) {
      const DimacsFormula::Block& block = formula.prefix[k];
      level += k == 0 || block.universal != formula.prefix[k - 1].universal ? 1 : 0;
      for (const std::int32_t variable : block.variables) {
        of(variable) = {.level = level, .universal = block.universal};
      }
    }
    for (std::size_t k = 0; k < free.size(); ++k) {
      of(free[k]).input = logic.builder().input(fmt::format("i{}", k), Type::bit());
    }
  }

  // The value of the clauses once `assumed` is true; 0 assumes nothing.
  Wire expand(Clauses clauses, std::int32_t assumed, std::size_t depth) {
    if (depth > most_expansion_depth) {
      throw ExpansionTooLarge();
    }
    if (!simplify(clauses, assumed)) {
      return logic_->constant(false);
    }
    std::vector<Wire> values;
    for (Clauses& part : split(clauses)) {
      const auto known = known_.find(part);
      values.push_back(known != known_.end() ? known->second : expand_part(part, depth));
      known_.try_emplace(std::move(part), values.back());
      if (values.back() == logic_->constant(false)) {
        break;
      }
    }
    return logic_->all(std::move(values));
  }

 private:
  struct Variable {
    std::uint32_t level = 0;  // 0 if it is free
    bool universal = false;
    Wire input{};
    // Scratch, which is zero between calls.
    std::int32_t truth = 0;  // the literal that holds
    std::uint8_t signs = 0;
    std::int32_t parent = 0;
    std::size_t part = 0;
    double score = 0;
  };

  Variable& of(std::int32_t literal) {
    return variables_[static_cast<std::size_t>(std::abs(literal))];
  }

  void charge(std::size_t work) {
    const std::size_t before = std::exchange(work_, work_ + work);
    if (work_ > most_expansion_work) {
      throw ExpansionTooLarge();
    }
    if (before >> 20U != work_ >> 20U) {
      report_progress("expanding quantifiers", work_, most_expansion_work);
    }
  }

  // Appends what is left of a clause. A universal literal goes too unless an existential one is
  // bound further in, since its player could otherwise make it false.
  void reduce_clause(std::span<const std::int32_t> clause, Clauses& rest) {
    std::uint32_t innermost = 0;
    for (const std::int32_t literal : clause) {
      const Variable& variable = of(literal);
      if (variable.truth == literal) {
        return;
      }
      if (variable.truth == 0 && !variable.universal) {
        innermost = std::max(innermost, variable.level);
      }
    }
    for (const std::int32_t literal : clause) {
      if (of(literal).truth == 0 && of(literal).level <= innermost) {
        rest.push_back(literal);
      }
    }
    rest.push_back(0);
  }

  // Finds the moves that a player may as well make: unit clauses, and variables of one sign.
  // False if a clause is empty.
  bool find_forced(const Clauses& clauses, Clauses& forced) {
    bool is_satisfiable = true;
    for_each_clause(clauses, [&](std::span<const std::int32_t> clause) {
      is_satisfiable = is_satisfiable && !clause.empty();
      if (clause.size() == 1 && of(clause[0]).level != 0) {
        forced.push_back(clause[0]);
      }
      for (const std::int32_t literal : clause) {
        of(literal).signs |= literal > 0 ? 1U : 2U;
      }
    });
    for (const std::int32_t literal : clauses) {
      const std::uint8_t signs = std::exchange(of(literal).signs, 0);
      if (of(literal).level != 0 && (signs == 1 || signs == 2)) {
        forced.push_back(of(literal).universal ? -literal : literal);
      }
    }
    return is_satisfiable;
  }

  // False if the clauses are.
  bool simplify(Clauses& clauses, std::int32_t assumed) {
    for (Clauses forced{assumed}; !forced.empty();) {
      charge(clauses.size() + 16);
      for (const std::int32_t literal : forced) {
        of(literal).truth = literal;
      }
      rest_.clear();
      for_each_clause(clauses, [&](auto clause) { reduce_clause(clause, rest_); });
      clauses = rest_;
      for (const std::int32_t literal : std::exchange(forced, {})) {
        of(literal).truth = 0;
      }
      if (!find_forced(clauses, forced)) {
        return false;
      }
    }
    return true;
  }

  // Union-find, with path halving.
  std::int32_t root(std::int32_t literal) {
    std::int32_t variable = std::abs(literal);
    while (of(variable).parent != 0) {
      std::int32_t& parent = of(variable).parent;
      parent = of(parent).parent == 0 ? parent : of(parent).parent;
      variable = parent;
    }
    return variable;
  }

  // Joins the clause's quantified variables, and returns their root: 0 if it has none.
  std::int32_t join(std::span<const std::int32_t> clause) {
    std::int32_t first = 0;
    for (const std::int32_t literal : clause) {
      const std::int32_t other = of(literal).level == 0 ? first : root(literal);
      if (first == 0) {
        first = other;
      } else if (other != first) {
        of(other).parent = first;
      }
    }
    return first;
  }

  // Smallest first. A clause with no quantified variable is a part of its own.
  std::vector<Clauses> split(const Clauses& clauses) {
    for_each_clause(clauses, [&](auto clause) { join(clause); });
    std::vector<Clauses> parts;
    for_each_clause(clauses, [&](std::span<const std::int32_t> clause) {
      const std::int32_t first = join(clause);
      if (first == 0 || of(first).part == 0) {
        parts.emplace_back();
        of(first).part = parts.size();
      }
      Clauses& part = parts[of(first).part - 1];
      part.insert(part.end(), clause.begin(), clause.end());
      part.push_back(0);
    });
    for (const std::int32_t literal : clauses) {
      of(literal).parent = 0;
      of(literal).part = 0;
    }
    charge(2 * clauses.size() + 32 * parts.size());
    std::ranges::stable_sort(parts, {}, &Clauses::size);
    return parts;
  }

  // An outermost variable that is in many short clauses; 0 if none is quantified.
  std::int32_t choose_variable(const Clauses& part) {
    for_each_clause(part, [&](std::span<const std::int32_t> clause) {
      for (const std::int32_t literal : clause) {
        of(literal).score += 1 / static_cast<double>(clause.size() * clause.size());
      }
    });
    std::int32_t best = 0;
    bool has_quantifier = false;
    for (const std::int32_t literal : part) {
      const Variable& variable = of(literal);
      has_quantifier = has_quantifier || variable.level != 0;
      if (literal != 0 && (variable.level != 0 || splits_on_inputs_) &&
          (best == 0 || std::pair(variable.level, -variable.score) <
                            std::pair(of(best).level, -of(best).score))) {
        best = std::abs(literal);
      }
    }
    for (const std::int32_t literal : part) {
      of(literal).score = 0;
    }
    return has_quantifier ? best : 0;
  }

  Wire clause_on_inputs(const Clauses& clause) {
    std::vector<Wire> bits;
    for (const std::int32_t literal : std::span(clause).first(clause.size() - 1)) {
      bits.push_back(literal > 0 ? of(literal).input : logic_->negate(of(literal).input));
    }
    return logic_->any(std::move(bits));
  }

  Wire expand_part(const Clauses& part, std::size_t depth) {
    const std::int32_t chosen = choose_variable(part);
    if (chosen == 0) {
      return clause_on_inputs(part);
    }
    const Variable variable = of(chosen);
    // Each player first tries the value that looks better for them.
    const bool is_mostly_positive =
        std::ranges::count(part, chosen) > std::ranges::count(part, -chosen);
    const std::int32_t literal = is_mostly_positive != variable.universal ? chosen : -chosen;
    const Wire first = expand(part, literal, depth + 1);
    if (variable.level != 0 && first == logic_->constant(!variable.universal)) {
      return first;
    }
    const Wire second = expand(part, -literal, depth + 1);
    if (first == second) {
      return first;
    }
    if (variable.level == 0) {
      return literal > 0 ? logic_->choose(variable.input, second, first)
                         : logic_->choose(variable.input, first, second);
    }
    return variable.universal ? logic_->all({first, second}) : logic_->any({first, second});
  }

  BitLogic* logic_;
  bool splits_on_inputs_;
  std::vector<Variable> variables_;
  std::unordered_map<Clauses, Wire, ClausesHash> known_;
  Clauses rest_;
  std::size_t work_ = 0;
};

std::optional<Circuit> try_expansion(const DimacsFormula& formula,
                                     std::span<const std::int32_t> free, bool splits_on_inputs) {
  CircuitBuilder builder;
  BitLogic logic(builder);
  try {
    Expansion expansion(formula, free, logic, splits_on_inputs);
    builder.output("o0", expansion.expand(tidy_clauses(formula), 0, 0));
  } catch (const ExpansionTooLarge&) {
    return std::nullopt;
  }
  return without_dead_gates(builder.circuit());
}

}  // namespace

// Splitting on the inputs too suits formulas whose quantified variables follow from them, as in a
// Tseitin encoding. It is tried second where inputs outnumber those variables, and else first.
std::optional<Circuit> eliminate_quantifiers(const DimacsFormula& formula,
                                             std::span<const std::int32_t> free) {
  const bool has_few_inputs = 2 * free.size() < formula.variables;
  std::optional<Circuit> circuit = try_expansion(formula, free, has_few_inputs);
  return circuit || free.empty() ? circuit : try_expansion(formula, free, !has_few_inputs);
}

}  // namespace relucc
