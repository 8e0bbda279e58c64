#include "relucc/runtime/native/straight_line.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "relucc/core/depth_first.hpp"

namespace relucc::planes {
namespace {

class Liner {
 public:
  Liner(const Logic& logic, std::size_t state)
      : gates_(logic.graph.gates().begin(), logic.graph.gates().end()),
        reads_(count_reads(gates_, logic.outputs)),
        planes_(gates_.size(), no_plane),
        line_{.inputs = logic.graph.inputs()},
        displaced_(line_.inputs + 1) {
    const std::size_t plain = logic.outputs.size() - state;
    for (std::size_t output = 0; output < logic.outputs.size(); ++output) {
      const std::size_t plane =
          output < plain ? line_.inputs + output : line_.inputs - state + output - plain;
      give_plane(logic.outputs[output], static_cast<std::uint32_t>(plane));
    }
  }

  StraightLine run() {
    DepthFirstOrder sorted(gates_.size(), "generating code");
    // In the order of their making, which follows the rows. Small gates wait until they are needed,
    // as the bits of a product's rows had better. Guarded ones wait until the state has been read.
    std::vector<Node> roots;
    std::map<Literal, std::vector<Node>> guarded;
    for (Node node = 0; node < gates_.size(); ++node) {
      if (const std::optional<Literal> enable = enable_of(node)) {
        guarded[*enable].push_back(node);
      } else if (planes_[node] != no_plane ||
                 (node < reads_.size() && reads_[node] != 0 && gates_[node].used().size() == 3)) {
        roots.push_back(node);
      }
    }
    is_guarded_.resize(gates_.size());
    for (const auto& [enable, nodes] : guarded) {
      for (const Node node : nodes) {
        is_guarded_[node] = nodes.size() > 1;
        roots.push_back(node);
      }
    }
    sorted.add(
        roots, [&](Node node) { return gates_[node].used(); },
        [&](Node /*node*/, Node fanin) {
          return fanin > line_.inputs ? std::optional(fanin) : std::nullopt;
        });
    list_readers(sorted.order);
    places_.resize(gates_.size());
    for (Node input = 0; input <= line_.inputs; ++input) {
      places_[input] = append({}, input == 0 ? no_plane : input - 1);
    }
    for (const Node node : sorted.order) {
      if (!is_guarded_[node]) {
        urgent_.push_back(node);
      } else if (const Literal enable = *enable_of(node); node == guarded[enable].back()) {
        emit_guarded(enable, guarded[enable]);
      }
      while (!urgent_.empty()) {
        const Node next = urgent_.back();
        urgent_.pop_back();
        if (places_[next] == 0) {
          emit(next);
        }
      }
    }
    return std::move(line_);
  }

 private:
  /// An output that cannot have its node to itself gets a gate that copies it.
  void give_plane(Literal output, std::uint32_t plane) {
    Node node = output.signal();
    if (plane < line_.inputs && output == Literal::of(plane + 1)) {
      return;
    }
    if (output.negated() || node <= line_.inputs || planes_[node] != no_plane) {
      gates_.push_back(
          {{node},
           static_cast<Table>((node == 0 ? 0 : input_table[0]) ^ (output.negated() ? 0xff : 0))});
      planes_.push_back(no_plane);
      node = static_cast<Node>(gates_.size() - 1);
    }
    planes_[node] = plane;
  }

  /// For a gate that only gives a bit of the next state: a fanin without which that stays as it is.
  [[nodiscard]] std::optional<Literal> enable_of(Node node) const {
    const auto& [fanins, table] = gates_[node];
    const auto own = std::ranges::find(fanins, planes_[node] + 1) - fanins.begin();
    if (planes_[node] >= line_.inputs || fanins[2] == 0 || own == 3 || reads_[node] != 1) {
      return std::nullopt;
    }
    for (std::size_t choice = 0; choice < 6; ++choice) {
      std::array<Table, 3> inputs = input_table;
      inputs[choice / 2] = choice % 2 == 0 ? 0 : 0xff;
      if (compose(table, inputs) == input_table[own]) {
        return Literal::of(fanins[choice / 2], choice % 2 != 0);
      }
    }
    return std::nullopt;
  }

  /// A gate whose bit of state still has other readers cannot be skipped, and comes afterwards.
  void emit_guarded(Literal enable, const std::vector<Node>& nodes) {
    Guard guard{line_.gates.size(), 0, Literal::of(places_[enable.signal()], enable.negated())};
    for (const Node node : nodes) {
      if (unread_[planes_[node] + 1] == 1) {
        place(node);
        ++guard.count;
      } else {
        urgent_.push_back(node);
      }
    }
    if (guard.count != 0) {
      line_.guards.push_back(guard);
    }
    for (const Node node : nodes) {
      follow(node);
    }
  }

