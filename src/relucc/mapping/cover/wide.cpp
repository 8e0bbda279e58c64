#include "relucc/mapping/cover/wide.hpp"

#include <algorithm>
#include <bit>

namespace relucc::mapping {
namespace {

/// The places in WideCuts::chains.
enum ChainSort : std::uint8_t { cheap_cube, cheap_guarded, cheap_any, early_cube, early_any };

/// The places in WideCuts::parities: the cheapest for two, three and four neurons, then the
/// earliest.
constexpr std::size_t early_parity = 3;
constexpr std::size_t widest_flat_parity = 8;

/// The pins of both, in order, less those that cancel. Parity gates read no complements.
void add_parities(std::span<const Pin> a, std::span<const Pin> b, std::vector<Pin>& sum) {
  sum.clear();
  std::ranges::set_symmetric_difference(
      a, b, std::back_inserter(sum), {}, [](const Pin& pin) { return pin.literal.signal(); },
      [](const Pin& pin) { return pin.literal.signal(); });
}

}  // namespace

void WideCutFinder::find(Operation operation, std::span<const Literal> fanins,
                         std::span<const WideCuts* const> of_fanins, std::uint32_t deadline,
                         WideCuts& cuts) {
  deadline_ = deadline;
  for (WideCut& cut : cuts.chains) {
    cut.pins.clear();
  }
  for (WideCut& cut : cuts.parities) {
    cut.pins.clear();
  }
  for (std::size_t side = 0; side < fanins.size(); ++side) {
    fanins_[side] = {fanins[side], and_link};
    if (operation != Operation::parity) {
      list_parts(side, *of_fanins[side]);
    }
  }
  if (operation == Operation::parity) {
    find_parities(of_fanins, cuts);
  } else if (operation != Operation::leaf) {
    find_chains(operation, cuts);
  }
}

void WideCutFinder::list_parts(std::size_t side, const WideCuts& cuts) {
  const Literal fanin = fanins_[side].literal;
  parts_[side].assign(
      1, {std::span(fanins_).subspan(side, 1), false, {1, 1}, (*loads_)[fanin.signal()]});
  for (const WideCut& cut : cuts.chains) {
    if (!cut.pins.empty()) {
      parts_[side].push_back({cut.pins, fanin.negated(), cut.margin ^ fanin.negated(), cut.load});
    }
  }
}

void WideCutFinder::find_chains(Operation operation, WideCuts& cuts) {
  best_ = {};
  for (std::size_t side = 0; side < 3 && operation == Operation::majority; ++side) {
    const Load voters = parts_[(side + 1) % 3][0].load + parts_[(side + 2) % 3][0].load;
    for (const Part& body : parts_[side]) {
      offer({&body, nullptr, side, body.margin.joined(vote_link), body.load + voters},
            body.pins.size() + 2);
    }
  }
  for (std::size_t side = 0; side < 2 && operation == Operation::conjunction; ++side) {
    for (const Part& tail : parts_[1 - side]) {
      for (const Part& body : parts_[side]) {
        if (tail.margin.up != 1 || (side == 1 && body.margin.up == 1)) {
          continue;  // not a conjunction, or two of them, which the other side has seen
        }
        const auto added = static_cast<std::int64_t>(tail.pins.size());
        const Margin margin{body.margin.up, body.margin.down + added * body.margin.up,
                            added == 1 && body.margin.down == 1};
        offer({&body, &tail, side, margin, body.load + tail.load},
              body.pins.size() + tail.pins.size());
      }
    }
  }
  for (std::size_t sort = 0; sort < best_.size(); ++sort) {
    const Join& join = best_[sort];
    const auto is_same = [&](const Join& other) {
      return other.body == join.body && other.tail == join.tail;
    };
    if (join.body != nullptr && std::none_of(best_.begin(), best_.begin() + sort, is_same)) {
      write(join, cuts.chains[sort]);
    }
  }
}

void WideCutFinder::offer(Join join, std::size_t pins) {
  const std::int64_t span = join.margin.up + join.margin.down;
  if (span > settings_->capacity || pins > widest_chain) {
    return;
  }
  const auto keep = [&](ChainSort sort) {
    if (best_[sort].body == nullptr || join.rank < best_[sort].rank) {
      best_[sort] = join;
    }
  };
  const float cost = join.load.cost + settings_->weight_cost() * static_cast<float>(pins);
  join.rank = {join.load.layer >= deadline_ ? 1.0F : 0.0F, cost, static_cast<float>(span)};
  const bool is_cube = join.margin.up == 1;
  if (is_cube || join.margin.is_guarded) {
    keep(is_cube ? cheap_cube : cheap_guarded);
  }
  keep(cheap_any);
  if (settings_->shallow) {
    // Of chains that are ready together, the lightest has the most room to grow.
    join.rank = {static_cast<float>(join.load.layer), static_cast<float>(span), cost};
    keep(early_any);
    if (is_cube) {
      join.rank[1] = cost;
      keep(early_cube);
    }
  }
}

void WideCutFinder::write(const Join& join, WideCut& cut) const {
  copy_chain(join.body->pins, join.body->inverted, cut.pins);
  if (join.tail == nullptr) {
    cut.pins.push_back({fanins_[(join.side + 1) % 3].literal, vote_link});
    cut.pins.push_back({fanins_[(join.side + 2) % 3].literal, vote_link});
    cut.margin = join.margin;
    cut.load = join.load;
    return;
  }
  // A pin already in the closing run of ANDs adds nothing.
  std::size_t run = cut.pins.size();
  while (run > 0 && cut.pins[run - 1].tag == and_link) {
    --run;
  }
  const std::size_t end = cut.pins.size();
  for (const Pin& pin : join.tail->pins) {
    const Pin next{pin.literal ^ join.tail->inverted, and_link};
    if (const auto closing = std::span(cut.pins).subspan(run, end - run);
        std::ranges::find(closing, next) == closing.end()) {
      cut.pins.push_back(next);
    }
  }
  const bool is_whole = cut.pins.size() == end + join.tail->pins.size();
  cut.margin = is_whole ? join.margin : margin_of(cut.pins);
  cut.load = is_whole ? join.load : load_of(cut.pins);
}

void WideCutFinder::find_parities(std::span<const WideCuts* const> of_fanins, WideCuts& cuts) {
  const auto options = [&](std::size_t side) {
    std::array<std::span<const Pin>, 5> result{std::span(fanins_).subspan(side, 1)};
    std::ranges::transform(of_fanins[side]->parities, result.begin() + 1,
                           [](const WideCut& cut) { return std::span(cut.pins); });
    return result;
  };
  for (const auto second = options(1); const std::span<const Pin> a : options(0)) {
    for (const std::span<const Pin> b : second) {
      if (!a.empty() && !b.empty()) {
        add_parities(a, b, parity_.pins);
        offer_parity(cuts);
      }
    }
  }
}

void WideCutFinder::offer_parity(WideCuts& cuts) {
  const std::size_t pins = parity_.pins.size();
  if (pins == 0 || pins > widest_parity) {
    return;
  }
  parity_.load = load_of(parity_.pins);
  const auto cost = [&](const WideCut& cut) {
    return cut.load.cost + 4 * settings_->weight_cost() * static_cast<float>(cut.pins.size());
  };
  WideCut& cheap = cuts.parities[std::max<std::size_t>(std::bit_width(pins - 1), 2) - 2];
  if (cheap.pins.empty() || cost(parity_) < cost(cheap)) {
    cheap = parity_;
  }
  WideCut& early = cuts.parities[early_parity];
  if (settings_->shallow &&
      pins <= (settings_->sparse ? widest_sparse_parity : widest_flat_parity) &&
      (early.pins.empty() ||
       std::pair(parity_.load.layer, pins) < std::pair(early.load.layer, early.pins.size()))) {
    early = parity_;
  }
}

Load WideCutFinder::load_of(std::span<const Pin> pins) const {
  Load load;
  for (const Pin& pin : pins) {
    load = load + (*loads_)[pin.literal.signal()];
  }
  return load;
}

}  // namespace relucc::mapping
