#include <algorithm>
#include <tuple>

#include "relucc/core/observer.hpp"
#include "relucc/mapping/cover/cubes.hpp"
#include "relucc/mapping/cover/cut.hpp"
#include "relucc/mapping/cover/wide.hpp"
#include "relucc/mapping/stages.hpp"

namespace relucc::mapping {
namespace {

constexpr std::size_t cuts_kept = 8;

enum class Aim : std::uint8_t { layers, flow, area };

struct RankedCut : Cut {
  std::pair<std::uint32_t, float> rank;
};

struct NodeCuts {
  std::vector<RankedCut> small;  // the node itself, and then the best first
  WideCuts wide;
};

/// A node that is affine in earlier ones, as a sum cell.
struct FreeForm {
  std::array<Pin, 4> pins;
  std::uint8_t size = 0;
  std::int32_t bias = 0;
};

/// The gate as a sum, if its first two fanins never take some pair of values.
std::optional<FreeForm> form_without_pair(Operation operation, std::span<const Literal> fanins,
                                          Truth first, Truth second) {
  for (const unsigned pair : {0U, 1U, 2U, 3U}) {
    const bool x = (pair & 1U) != 0;
    const bool y = (pair & 2U) != 0;
    if (((first ^ flip(!x)) & (second ^ flip(!y))) != 0) {
      continue;
    }
    // At most one of the two pins is 1, and the gate has its own value for each such case.
    const auto at = [&](bool a, bool b) {
      return static_cast<int>(apply(operation, a ? 1 : 0, b ? 1 : 0, 0));
    };
    FreeForm form{.bias = at(!x, !y)};
    for (const Pin pin :
         {Pin{fanins[0] ^ !x, at(x, !y) - form.bias}, Pin{fanins[1] ^ !y, at(!x, y) - form.bias}}) {
      if (pin.tag != 0) {
        form.pins[form.size++] = pin;
      }
    }
    return form;
  }
  return std::nullopt;
}

/// For each node, the loose value that its readers would take if each stayed the gate that it is.
std::vector<Use> likely_uses(const Logic& logic, const std::vector<std::uint32_t>& readers) {
  std::vector<std::array<std::uint32_t, 2>> by_sign(readers.size());
  for (Node node = 0; node < readers.size(); ++node) {
    if (readers[node] > 0 && logic.graph.operation(node) == Operation::conjunction) {
      for (const Literal fanin : logic.graph.fanins(node)) {
        ++by_sign[fanin.signal()][fanin.negated() ? 1 : 0];
      }
    }
  }
  std::vector<Use> uses(readers.size(), Use::exact);
  for (Node node = 0; node < readers.size(); ++node) {
    if (std::ranges::max(by_sign[node]) == readers[node]) {
      uses[node] = by_sign[node][0] > 0 ? Use::low : Use::high;
    }
  }
  return uses;
}

class Selector {
 public:
  Selector(const Logic& logic, const Settings& settings)
      : graph_(&logic.graph),
        settings_(&settings),
        graph_readers_(count_readers(logic)),
        expected_readers_(graph_readers_.begin(), graph_readers_.end()),
        likely_uses_(likely_uses(logic, graph_readers_)),
        loads_(graph_->size()),
        hardenings_(graph_->size()),
        wide_finder_(settings, loads_),
        cover_(logic, settings) {}

  Cover run() && {
    ProgressTurns turns("mapping", settings_->shallow ? 5 : 4);
    if (settings_->shallow) {
      pass(Aim::layers);
      turns.next();
      cover_.fix_depth();
    }
    for (const Aim aim : {Aim::flow, Aim::flow, Aim::area, Aim::area}) {
      pass(aim);
      turns.next();
    }
    return std::move(cover_);
  }

 private:
  using Score = std::tuple<std::uint32_t, float, std::uint32_t>;

  void pass(Aim aim) {
    aim_ = aim;
    cover_.plan_deadlines();
    Frontier<NodeCuts> frontier(graph_readers_);
    for (Node node = 1; node < graph_->size(); ++node) {
      report_turn("mapping", node, graph_->size());
      if (graph_readers_[node] > 0) {
        visit(node, frontier);
      }
    }
    if (aim != Aim::area) {
      cover_.recount();
    }
    for (Node node = 1; node < graph_->size(); ++node) {
      expected_readers_[node] =
          (expected_readers_[node] + 2 * static_cast<float>(cover_.readers(node))) / 3;
    }
  }

