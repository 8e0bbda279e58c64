// Bits that wait many layers for their next reader travel together, as P = Σ 2^j b_j. For P in
// [0, 2h), the top bit is r(1 - r(h - P)), and P less h times that bit holds the others.

#include <algorithm>
#include <map>

#include "relucc/core/progress.hpp"
#include "relucc/passes/amend.hpp"
#include "relucc/passes/carry.hpp"

namespace relucc {
namespace {

/// Seven bits are exact in every number format, and more would take long to unpack.
constexpr std::size_t most_packed_bits = 7;
constexpr std::int64_t shortest_packed_wait = 16;
/// How many packs on either side of a wait are weighed for it.
constexpr int packs_weighed = 8;

/// A bit that is at hand in layer `from`, and next needed in layer `until`.
struct Wait {
  std::uint32_t value = 0;
  std::int64_t from = 0;
  std::int64_t until = 0;

  [[nodiscard]] std::int64_t length() const { return until - from; }
};

/// In the order in which the bits are needed, which is from the top bit down.
using Pack = std::vector<Wait>;

std::vector<Wait> long_waits(const EditableNetwork& network) {
  std::vector<std::int64_t> at_hand(network.size());
  std::vector<Wait> waits;
  for (const std::uint32_t row : network.rows_by_layer()) {
    at_hand[row] = network[row].layer;
    for (const Term& term : network[row].row.terms()) {
      const Wait wait{term.source, at_hand[term.source], at_hand[row] - 1};
      at_hand[term.source] = wait.until;
      if (wait.length() >= shortest_packed_wait && network.range(term.source) == bit_range) {
        waits.push_back(wait);
      }
    }
  }
  return waits;
}

/// The layer in which each bit comes out: two after the one before it, but the last is what
/// remains.
std::vector<std::int64_t> unpacking_layers(const Pack& pack) {
  std::vector<std::int64_t> layers(pack.size(), pack.back().until);
  for (std::size_t bit = pack.size() - 1; bit-- > 0;) {
    layers[bit] = std::min(pack[bit].until, layers[bit + 1] - (bit + 2 == pack.size() ? 1 : 2));
  }
  return layers;
}

/// Neurons saved; none if the pack would not be full before unpacking has to start.
std::int64_t saving(const Pack& pack) {
  const std::vector<std::int64_t> layers = unpacking_layers(pack);
  const auto [first, last] = std::ranges::minmax(pack, {}, &Wait::from);
  if (layers.front() < last.from + 3) {
    return 0;
  }
  std::int64_t saved = first.from - pack.back().until - 2 * (std::ssize(pack) - 1);
  for (std::size_t bit = 0; bit < pack.size(); ++bit) {
    saved += layers[bit] - pack[bit].from;
  }
  return saved;
}

Pack joined(Pack pack, const Wait& wait) {
  pack.insert(std::ranges::upper_bound(pack, wait.until, {}, &Wait::until), wait);
  return pack;
}

/// Longest first, each wait joins the nearby pack in which it saves the most, if that is at least
/// half its copies.
std::vector<Pack> choose_packs(std::vector<Wait> waits) {
  std::ranges::stable_sort(waits, std::greater(), &Wait::length);
  std::vector<Pack> packs;
  std::multimap<std::int64_t, std::size_t> open;  // by the middle of their first wait
  for (std::size_t turn = 0; turn < waits.size(); ++turn) {
    report_turn("packing bits", turn, waits.size());
    const Wait& wait = waits[turn];
    const std::int64_t middle = (wait.from + wait.until) / 2;
    auto best = open.end();
    std::int64_t most = wait.length() / 2;
    auto candidate = std::ranges::prev(open.lower_bound(middle), packs_weighed, open.begin());
    for (int count = 0; count < 2 * packs_weighed && candidate != open.end();
         ++count, ++candidate) {
      const Pack& pack = packs[candidate->second];
      if (const std::int64_t saved = saving(joined(pack, wait)) - saving(pack); saved > most) {
        most = saved;
        best = candidate;
      }
    }
    if (best == open.end()) {
      open.emplace(middle, packs.size());
      packs.push_back({wait});
      continue;
    }
    Pack& pack = packs[best->second];
    pack = joined(std::move(pack), wait);
    if (pack.size() == most_packed_bits) {
      open.erase(best);
    }
  }
  std::erase_if(packs, [](const Pack& pack) { return pack.size() == 1; });
  return packs;
}

class Packer {
 public:
  explicit Packer(EditableNetwork& network) : network_(network), first_new_(network.size()) {}

