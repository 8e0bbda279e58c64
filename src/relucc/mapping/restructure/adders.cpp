#include <algorithm>

#include "relucc/core/progress.hpp"
#include "relucc/mapping/cover/cut.hpp"
#include "relucc/mapping/stages.hpp"

namespace relucc::mapping {
namespace {

/// What a node turns out to be, on earlier nodes.
struct Finding {
  /// From the least wanted to the most.
  enum class Kind : std::uint8_t { as_written, and2, xor3, xor2, majority, copy };
  Kind kind = Kind::as_written;
  bool inverted = false;
  std::array<Literal, 3> inputs{};
};

Finding recognise(const Cut& cut) {
  using Kind = Finding::Kind;
  const bool at_zero = (cut.truth & 1U) != 0;
  const Truth normal = cut.truth ^ flip(at_zero);
  const auto inputs = [&](unsigned flips) {
    std::array<Literal, 3> result{};
    for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
      result[leaf] = Literal::of(cut.nodes[leaf], ((flips >> leaf) & 1U) != 0);
    }
    return result;
  };
  if (cut.size <= 1) {
    return {Kind::copy, at_zero, inputs(0)};
  }
  if (normal == (input_truth[0] ^ input_truth[1] ^ (cut.size == 3 ? input_truth[2] : 0))) {
    return {cut.size == 3 ? Kind::xor3 : Kind::xor2, at_zero, inputs(0)};
  }
  const Operation operation = cut.size == 3 ? Operation::majority : Operation::conjunction;
  for (unsigned flips = 0; flips < 4; ++flips) {
    const Truth truth = apply(operation, input_truth[0] ^ flip((flips & 1U) != 0),
                              input_truth[1] ^ flip((flips & 2U) != 0), input_truth[2]);
    if (truth == cut.truth || truth == ~cut.truth) {
      return {cut.size == 3 ? Kind::majority : Kind::and2, truth != cut.truth, inputs(flips)};
    }
  }
  return {};
}

class AdderFinder {
 public:
  explicit AdderFinder(const Logic& logic)
      : graph_(&logic.graph),
        readers_(count_readers(logic)),
        findings_(graph_->size()),
        rebuilder_(logic) {}

  Logic run() && {
    survey();
    std::ranges::sort(carries_, {}, &AdderFinder::nodes_of);
    for (const Sum& sum : sums_) {
      Finding& finding = findings_[sum.node];
      if (finding.kind <= Finding::Kind::xor3 && !carries_beside(sum.finding).empty()) {
        finding = sum.finding;
      }
    }
    return std::move(rebuilder_).finish(readers_, [&](Node node) {
      return build(node) ^ findings_[node].inverted;
    });
  }

 private:
  struct Sum {
    Node node;
    Finding finding;
  };

  static std::array<Node, 3> nodes_of(const Finding& finding) {
    return {finding.inputs[0].signal(), finding.inputs[1].signal(), finding.inputs[2].signal()};
  }

  [[nodiscard]] std::span<const Finding> carries_beside(const Finding& sum) const {
    return std::ranges::equal_range(carries_, nodes_of(sum), {}, &AdderFinder::nodes_of);
  }

  void survey() {
    constexpr std::size_t most_cuts = 10;
    Frontier<std::vector<Cut>> frontier(readers_);
    for (Node node = 1; node < graph_->size(); ++node) {
      report_turn("finding adders", node, graph_->size());
      if (readers_[node] == 0) {
        continue;
      }
      std::vector<Cut>& cuts = frontier.open(node);
      cuts.assign(1, Cut::of(node));
      if (graph_->operation(node) == Operation::leaf) {
        continue;
      }
      for_each_cut(
          *graph_, node, 3, [&](Node fanin) { return std::span(frontier[fanin]); },
          [&](const Cut& cut, Truth /*first*/, Truth /*second*/) {
            if (cuts.size() < most_cuts &&
                std::ranges::none_of(cuts, [&](const Cut& old) { return old.is_within(cut); })) {
              cuts.push_back(cut);
              note(node, recognise(cut));
            }
          });
      if (findings_[node].kind == Finding::Kind::majority) {
        carries_.push_back(findings_[node]);
      }
      frontier.finish_reading(graph_->fanins(node));
    }
  }

  void note(Node node, const Finding& finding) {
    if (finding.kind == Finding::Kind::xor3) {
      sums_.push_back({node, finding});
    }
    // The first conjunction found is the gate as written, and a later one is simpler.
    if (finding.kind > findings_[node].kind ||
        (finding.kind == Finding::Kind::and2 && findings_[node].kind == finding.kind)) {
      findings_[node] = finding;
    }
  }

  Literal build(Node node) {
    const Finding& finding = findings_[node];
    Graph& graph = rebuilder_.graph();
    const auto [a, b, c] = images(finding);
    switch (finding.kind) {
      case Finding::Kind::as_written:
        return rebuilder_.copy(node);
      case Finding::Kind::copy:
        return a;
      case Finding::Kind::and2:
        return graph.make_and(a, b);
      case Finding::Kind::majority:
        return graph.make_majority(a, b, c);
      default:
        break;
    }
    build_carries(node);
    if (finding.kind == Finding::Kind::xor2) {
      return graph.make_xor(a, b);
    }
    if (graph.find(Operation::parity, a, c)) {
      return graph.make_xor(graph.make_xor(a, c), b);
    }
    return graph.find(Operation::parity, b, c) ? graph.make_xor(graph.make_xor(b, c), a)
                                               : graph.make_xor(graph.make_xor(a, b), c);
  }

  /// Makes now the carries that the old graph has later than this sum.
  void build_carries(Node node);

  [[nodiscard]] std::array<Literal, 3> images(const Finding& finding) const {
    return {rebuilder_[finding.inputs[0]], rebuilder_[finding.inputs[1]],
            rebuilder_[finding.inputs[2]]};
  }

  const Graph* graph_;
  std::vector<std::uint32_t> readers_;
  std::vector<Finding> findings_;
  std::vector<Finding> carries_;
  std::vector<Sum> sums_;  // by node; every way in which it is a parity of three
  Rebuilder rebuilder_;
};

void AdderFinder::build_carries(Node node) {
  for (const Sum& sum : std::ranges::equal_range(sums_, node, {}, &Sum::node)) {
    for (const Finding& carry : carries_beside(sum.finding)) {
      const auto [a, b, c] = images(carry);
      rebuilder_.graph().make_majority(a, b, c);
    }
  }
  const Finding& finding = findings_[node];
  for (unsigned flips = 0; flips < 4 && finding.kind == Finding::Kind::xor2; ++flips) {
    const Literal a = finding.inputs[0] ^ ((flips & 1U) != 0);
    const Literal b = finding.inputs[1] ^ ((flips & 2U) != 0);
    if (graph_->find(Operation::conjunction, a, b)) {
      rebuilder_.graph().make_and(rebuilder_[a], rebuilder_[b]);
    }
  }
}

}  // namespace

Logic expose_adders(const Logic& logic) { return AdderFinder(logic).run(); }

}  // namespace relucc::mapping
