// A gate can be computed from some *divisors*, which are other nodes of its window, just if they
// differ between every two points at which the gate does. Each such pair of points is a
// *constraint*: the set of divisors that tell them apart, of which one must be chosen. A few
// constraints rule out nearly every choice, so they are collected only as choices fail.

#include <algorithm>
#include <bit>
#include <optional>

#include "relucc/core/progress.hpp"
#include "relucc/logic/truth.hpp"
#include "relucc/runtime/logic/optimise.hpp"
#include "relucc/runtime/logic/window.hpp"

namespace relucc::planes {
namespace {

/// Some nodes of a window, with a bit for each.
using Divisors = std::uint64_t;

constexpr std::size_t most_divisors = 64;
constexpr std::size_t most_readers_tried = 12;
constexpr std::size_t most_constraints = 48;

/// Finds gates that equal the first node of a window.
class DivisorSearch {
 public:
  void start(const Window& window) {
    signals_.clear();
    for (const Node node : window.nodes()) {
      signals_.push_back(&window.signal(node));
    }
    nodes_ = window.nodes();
    constraints_.clear();
  }

  /// One with no more than this many fanins, all among the allowed.
  std::optional<Gate> find(Divisors allowed, int fanins, Divisors chosen = 0) {
    for (std::size_t met = 0;;) {
      // The last divisor must meet all the open constraints; before that, the tightest will do.
      Divisors options = allowed;
      bool is_open = false;
      for (const Divisors constraint : std::span(constraints_).subspan(met)) {
        if ((constraint & chosen) == 0) {
          const Divisors some = constraint & allowed;
          options = fanins <= 1                                          ? options & some
                    : !is_open || count_ones(some) < count_ones(options) ? some
                                                                         : options;
          is_open = true;
        }
      }
      if (is_open) {
        return fanins == 0 ? std::nullopt : branch(allowed, fanins, chosen, options);
      }
      met = constraints_.size();
      if (met == most_constraints) {
        return std::nullopt;
      }
      if (const std::optional<Gate> gate = check(chosen)) {
        return gate;
      }
    }
  }

 private:
  std::optional<Gate> branch(Divisors allowed, int fanins, Divisors chosen, Divisors options) {
    for (; options != 0; options &= options - 1) {
      const Divisors next = options & -options;
      allowed ^= next;
      if (const std::optional<Gate> gate = find(allowed, fanins - 1, chosen | next)) {
        return gate;
      }
    }
    return std::nullopt;
  }

  /// The gate on these divisors, or else a new constraint that they fail.
  std::optional<Gate> check(Divisors chosen) {
    Gate gate;
    std::array<const Window::Signal*, 3> inputs{};
    std::size_t count = 0;
    for (; chosen != 0; chosen &= chosen - 1, ++count) {
      gate.fanins[count] = nodes_[std::countr_zero(chosen)];
      inputs[count] = signals_[std::countr_zero(chosen)];
    }
    for (unsigned values = 0; values < 8; ++values) {
      Window::Signal on = *signals_[0];
      Window::Signal off;
      for (std::size_t word = 0; word < Window::words; ++word) {
        std::uint64_t points = always;
        for (std::size_t input = 0; input < count; ++input) {
          points &= (*inputs[input])[word] ^ flip((values >> input) % 2 == 0);
        }
        off[word] = points & ~on[word];
        on[word] &= points;
      }
      if (on != Window::Signal{} && off != Window::Signal{}) {
        constrain(on, off);
        return std::nullopt;
      }
      gate.table |= (on != Window::Signal{} ? 1U : 0U) << values;
    }
    return gate;
  }

  static std::size_t first_point(const Window::Signal& points) {
    const auto* const word = std::ranges::find_if(points, [](auto each) { return each != 0; });
    return 64 * static_cast<std::size_t>(word - points.data()) + std::countr_zero(*word);
  }

  /// Points that differ in one leaf are the hardest to tell apart, so they make the best.
  void constrain(const Window::Signal& on, const Window::Signal& off) {
    for (std::size_t turn = 0; turn < Window::most_leaves; ++turn) {
      const std::size_t step = std::size_t{1} << (leaf_++ % Window::most_leaves);
      Window::Signal pairs;
      for (std::size_t word = 0; word < Window::words; ++word) {
        const Truth high = step < 64 ? input_truth[std::countr_zero(step)] : 0;
        pairs[word] =
            on[word] & (step < 64 ? (off[word] & high) >> step | (off[word] & ~high) << step
                                  : off[word ^ (step / 64)]);
      }
      if (pairs != Window::Signal{}) {
        constrain(first_point(pairs), first_point(pairs) ^ step);
        return;
      }
    }
    constrain(first_point(on), first_point(off));
  }

  void constrain(std::size_t point, std::size_t other) {
    Divisors differing = 0;
    for (std::size_t place = 0; place < signals_.size(); ++place) {
      const Window::Signal& signal = *signals_[place];
      differing |= ((signal[point / 64] >> point % 64) ^ (signal[other / 64] >> other % 64)) % 2
                   << place;
    }
    constraints_.push_back(differing);
  }

