#include "relucc/mapping/words/plan.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/mapping/settings.hpp"
#include "relucc/mapping/words/leaves.hpp"
#include "relucc/mapping/words/peel/peel.hpp"

namespace relucc::mapping::words {
namespace {

/// Each as wide as it can be with a total under 2^bits. None if a single column is too tall.
std::vector<Limb> widest_limbs(std::span<const std::uint64_t> heights, int bits,
                               bool carries = true) {
  std::vector<Limb> limbs;
  std::uint64_t carry = 0;
  for (std::uint32_t place = 0; place < heights.size();) {
    Limb limb{place, 0, carries ? carry : 0};
    for (; place < heights.size() && std::cmp_less(limb.count, bits) &&
           (limb.most + (heights[place] << limb.count)) >> bits == 0;
         ++place) {
      limb.most += heights[place] << limb.count++;
    }
    if (limb.count == 0) {
      return {};
    }
    // The type of the carry knows only how many bits it has.
    carry = (std::bit_ceil(limb.most + 1) - 1) >> limb.count;
    limbs.push_back(limb);
  }
  return limbs;
}

std::vector<std::uint64_t> column_heights(std::span<const Row> rows, std::size_t width) {
  std::vector<std::uint64_t> heights(width);
  for (const Row& row : rows) {
    for (const Row::Term& term : row.terms) {
      ++heights[term.place];
    }
  }
  return heights;
}

// The fewest, and then the narrowest, which leave the most room in their rows.
std::vector<Limb> choose_limbs(std::span<const Row> rows, std::size_t width, int precision) {
  const std::vector<std::uint64_t> heights = column_heights(rows, width);
  std::vector<Limb> limbs = widest_limbs(heights, precision);
  for (int bits = precision - 1; bits > 0 && !limbs.empty(); --bits) {
    std::vector<Limb> narrower = widest_limbs(heights, bits);
    if (narrower.size() != limbs.size()) {
      break;
    }
    limbs = std::move(narrower);
  }
  return limbs;
}

// A digit takes two neurons, a limb's total one, and so does each gate of each part of a row.
float cost_of(const Plan& plan) {
  std::size_t neurons = 0;
  std::size_t terms = 0;
  for (const Limb& limb : plan.limbs) {
    neurons += 2 * std::bit_width(limb.most);
    for (const Row& row : plan.expansion.rows) {
      const std::size_t part = limb.part_of(row).size();
      neurons += part > 0 ? row.gates.size() : 0;
      terms += part;
    }
  }
  return static_cast<float>(neurons) + term_cost * static_cast<float>(terms);
}

/// About what the mapper would spend on a defined node. An adder's sum comes free with its carry,
/// and so, nearly, does a chain of carries that has no sums.
float worth_of(Node node, const Cut& cut, const Adders& adders) {
  const Adder* adder = adders.giving(node);
  if (adder == nullptr) {
    return adders.taps(node) == 0 ? 1 : 0.4F;  // a leaf, or one of several gates in a cell
  }
  return adders.is_sum(node) || adders.reads(adder->sum.signal()) == 0
             ? 0
             : static_cast<float>(cut.size - 1);
}

float worth_of(const Sum& sum, const Adders& adders) {
  return sum_of<float>(sum.definitions, [&](const auto& entry) {
    return worth_of(entry.first, entry.second, adders);
  });
}

std::optional<Plan> best_plan(Sum sum, const Adders& adders, int precision) {
  std::vector<Sum> variants = with_leaves_opened(sum, adders);
  variants.push_back(std::move(sum));
  std::optional<Plan> best;
  float most = 0;
  for (Sum& variant : variants) {
    const float worth = worth_of(variant, adders);
    const std::size_t width = variant.digits.size();
    std::optional<Expansion> expansion =
        worth - 2 * static_cast<float>(width) > most ? multiply_out(variant) : std::nullopt;
    if (!expansion) {
      continue;
    }
    std::vector<Limb> limbs = choose_limbs(expansion->rows, width, precision);
    Plan plan{std::move(variant), std::move(*expansion), std::move(limbs)};
    plan.cost = cost_of(plan);
    if (!plan.limbs.empty() && worth - plan.cost > most) {
      most = worth - plan.cost;
      best = std::move(plan);
    }
  }
  return best;
}

// As where a carry is looked ahead from low digits that nothing else wants. The search is short, so
// it may miss some. A carry that the rows depend on cannot come from the digits either.
void find_early_digits(Plan& plan, const Graph& graph) {
  std::vector<Node> digits = list_of(plan.sum.digits, &Literal::signal);
  std::ranges::sort(digits);
  const Node first =
      plan.sum.carries.empty() ? digits[0] : std::min(digits[0], plan.sum.carries.begin()->first);
  std::set<Node, std::greater<>> behind;
  for (const Node node : plan.expansion.order) {
    std::ranges::copy_if(plan.sum.definitions.at(node).leaves(),
                         std::inserter(behind, behind.end()),
                         [&](Node leaf) { return !plan.sum.definitions.contains(leaf); });
  }
  for (const Node node : behind) {  // it grows, but only by earlier nodes
    if (node < first || behind.size() > 16 * plan.expansion.order.size()) {
      break;
    }
    std::ranges::transform(graph.fanins(node), std::inserter(behind, behind.end()),
                           &Literal::signal);
  }
  std::erase_if(digits, [&](Node digit) { return !behind.contains(digit); });
  std::erase_if(plan.sum.carries, [&](const auto& carry) {
    return behind.contains(carry.first) || behind.contains(carry.second[0].signal());
  });
  plan.early_digits = std::move(digits);
}

/// The nodes that must still be computed as logic, with these plans in place.
std::vector<bool> remaining_logic(const Logic& logic, std::span<const Plan> plans) {
  const std::vector<std::uint32_t> owners = digit_owners(logic.graph, plans);
  std::vector<bool> remains(logic.graph.size());
  const auto carries = given_carries(plans);
  std::vector<bool> is_used(plans.size());
  std::vector<Node> waiting = list_of(logic.roots, &Literal::signal);
  while (!waiting.empty()) {
    const Node node = waiting.back();
    waiting.pop_back();
    if (owners[node] == 0 && !remains[node]) {
      remains[node] = true;
      std::ranges::transform(carries.contains(node) ? carries.at(node) : logic.graph.fanins(node),
                             std::back_inserter(waiting), &Literal::signal);
    } else if (owners[node] != 0 && !is_used[owners[node] - 1]) {
      is_used[owners[node] - 1] = true;
      for (const Row& row : plans[owners[node] - 1].expansion.rows) {
        waiting.insert(waiting.end(), row.gates.begin(), row.gates.end());
        for (const Row::Term& term : row.terms) {
          waiting.push_back(term.bit.signal());
        }
      }
    }
  }
  return remains;
}

// Plans that share an adder share what it saves, and it saves nothing while other logic reads it.
void count_savings(const Logic& logic, const Adders& adders, std::span<Plan> plans) {
  const std::vector<bool> remains = remaining_logic(logic, plans);
  std::vector<float> sharers(logic.graph.size());
  for (const Plan& plan : plans) {
    for (const Node node : plan.expansion.order) {
      ++sharers[node];
    }
  }
  for (Plan& plan : plans) {
    plan.saving = sum_of<float>(plan.expansion.order, [&](Node node) {
      return remains[node] ? 0
                           : worth_of(node, plan.sum.definitions.at(node), adders) / sharers[node];
    });
  }
}

// A plan that is dropped keeps its adders, which may spoil another.
void drop_losses(std::vector<Plan>& plans, const Logic& logic, const Adders& adders) {
  for (int round = 0; round < 4 && !plans.empty(); ++round) {
    count_savings(logic, adders, plans);
    if (std::erase_if(plans, [](const Plan& plan) { return plan.saving <= plan.cost; }) == 0) {
      break;
    }
  }
}

std::vector<Plan> plans_for(std::vector<Sum> sums, const Logic& logic, const Adders& adders,
                            NumberFormat format) {
  // As for the gadgets, longer rows would save few neurons, and lose float32.
  const int precision = std::min(traits(format).precision, traits(NumberFormat::float32).precision);
  std::vector<Plan> plans;
  for (std::size_t at = 0; at < sums.size(); ++at) {
    report_progress("planning sums", at, sums.size());
    if (std::optional<Plan> plan = best_plan(std::move(sums[at]), adders, precision)) {
      find_early_digits(*plan, logic.graph);
      plans.push_back(std::move(*plan));
    }
  }
  drop_losses(plans, logic, adders);
  return plans;
}

/// The carry of each full adder that remains and takes the sum of another, as those of a tree do.
std::vector<Node> tree_carries(const Adders& adders, const std::vector<bool>& remains) {
  const auto is_inner_sum = [&](Literal bit) {
    return adders.is_sum(bit.signal()) && adders.taps(bit.signal()) == 0;
  };
  std::vector<Node> carries;
  for (const Adder& adder : adders.all()) {
    if (remains[adder.sum.signal()] && remains[adder.carry.signal()] &&
        adder.operands().size() == 3 && std::ranges::any_of(adder.inputs, is_inner_sum)) {
      carries.push_back(adder.carry.signal());
    }
  }
  std::ranges::sort(carries);
  return carries;
}

/// Whether it takes in several of these carries, which are sorted, as if it lacked its low columns.
bool is_partial(const Plan& plan, std::span<const Node> carries) {
  constexpr std::ptrdiff_t fewest = 3;
  const auto is_carry = [&](Node node) { return std::ranges::binary_search(carries, node); };
  return std::ranges::count_if(plan.expansion.order, [&](Node node) {
           return std::ranges::any_of(plan.sum.definitions.at(node).leaves(), is_carry);
         }) >= fewest;
}

float gain_of(std::span<const Plan> plans) {
  return sum_of<float>(plans, [](const Plan& plan) { return plan.saving - plan.cost; });
}

/// Peeling is slow, so a large graph is spared it if its plans gain more than these carries could.
bool is_worth_peeling(const Graph& graph, std::span<const Plan> plans, std::size_t carries) {
  constexpr std::size_t fewest_carries = 16;
  constexpr std::size_t large_graph = 50'000;
  constexpr std::size_t most_gain_a_carry = 4;
  return carries >= fewest_carries &&
         (graph.size() < large_graph ||
          gain_of(plans) < static_cast<float>(most_gain_a_carry * carries));
}

/// Adds to the plans each other one that has no digit among their nodes.
void add_plans_apart(std::vector<Plan>& plans, std::span<const Plan> others, const Graph& graph) {
  std::vector<bool> is_taken(graph.size());
  for (const Plan& plan : plans) {
    std::ranges::for_each(plan.expansion.order, [&](Node node) { is_taken[node] = true; });
  }
  std::ranges::copy_if(others, std::back_inserter(plans), [&](const Plan& other) {
    return std::ranges::none_of(other.sum.digits,
                                [&](Literal digit) -> bool { return is_taken[digit.signal()]; });
  });
}

}  // namespace

std::span<const Row::Term> Limb::part_of(const Row& row) const {
  return {std::ranges::lower_bound(row.terms, first, {}, &Row::Term::place),
          std::ranges::lower_bound(row.terms, first + count, {}, &Row::Term::place)};
}

std::vector<Plan> plan_sums(Logic& logic, NumberFormat format) {
  Adders adders(logic);
  std::vector<Plan> plans = plans_for(find_sums(adders), logic, adders, format);
  const std::vector<Node> carries = tree_carries(adders, remaining_logic(logic, plans));
  if (!is_worth_peeling(logic.graph, plans, carries.size())) {
    return plans;
  }
  std::vector<Node> starts = carries;
  for (const Plan& plan : plans) {
    if (is_partial(plan, carries)) {
      starts.push_back(plan.sum.digits.back().signal());
    }
  }
  std::vector<Sum> sums = peel_sums(logic, starts);
  adders.see_new_gates();
  std::vector<Plan> peeled = plans_for(std::move(sums), logic, adders, format);
  add_plans_apart(peeled, plans, logic.graph);
  drop_losses(peeled, logic, adders);
  // The forecasts are rough, so a slight gain is not believed.
  return gain_of(peeled) > 1.02F * gain_of(plans) ? peeled : plans;
}

bool part_limbs(std::span<Plan> plans, NumberFormat format) {
  // In float32, a total of so many bits gives up three digits a layer, and a wider one in two.
  const int bits = std::min(12, traits(format).precision);
  for (Plan& plan : plans) {
    std::vector<Limb> limbs =
        widest_limbs(column_heights(plan.expansion.rows, plan.sum.digits.size()), bits, false);
    if (plan.limbs.size() > 1 && limbs.size() > 1) {
      plan.limbs = std::move(limbs);
      plan.is_parted = true;
    }
  }
  return std::ranges::any_of(plans, &Plan::is_parted);
}

std::map<Node, std::array<Literal, 2>> given_carries(std::span<const Plan> plans) {
  std::map<Node, std::array<Literal, 2>> carries;
  for (const Plan& plan : plans) {
    carries.insert(plan.sum.carries.begin(), plan.sum.carries.end());
  }
  return carries;
}

std::vector<std::uint32_t> digit_owners(const Graph& graph, std::span<const Plan> plans) {
  std::vector<std::uint32_t> owners(graph.size());
  for (std::uint32_t number = 1; const Plan& plan : plans) {
    for (const Literal digit : plan.sum.digits) {
      owners[digit.signal()] =
          std::ranges::binary_search(plan.early_digits, digit.signal()) ? 0 : number;
    }
    ++number;
  }
  return owners;
}

}  // namespace relucc::mapping::words
