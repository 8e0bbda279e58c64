#include "relucc/runtime/logic/window.hpp"

#include <algorithm>

#include "relucc/logic/truth.hpp"

namespace relucc::planes {
namespace {

// Paths that fan out may meet again further back, so the search goes on a little past the limit.
constexpr std::size_t spare_leaves = 3;
constexpr std::size_t most_window_nodes = 28;

void split_points(std::span<const Window::Signal* const> signals, const Window::Signal& points,
                  std::uint32_t pattern, std::vector<std::uint32_t>& patterns) {
  if (signals.empty()) {
    patterns.push_back(pattern);
    return;
  }
  for (const bool value : {false, true}) {
    Window::Signal part;
    std::uint64_t any = 0;
    for (std::size_t word = 0; word < Window::words; ++word) {
      any |= part[word] = points[word] & ((*signals.back())[word] ^ flip(!value));
    }
    if (any != 0) {
      split_points(signals.first(signals.size() - 1), part, 2 * pattern + (value ? 1 : 0),
                   patterns);
    }
  }
}

}  // namespace

bool Window::open(std::span<const Gate> gates, std::span<const Node> roots) {
  stamps_.resize(gates.size());
  stamps_[0] = UINT64_MAX;  // so that a fanin that is not used needs no leaf
  first_stamp_ += nodes_.size();
  nodes_.clear();
  open_leaves_.clear();
  opened_.clear();
  for (const Node root : roots) {
    hold(gates, root);
  }
  const auto leaves = [&] { return nodes_.size() - opened_.size(); };
  const std::size_t widest = std::max(most_leaves, roots.size()) + spare_leaves;
  std::size_t best_size = 0;
  std::size_t best_opened = 0;
  do {
    if (leaves() <= most_leaves) {
      best_size = nodes_.size();
      best_opened = opened_.size();
    }
  } while (leaves() <= widest && nodes_.size() < most_window_nodes && deepen(gates));
  for (; nodes_.size() > best_size; nodes_.pop_back()) {
    stamps_[nodes_.back()] = 0;
  }
  if (best_size == 0) {
    return false;
  }
  signals_.resize(best_size);
  is_known_.assign(best_size, 1);
  for (const Node node : std::span(opened_).first(best_opened)) {
    is_known_[place(node)] = 0;
  }
  for (std::size_t at = 0, leaf = 0; at < best_size; leaf += is_known_[at++]) {
    for (std::size_t word = 0; word < words; ++word) {
      signals_[at][word] = input_word(leaf, word);
    }
  }
  for (const Node root : roots) {
    evaluate(gates, root);
  }
  return true;
}

void Window::add(Node node, const Gate& gate) {
  signals_.push_back(signal_of(gate));
  stamp(node);
}

std::vector<std::uint32_t> Window::patterns(std::span<const Node> nodes) const {
  std::vector<const Signal*> signals;
  signals.reserve(nodes.size());
  for (const Node node : nodes) {
    signals.push_back(&signal(node));
  }
  Signal everywhere;
  everywhere.fill(always);
  std::vector<std::uint32_t> found;
  found.reserve(std::size_t{1} << std::min(nodes.size(), most_leaves));
  split_points(signals, everywhere, 0, found);
  return found;
}

void Window::stamp(Node node) {
  stamps_[node] = first_stamp_ + nodes_.size();
  nodes_.push_back(node);
}

void Window::hold(std::span<const Gate> gates, Node node) {
  if (!holds(node)) {
    stamp(node);
    if (!gates[node].is_leaf()) {
      open_leaves_.push_back({node, gates[node].fanins});
    }
  }
}

bool Window::deepen(std::span<const Gate> gates) {
  if (open_leaves_.empty()) {
    return false;
  }
  // The fewest new leaves, and then the latest node. The leaf's place rides in the low byte.
  std::uint64_t best = UINT64_MAX;
  for (std::size_t at = 0; at < open_leaves_.size(); ++at) {
    const auto& [node, fanins] = open_leaves_[at];
    const std::uint64_t fresh = 3 - holds(fanins[0]) - holds(fanins[1]) - holds(fanins[2]);
    best = std::min(best, (fresh << 32U | ~node) << 8U | at);
  }
  const Leaf chosen = std::exchange(open_leaves_[best % 256], open_leaves_.back());
  open_leaves_.pop_back();
  opened_.push_back(chosen.node);
  for (const Node fanin : chosen.fanins) {
    hold(gates, fanin);
  }
  return true;
}

void Window::evaluate(std::span<const Gate> gates, Node node) {
  if (std::exchange(is_known_[place(node)], 1) == 0) {
    for (const Node fanin : gates[node].used()) {
      evaluate(gates, fanin);
    }
    signals_[place(node)] = signal_of(gates[node]);
  }
}

Window::Signal Window::signal_of(const Gate& gate) const {
  static constexpr Signal nowhere{};
  const auto fanin = [&](std::size_t input) -> const Signal& {
    return gate.fanins[input] == 0 ? nowhere : signal(gate.fanins[input]);
  };
  const Signal &a = fanin(0), &b = fanin(1), &c = fanin(2);
  Signal result;
  for (std::size_t word = 0; word < words; ++word) {
    result[word] = apply(gate.table, a[word], b[word], c[word]);
  }
  return result;
}

}  // namespace relucc::planes