  void visit(Node node, Frontier<NodeCuts>& frontier) {
    node_ = node;
    use_ = cover_.readers(node) > 0 ? cover_.use(node) : likely_uses_[node];
    NodeCuts& cuts = frontier.open(node);
    const std::span<const Literal> fanins = graph_->fanins(node);
    std::array<const WideCuts*, 3> wide{};
    std::ranges::transform(fanins, wide.begin(),
                           [&](Literal fanin) { return &frontier[fanin.signal()].wide; });
    wide_finder_.find(graph_->operation(node), fanins, wide, cover_.deadline(node), cuts.wide);
    cuts.small.assign(1, {Cut::of(node), {}});
    if (!fanins.empty()) {
      find_small_cuts(frontier, cuts.small);
      choose(cuts);
      frontier.finish_reading(fanins);
    }
    const Cell& cell = cover_.cell(node);
    const float readers = std::max(expected_readers_[node], 1.0F);
    loads_[node] = {flow(cell) / readers, cover_.layer(node)};
    hardenings_[node] = {use_, (cover_.cost(cell.price) - cover_.cost(cell, use_)) / readers};
  }

  void find_small_cuts(const Frontier<NodeCuts>& frontier, std::vector<RankedCut>& cuts) {
    const Operation operation = graph_->operation(node_);
    const std::size_t most = operation == Operation::majority ? 4 : cuts_kept + 1;
    free_forms_.clear();
    bool is_affine = operation == Operation::majority;  // so far as it needs no more looking
    for_each_cut(
        *graph_, node_, settings_->cut_leaves,
        [&](Node fanin) {
          const std::vector<RankedCut>& all = frontier[fanin].small;
          return std::span(all).first(std::min(most, all.size()));
        },
        [&](const Cut& cut, Truth first, Truth second) {
          if (!is_affine) {
            if (auto form = form_without_pair(operation, graph_->fanins(node_), first, second)) {
              free_forms_.push_back(*form);
              is_affine = true;
            }
          }
          insert(cut, cuts);
        });
  }

  void insert(const Cut& cut, std::vector<RankedCut>& cuts) {
    if (std::any_of(cuts.begin() + 1, cuts.end(),
                    [&](const Cut& kept) { return kept.is_within(cut); })) {
      return;
    }
    Load load;
    for (const Node leaf : cut.leaves()) {
      load = load + loads_[leaf];
    }
    const bool is_late = load.layer >= cover_.deadline(node_);
    RankedCut ranked{cut, {aim_ == Aim::layers || is_late ? load.layer : 0, load.cost}};
    const bool is_full = cuts.size() > cuts_kept;
    const bool is_sum = note_adder_sum(cut);
    if (!is_sum && is_full && cuts.back().rank <= ranked.rank) {
      return;
    }
    ranked.rank.second += is_sum ? 0 : cover_.cost(table_price(cut, false));
    cuts.erase(std::remove_if(cuts.begin() + 1, cuts.end(),
                              [&](const Cut& kept) { return cut.is_within(kept); }),
               cuts.end());
    cuts.insert(
        std::ranges::upper_bound(cuts.begin() + 1, cuts.end(), ranked.rank, {}, &RankedCut::rank),
        ranked);
    cuts.resize(std::min(cuts.size(), cuts_kept + 1));
  }

  // For bits: a xor b = a + b - 2 and(a, b), and a xor b xor c = a + b + c - 2 majority(a, b, c).
  bool note_adder_sum(const Cut& cut) {
    const Truth parity = input_truth[0] ^ input_truth[1] ^ (cut.size == 3 ? input_truth[2] : 0);
    if (cut.truth != parity && cut.truth != ~parity) {
      return false;
    }
    const std::size_t known = free_forms_.size();
    for (const unsigned flips : {0U, 1U, 2U, 3U}) {
      const Literal a = Literal::of(cut.nodes[0], (flips & 1U) != 0);
      const Literal b = Literal::of(cut.nodes[1], (flips & 2U) != 0);
      const Literal c = Literal::of(cut.nodes[2]);
      const auto carry = cut.size == 3 ? graph_->find(Operation::majority, a, b, c)
                                       : graph_->find(Operation::conjunction, a, b);
      if (carry && carry->signal() < node_ && graph_readers_[carry->signal()] > 0) {
        const bool invert = (a.negated() != b.negated()) != (cut.truth != parity);
        const int sign = invert ? -1 : 1;
        free_forms_.push_back({{{{*carry, -2 * sign}, {a, sign}, {b, sign}, {c, sign}}},
                               static_cast<std::uint8_t>(cut.size + 1),
                               invert ? 1 : 0});
      }
    }
    return free_forms_.size() > known;
  }

