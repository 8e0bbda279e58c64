#include "relucc/mapping/resubstitute/window.hpp"

#include <algorithm>

namespace relucc::mapping {
namespace {

std::uint64_t scrambled(std::uint64_t seed) {
  for (int round = 0; round < 3; ++round) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15U;
    seed ^= seed >> 29U;
  }
  return seed;
}

}  // namespace

Window::Window(const Cover& cover, const Settings& settings)
    : cover_(&cover), settings_(&settings), readers_(cover.size()), places_(cover.size()) {
  for (Node node = 0; node < cover.size(); ++node) {
    if (cover.readers(node) > 0) {
      note_pins(node);
    }
  }
}

void Window::note_pins(Node node) {
  // A cell joins a window only with all its pins, so it is enough to be found from the rarest.
  const std::vector<Pin>& pins = cover_->cell(node).pins;
  const auto rarest = std::ranges::min_element(
      pins, {}, [&](const Pin& pin) { return cover_->readers(pin.literal.signal()); });
  if (rarest != pins.end()) {
    readers_[rarest->literal.signal()].push_back(node);
  }
}

bool Window::open(Node root) {
  ++turn_;
  root_ = root;
  places_[root] = {turn_, unplaced};
  leaves_.clear();
  add_leaves(cover_->cell(root));
  if (leaves_.size() > settings_->window_leaves) {
    return false;
  }
  for (inner_ = 1; inner_ < settings_->window_signals / 2 && deepen();) {
    ++inner_;
  }

  words_ = 1 + (std::size_t{1} << (std::max<std::size_t>(leaves_.size(), 6) - 6));
  samples_.resize(std::max(samples_.size(),
                           words_ * (settings_->window_leaves + settings_->window_signals + 1)));
  signals_ = leaves_;
  for (placed_ = 0; placed_ < leaves_.size(); ++placed_) {
    places_[leaves_[placed_]].place = static_cast<std::uint32_t>(placed_);
    const auto words = std::span(samples_).subspan(placed_ * words_, words_);
    words[0] = scrambled(placed_);
    for (std::size_t word = 1; word < words_; ++word) {
      words[word] = input_word(placed_, word - 1);
    }
  }
  place_cone(root);
  signals_.pop_back();
  add_side_signals();
  return true;
}

void Window::add_leaves(const Cell& cell) {
  for (const Pin& pin : cell.pins) {
    if (const Node node = pin.literal.signal(); !has(node)) {
      places_[node] = {turn_, unplaced};
      leaves_.push_back(node);
    }
  }
}

// Takes in the leaf that adds the fewest new ones, so that paths which meet again end up inside.
bool Window::deepen() {
  auto best = leaves_.end();
  std::size_t fewest = settings_->window_leaves + 1 - leaves_.size();
  for (auto leaf = leaves_.begin(); leaf != leaves_.end(); ++leaf) {
    const Cell& cell = cover_->cell(*leaf);
    if (cell.shape == Shape::leaf) {
      continue;
    }
    const auto added = static_cast<std::size_t>(std::ranges::count_if(
        cell.pins, [&](const Pin& pin) { return !has(pin.literal.signal()); }));
    if (added < fewest || (added == fewest && (best == leaves_.end() ||
                                               cover_->layer(*leaf) > cover_->layer(*best)))) {
      best = leaf;
      fewest = added;
    }
  }
  if (best == leaves_.end()) {
    return false;
  }
  const Node taken = *best;
  leaves_.erase(best);
  add_leaves(cover_->cell(taken));
  return true;
}

void Window::place(Node node) {
  pin_samples_.clear();
  for (const Pin& pin : cover_->cell(node).pins) {
    pin_samples_.push_back(samples(pin.literal.signal()).data());
  }
  simulate(cover_->cell(node), pin_samples_, std::span(samples_).subspan(placed_ * words_, words_));
  places_[node] = {turn_, static_cast<std::uint32_t>(placed_++)};
  signals_.push_back(node);
}

// The recursion is no deeper than the window has signals.
void Window::place_cone(Node node) {
  for (const Pin& pin : cover_->cell(node).pins) {
    if (places_[pin.literal.signal()].place == unplaced) {
      place_cone(pin.literal.signal());
    }
  }
  place(node);
}

void Window::add_side_signals() {
  const auto is_inside = [&](const Pin& pin) {
    return has(pin.literal.signal()) && pin.literal.signal() != root_;
  };
  // A second sweep finds the cells whose other pins came in during the first.
  for (std::size_t sweep = 0, known = 0; sweep < 3 && known < signals_.size(); ++sweep) {
    known = signals_.size();
    for (std::size_t next = 0; next < signals_.size();) {  // the list grows meanwhile
      const std::span<const Node> readers = readers_[signals_[next++]];
      for (const Node reader : readers.first(std::min(readers.size(), settings_->window_signals))) {
        if (signals_.size() >= settings_->window_signals) {
          return;
        }
        if (!has(reader) && cover_->readers(reader) > 0 &&
            std::ranges::all_of(cover_->cell(reader).pins, is_inside)) {
          place(reader);
        }
      }
    }
  }
}

}  // namespace relucc::mapping