  void add(const Pack& pack) { unpack(pack, gather(pack)); }

  /// Rows were written over the original bits; this points each at the latest to be unpacked.
  bool finish() {
    Substitutes substitutes;
    for (const auto& [key, node] : unpacked_) {
      substitutes[node] = Affine::of(node) - Affine::of(holder(key.first, key.second));
    }
    for (std::uint32_t id = network_.inputs(); id < network_.size(); ++id) {
      Node& node = network_[id];
      std::vector<Term> terms(node.row.terms().begin(), node.row.terms().end());
      for (Term& term : terms) {
        term.source = holder(term.source, node.layer);
      }
      node.row = {std::move(terms), node.row.bias()};
    }
    return unpacked_.empty() || amend_record(network_, first_new_, substitutes);
  }

 private:
  [[nodiscard]] std::uint32_t holder(std::uint32_t value, std::int64_t reader_layer) const {
    const auto next = unpacked_.lower_bound({value, reader_layer});
    return next != unpacked_.begin() && std::prev(next)->first.first == value
               ? std::prev(next)->second
               : value;
  }

  std::uint32_t add_neuron(const Affine& row, const Range& claim, Role role, std::int64_t layer) {
    return network_.add({row, claim, {}, role, static_cast<std::uint32_t>(layer)});
  }

  /// Each bit joins as soon as it can, though the first waits for the second.
  std::uint32_t gather(const Pack& pack) {
    std::map<std::int64_t, Affine> arrivals;
    for (std::size_t bit = 0; bit < pack.size(); ++bit) {
      arrivals[pack[bit].from + 1].add(Affine::of(pack[bit].value),
                                       power_of_two(static_cast<int>(pack.size() - 1 - bit)));
    }
    Affine total;
    for (const auto& [layer, arriving] : arrivals) {
      total += arriving;
      if (total.terms().size() > 1) {
        total = Affine::of(add_neuron(total, network_.range_of(total), Role::copy, layer));
      }
    }
    return total.terms()[0].source;
  }

  void unpack(const Pack& pack, std::uint32_t rest) {
    const std::vector<std::int64_t> layers = unpacking_layers(pack);
    for (std::size_t bit = 0; bit + 1 < pack.size(); ++bit) {
      const double half = power_of_two(static_cast<int>(pack.size() - 1 - bit));
      // If the rest is made in the very layer that tests it, the test works it out too.
      const bool is_ready = network_[rest].layer < layers[bit] - 1;
      const std::uint32_t shortfall =
          add_neuron(half - (is_ready ? Affine::of(rest) : network_[rest].row), {1 - half, half, 0},
                     Role::logic, layers[bit] - 1);
      const std::uint32_t top =
          add_neuron(1 - Affine::of(shortfall), {1 - half, 1, 0}, Role::logic, layers[bit]);
      unpacked_[{pack[bit].value, pack[bit].until}] = top;
      rest = add_neuron(Affine::of(rest) - half * Affine::of(top), {0, half - 1, 0}, Role::copy,
                        layers[bit] + 1);
    }
    unpacked_[{pack.back().value, pack.back().until}] = rest;
  }

  EditableNetwork& network_;
  std::uint32_t first_new_;
  /// By the bit, and the layer in which it is needed again.
  std::map<std::pair<std::uint32_t, std::int64_t>, std::uint32_t> unpacked_;
};

}  // namespace

bool carry_packed_bits(EditableNetwork& network) {
  Packer packer(network);
  for (const Pack& pack : choose_packs(long_waits(network))) {
    packer.add(pack);
  }
  return packer.finish();
}

}  // namespace relucc