  Price table_price(const Cut& cut, bool flat) {
    return cut.size <= 4 ? recipe_price(cut.truth, flat) : cube_sums_.price(cut.truth);
  }

  void choose(const NodeCuts& cuts) {
    is_exact_ = aim_ == Aim::area && cover_.readers(node_) > 0;
    if (is_exact_) {
      cover_.release(node_);
    }
    best_score_ = {no_deadline, 0, 0};
    if (cover_.cell(node_).shape != Shape::leaf) {
      consider(cover_.cell(node_));
    }
    consider_free_forms();
    consider_wide(cuts.wide);
    for (const Cut& cut : std::span(cuts.small).subspan(1)) {
      trial_.reset(Shape::table);
      trial_.truth = cut.truth;
      for (const Node leaf : cut.leaves()) {
        trial_.pins.push_back({Literal::of(leaf)});
      }
      consider_both_depths([&](bool flat) { return table_price(cut, flat); });
    }
    if (is_exact_) {
      cover_.restore();
      cover_.set(node_, best_);
    } else {
      cover_.set_uncounted(node_, best_);
    }
  }

  void consider_free_forms() {
    for (const FreeForm& form : free_forms_) {
      trial_.reset(Shape::sum);
      trial_.pins.assign(form.pins.begin(), form.pins.begin() + form.size);
      trial_.bias = form.bias;
      trial_.price = sum_price(form.size);
      consider(trial_);
    }
  }

  void consider_wide(const WideCuts& cuts) {
    for (const WideCut& cut : cuts.chains) {
      if (!cut.pins.empty()) {
        trial_.reset(Shape::chain);
        trial_.pins = cut.pins;
        consider_both_depths(
            [&](bool flat) { return chain_price(cut.margin, cut.pins.size(), flat); });
      }
    }
    for (const WideCut& cut : cuts.parities) {
      if (!cut.pins.empty()) {
        trial_.reset(Shape::parity);
        trial_.pins = cut.pins;
        consider_both_depths([&](bool flat) { return parity_price(cut.pins.size(), flat); });
      }
    }
  }

  template <typename PriceOf>
  void consider_both_depths(PriceOf price_of) {
    trial_.price = price_of(false);
    consider(trial_);
    const bool is_too_wide = settings_->sparse && trial_.shape == Shape::parity &&
                             trial_.pins.size() > widest_sparse_parity;
    if (settings_->shallow && trial_.price.layers > 1 && !is_too_wide) {
      trial_.flat = true;
      trial_.price = price_of(true);
      consider(trial_);
      trial_.flat = false;
    }
  }

  void consider(const Cell& cell) {
    if (cell.shape == Shape::table && cell.price.neurons > settings_->largest_table) {
      return;
    }
    const std::uint32_t layer = cover_.layer_of(cell);
    const std::uint32_t lateness =
        aim_ == Aim::layers || layer > cover_.deadline(node_) ? layer : 0;
    const auto [best_lateness, best_cost, best_layer] = best_score_;
    if (lateness > best_lateness) {
      return;
    }
    float cost = is_exact_ ? cover_.cost(cell, use_) : flow(cell);
    if (is_exact_) {
      constexpr float boundless = 1e9F;
      cost += cover_.revival(cell, lateness < best_lateness ? boundless : best_cost - cost);
    }
    if (const Score score{lateness, cost, layer}; score < best_score_) {
      best_score_ = score;
      best_ = cell;
    }
  }

  [[nodiscard]] float flow(const Cell& cell) const {
    float total = cover_.cost(cell, use_);
    for_each_use(cell, [&](Node node, Use use) {
      const auto [expected, hardening] = hardenings_[node];
      total += loads_[node].cost + (use == expected ? 0 : hardening);
    });
    return total;
  }

  const Graph* graph_;
  const Settings* settings_;
  std::vector<std::uint32_t> graph_readers_;
  std::vector<float> expected_readers_;
  std::vector<Use> likely_uses_;
  std::vector<Load> loads_;
  /// What a reader adds to a node's load by wanting another value than the one expected.
  std::vector<std::pair<Use, float>> hardenings_;
  WideCutFinder wide_finder_;
  CubeSums cube_sums_;
  Cover cover_;
  Aim aim_ = Aim::flow;

  // For the node whose turn it is.
  Node node_ = 0;
  Use use_ = Use::exact;
  bool is_exact_ = false;
  std::vector<FreeForm> free_forms_;
  Cell trial_;
  Cell best_;
  Score best_score_;
};

}  // namespace

Cover select_cells(const Logic& logic, const Settings& settings) {
  return Selector(logic, settings).run();
}

}  // namespace relucc::mapping
