#include <algorithm>

#include "relucc/core/progress.hpp"
#include "relucc/mapping/resubstitute/search.hpp"
#include "relucc/mapping/resubstitute/span.hpp"
#include "relucc/mapping/resubstitute/window.hpp"
#include "relucc/mapping/stages.hpp"

namespace relucc::mapping {
namespace {

class Resubstitution {
 public:
  Resubstitution(Cover& cover, const Settings& settings)
      : cover_(&cover),
        settings_(&settings),
        window_(cover, settings),
        search_([this](Cell& cell) { consider(cell); }) {}

  void run() {
    cover_->plan_deadlines();
    const std::vector<Node> order = cover_->order();
    for (std::size_t done = 0; done < order.size(); ++done) {
      if (done % 64 == 0) {
        report_progress("mapping", done, order.size());
      }
      root_ = order[done];
      if (cover_->readers(root_) > 0) {
        bypass_copies();
        cover_->retime(root_);
        if (window_.open(root_)) {
          improve();
        }
      }
    }
  }

 private:
  void bypass_copies() {
    best_ = cover_->cell(root_);
    for (Pin& pin : best_.pins) {
      pin.literal = cover_->original(pin.literal);
    }
    if (best_.pins != cover_->cell(root_).pins) {
      adopt_best();
    }
  }

  void adopt_best() {
    cover_->set(root_, best_);
    cover_->press_deadlines(root_);
    window_.note_pins(root_);
  }

  void improve() {
    constexpr float margin = 1e-3F;
    const Cell& current = cover_->cell(root_);
    const float freed = cover_->release(root_);
    const float start = freed + spread(current) - margin;
    best_score_ = start;
    due_ = std::max(cover_->deadline(root_), cover_->layer(root_));
    list_signals();

    search_span(ranked_);
    const auto needed_elsewhere = std::ranges::partition_point(
        ranked_, [&](const Signal& signal) { return !is_released(signal.node); });
    search_cells({ranked_.begin(), needed_elsewhere});
    search_without_rare_pins(current);

    cover_->restore();
    if (best_score_ < start) {
      adopt_best();
    }
  }

  [[nodiscard]] bool is_released(Node node) const {
    return cover_->readers(node) == 0 && cover_->cell(node).shape != Shape::leaf;
  }

  /// The share of a node's cost that one more reader would bear.
  [[nodiscard]] float share(Node node) const {
    return cover_->cost(cover_->cell(node).price) / static_cast<float>(cover_->readers(node) + 1);
  }

  // Between cells of equal cost, the one that reads popular signals wins. Readers then drift away
  // from the others, until one has none left and its neurons go.
  [[nodiscard]] float spread(const Cell& cell) const {
    constexpr float weight = 0.2F;
    float total = 0;
    for (const Pin& pin : cell.pins) {
      total += share(pin.literal.signal());
    }
    return weight * total;
  }

  void list_signals() {
    keys_.clear();
    for (const Node node : window_.signals()) {
      cover_->retime(node);
      if (cover_->layer(node) <= due_ && !cover_->cell(node).is_copy()) {
        keys_.emplace_back(share(node) + (is_released(node) ? 1000.0F : 0.0F), node);
      }
    }
    std::ranges::sort(keys_);
    ranked_.clear();
    for (const auto& [key, node] : keys_) {
      ranked_.push_back({node, window_.samples(node)});
    }
  }

  // An integer sum is also a sum modulo 2, which is quick to rule out, and shows its odd weights.
  void search_span(std::span<const Signal> signals) {
    constexpr std::size_t most_columns = 24;
    if (!span_.find_parity(window_.samples(root_), signals, found_)) {
      return;
    }
    some_.clear();
    for (const Pin& pin : found_.pins) {
      some_.push_back({pin.literal.signal(), window_.samples(pin.literal.signal())});
    }
    if (found_.pins.size() == 1) {
      found_.shape = Shape::sum;
      found_.pins[0].tag = 1;
    }
    consider(found_);
    if (found_.shape == Shape::sum || some_.size() > most_columns) {
      return;
    }
    const std::size_t odd = some_.size();
    for (const Signal& signal : signals) {
      const auto first = std::span(some_).first(odd);
      if (some_.size() < most_columns &&
          std::ranges::find(first, signal.node, &Signal::node) == first.end()) {
        some_.push_back(signal);
      }
    }
    if (span_.find_sum(window_.samples(root_), some_, found_)) {
      consider(found_);
    }
  }

  void search_cells(std::span<const Signal> signals) {
    some_.clear();
    std::ranges::copy_if(signals, std::back_inserter(some_),
                         [&](const Signal& signal) { return cover_->layer(signal.node) < due_; });
    if (best_score_ > 1) {
      const bool affords_two = best_score_ > 2 || cover_->use(root_) != Use::exact;
      search_.run(window_.samples(root_), some_, affords_two ? 2 : 1);
    }
  }

  void search_without_rare_pins(const Cell& current) {
    constexpr std::size_t most_tries = 3;
    constexpr std::uint32_t rare = 2;
    std::size_t tries = 0;
    for (const Pin& pin : current.pins) {
      const Node shunned = pin.literal.signal();
      if (cover_->cell(shunned).shape == Shape::leaf || cover_->readers(shunned) > rare ||
          ++tries > most_tries) {
        continue;
      }
      others_.clear();
      std::ranges::copy_if(ranked_, std::back_inserter(others_),
                           [&](const Signal& signal) { return signal.node != shunned; });
      search_cells(others_);
    }
  }

  void consider(Cell& cell) {
    if (!fits(cell)) {
      return;
    }
    cell.flat = false;
    cell.price = price_of(cell, false);
    if (cover_->layer_of(cell) > due_) {
      cell.flat = true;
      cell.price = price_of(cell, true);
    }
    float score = cover_->cost(cell, cover_->use(root_)) + spread(cell);
    if (score >= best_score_ || cover_->layer_of(cell) > due_) {
      return;
    }
    score += cover_->revival(cell, best_score_ - score);
    if (score < best_score_) {
      best_score_ = score;
      best_ = cell;
    }
  }

  [[nodiscard]] bool fits(const Cell& cell) const {
    if (cell.shape != Shape::chain) {
      return cell.pins.size() <= widest_parity;
    }
    if (cell.pins.empty() || cell.pins.size() > widest_chain) {
      return false;
    }
    const Margin margin = margin_of(cell.pins);
    return margin.up + margin.down <= settings_->capacity;
  }

  Cover* cover_;
  const Settings* settings_;
  Window window_;
  SpanSearch span_;
  CellSearch search_;

  // For the node whose turn it is.
  Node root_ = 0;
  std::uint32_t due_ = 0;
  std::vector<std::pair<float, Node>> keys_;
  std::vector<Signal> ranked_;
  std::vector<Signal> others_;
  std::vector<Signal> some_;
  Cell found_;
  Cell best_;
  float best_score_ = 0;
};

}  // namespace

void resubstitute(Cover& cover, const Settings& settings) { Resubstitution(cover, settings).run(); }

}  // namespace relucc::mapping