  std::span<const Node> nodes_;
  std::vector<const Window::Signal*> signals_;
  std::vector<Divisors> constraints_;
  std::size_t leaf_ = 0;
};

class Resubstituter {
 public:
  explicit Resubstituter(const Logic& logic)
      : logic_(logic),
        gates_(logic.graph.gates().begin(), logic.graph.gates().end()),
        reads_(count_reads(gates_, logic.outputs)),
        last_reading_(gates_.size()) {
    for (Node node = 0; node < gates_.size(); ++node) {
      note_readings(node);
    }
  }

  Logic run() {
    for (Node node = 0; node < gates_.size(); ++node) {
      report_turn("optimising", node, gates_.size());
      if (reads_[node] != 0 && !gates_[node].is_leaf() && window_.open(gates_, {&node, 1})) {
        add_neighbours(node);
        search_.start(window_);
        if (const std::optional<Gate> gate = better_gate(node)) {
          replace(node, *gate);
        }
      }
    }
    return rebuild(logic_, gates_);
  }

 private:
  /// A link in the list of the gates that read a node, or once did.
  struct Reading {
    Node reader;
    std::uint32_t earlier;
  };

  void note_readings(Node node) {
    for (const Node fanin : gates_[node].used()) {
      readings_.push_back({node, last_reading_[fanin]});
      last_reading_[fanin] = static_cast<std::uint32_t>(readings_.size() - 1);
    }
  }

  /// Adds the gates that read nothing but the window, and do not depend on its root.
  void add_neighbours(Node root) {
    const auto is_divisor = [&](Node node) { return node != root && window_.holds(node); };
    for (std::size_t place = 1; place < window_.nodes().size(); ++place) {
      std::uint32_t link = last_reading_[window_.nodes()[place]];
      for (std::size_t tried = 0; link != 0 && tried < most_readers_tried; ++tried) {
        const Node reader = readings_[link].reader;
        link = readings_[link].earlier;
        if (window_.nodes().size() < most_divisors && reads_[reader] != 0 &&
            !window_.holds(reader) && std::ranges::all_of(gates_[reader].used(), is_divisor)) {
          window_.add(reader, gates_[reader]);
        }
      }
    }
  }

  [[nodiscard]] Divisors divisor(Node node) const { return Divisors{1} << window_.place(node); }

  /// The node, and those of the window that nothing else depends on.
  Divisors private_cone(Node node) {
    Divisors cone = divisor(node);
    if (std::ranges::all_of(gates_[node].used(), [&](Node each) { return window_.holds(each); })) {
      for (const Node fanin : gates_[node].used()) {
        cone |= reads_[fanin] == 1 && !gates_[fanin].is_leaf() ? private_cone(fanin) : 0;
      }
    }
    return cone;
  }

  std::optional<Gate> better_gate(Node node) {
    Divisors others = 0;
    for (std::size_t place = 1; place < window_.nodes().size(); ++place) {
      // A gate with one fanin is only waiting for its readers to go round it.
      others |= gates_[window_.nodes()[place]].used().size() == 1 ? 0 : Divisors{1} << place;
    }
    const Divisors cone = private_cone(node);
    const int fanins = static_cast<int>(gates_[node].used().size());
    std::optional<Gate> gate = search_.find(others, 1);
    if (!gate && cone != 1) {
      gate = search_.find(others & ~cone, 2);
      gate = gate ? gate : search_.find(others & ~cone, 3);
    }
    for (const Node fanin : gates_[node].used()) {
      if (!gate && (cone & divisor(fanin)) != 0 && count_ones(cone) > 2) {
        gate = search_.find(others & ~divisor(fanin), 3);
      }
    }
    // The rest frees nothing now, but may let a later gate do so.
    if (!gate && fanins == 3) {
      gate = search_.find(others, 2);
    }
    for (const Node fanin : gates_[node].used()) {
      if (!gate && reads_[fanin] == 2 && !gates_[fanin].is_leaf()) {
        gate = search_.find(others & ~divisor(fanin), 3);
      }
    }
    return gate;
  }

  void replace(Node node, const Gate& gate) {
    for (const Node fanin : gate.used()) {
      ++reads_[fanin];
    }
    std::vector<Gate> unread{std::exchange(gates_[node], gate)};
    while (!unread.empty()) {
      const Gate gone = unread.back();
      unread.pop_back();
      for (const Node fanin : gone.used()) {
        if (--reads_[fanin] == 0) {
          unread.push_back(gates_[fanin]);
        }
      }
    }
    note_readings(node);
  }

  const Logic& logic_;
  std::vector<Gate> gates_;
  std::vector<std::uint32_t> reads_;
  std::vector<std::uint32_t> last_reading_;
  std::vector<Reading> readings_{Reading{}};
  Window window_;
  DivisorSearch search_;
};

}  // namespace

Logic resubstitute(const Logic& logic) { return Resubstituter(logic).run(); }

Logic optimise(const Logic& logic) {
  return resubstitute(cover(resubstitute(cover(share_pairs(logic)))));
}

}  // namespace relucc::planes