  void list_readers(const std::vector<Node>& order) {
    unread_.resize(gates_.size());
    pending_.resize(gates_.size());
    for (const Node node : order) {
      for (const Node fanin : gates_[node].used()) {
        ++unread_[fanin];
        pending_[fanin] ^= node;
      }
    }
    ends_.resize(gates_.size());
    std::exclusive_scan(unread_.begin(), unread_.end(), ends_.begin(), 0U);
    readers_.resize(ends_.back() + unread_.back());
    for (const Node node : order) {
      for (const Node fanin : gates_[node].used()) {
        readers_[ends_[fanin]++] = node;
      }
    }
  }

  Node append(const Gate& gate, std::uint32_t plane) {
    line_.gates.push_back(gate);
    line_.planes.push_back(plane);
    return static_cast<Node>(line_.gates.size() - 1);
  }

  void emit(Node node) {
    place(node);
    follow(node);
  }

  void place(Node node) {
    Gate gate = gates_[node];
    for (Node& fanin : gate.fanins) {
      unread_[fanin] -= fanin == 0 ? 0 : 1;
      pending_[fanin] ^= node;
      fanin = places_[fanin];
    }
    const bool follows_guard =
        !line_.guards.empty() &&
        line_.guards.back().first + line_.guards.back().count == line_.gates.size();
    if (gate.fanins[2] != 0 && !is_guarded_[node] && !follows_guard &&
        gate.fanins == line_.gates.back().fanins) {
      gate = by_way_of_last(gate, gates_[node]).value_or(gate);
    }
    const std::uint32_t plane = planes_[node];
    const bool must_wait = plane < line_.inputs && unread_[plane + 1] != 0;
    places_[node] = append(gate, must_wait ? no_plane : plane);
    if (must_wait) {
      displaced_[plane + 1] = places_[node];
    }
  }

  /// Does what was waiting for the gate.
  void follow(Node node) {
    for (const Node fanin : gates_[node].used()) {
      if (unread_[fanin] == 0 && fanin <= line_.inputs && displaced_[fanin] != 0) {
        append({{std::exchange(displaced_[fanin], 0)}, input_table[0]}, fanin - 1);
      } else if (unread_[fanin] == 1) {
        hasten(pending_[fanin]);
      }
    }
    for (std::uint32_t at = ends_[node]; at-- > ends_[node - 1];) {
      hasten(readers_[at]);
    }
  }

  /// A carry can read its sum in place of one addend, whose register the sum may then overwrite.
  [[nodiscard]] std::optional<Gate> by_way_of_last(const Gate& gate, const Gate& original) const {
    const Table last = line_.gates.back().table;
    for (std::size_t input = 0; input < 3; ++input) {
      std::array<Table, 3> inputs = input_table;
      inputs[input] = last;
      // If the last gate is an XOR in this input, doing it again gives the input back.
      if (unread_[original.fanins[input]] == 0 && compose(last, inputs) == input_table[input]) {
        Gate changed{gate.fanins, compose(gate.table, inputs)};
        changed.fanins[input] = static_cast<Node>(line_.gates.size() - 1);
        return changed;
      }
    }
    return std::nullopt;
  }

  /// A gate that is ready goes at once, unless that would leave one more value waiting.
  void hasten(Node node) {
    const auto fanins = gates_[node].used();
    if (!is_guarded_[node] &&
        std::ranges::all_of(fanins, [&](Node fanin) { return places_[fanin] != 0; }) &&
        (unread_[node] == 0 ||
         std::ranges::any_of(fanins, [&](Node fanin) { return unread_[fanin] == 1; }))) {
      urgent_.push_back(node);
    }
  }

  std::vector<Gate> gates_;
  std::vector<std::uint32_t> reads_;
  std::vector<std::uint32_t> planes_;
  StraightLine line_;
  std::vector<Node> displaced_;  // by input: the value that waits for its plane
  std::vector<Node> places_;     // in the line
  std::vector<Node> readers_;    // of each node in turn, up to its entry in ends_
  std::vector<std::uint32_t> ends_;
  std::vector<std::uint32_t> unread_;
  std::vector<Node> pending_;  // the XOR of the readers to come, which names the last
  std::vector<Node> urgent_;
  std::vector<bool> is_guarded_;
};

}  // namespace

StraightLine line_up(const Logic& logic, std::size_t state) { return Liner(logic, state).run(); }

}  // namespace relucc::planes
