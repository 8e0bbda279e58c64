// Rows are multiplied out, so a wire that is a sum of several neurons would travel as all of them.
// The record still knows that sum, and its range, which is often a single bit.

#include <algorithm>
#include <optional>

#include "relucc/core/progress.hpp"
#include "relucc/passes/carry.hpp"

namespace relucc {
namespace {

/// Bounds on the work for each sum and each row.
constexpr std::size_t longest_carried_sum = 48;
constexpr std::size_t most_sums_visited = 64;

class WireCarrier {
 public:
  WireCarrier(EditableNetwork& network, std::span<const NumberFormat> formats)
      : network_(network),
        steps_(network.shell().record.steps),
        formats_(formats),
        forms_(steps_.size()),
        copies_(steps_.size(), no_copy) {}

  void run() {
    find_forms();
    const std::vector<std::uint32_t> rows = network_.rows_by_layer();
    for (std::size_t turn = 0; turn < rows.size(); ++turn) {
      report_turn("carrying wires", turn, rows.size());
      if (network_[rows[turn]].role != Role::restoration) {
        shorten(rows[turn]);
      }
    }
  }

 private:
  static constexpr std::uint32_t no_copy = 0;

  void find_forms() {
    for (std::uint32_t id = 0; id < network_.size(); ++id) {
      const Reading& reading = network_[id].reading;
      if (!network_.is_output(id) && reading.step != no_step && !forms_[reading.step]) {
        forms_[reading.step] = (1 / reading.scale) * (Affine::of(id) - reading.offset);
      }
    }
    for (std::uint32_t step = 0; step < steps_.size(); ++step) {
      const auto is_known = [&](std::uint32_t source) { return forms_[source].has_value(); };
      if (forms_[step] || !std::ranges::all_of(steps_.form.sources(step), is_known)) {
        continue;
      }
      Affine form = substitute(steps_.form.form(step),
                               [&](std::uint32_t source) { return &*forms_[source]; });
      if (steps_.kind[step] == StepKind::sum && form.terms().size() <= longest_carried_sum) {
        forms_[step] = std::move(form);
      }
    }
  }

  /// Looks down through the sums that make up a row, for those that are ready well before it.
  void shorten(std::uint32_t id) {
    const Reading reading = network_[id].reading;
    if (reading.step == no_step) {
      return;
    }
    std::vector<Term> pending{{reading.step, reading.scale}};
    for (std::size_t next = 0; next < std::min(pending.size(), most_sums_visited); ++next) {
      const auto [step, weight] = pending[next];
      const bool is_own_relu =
          next == 0 && network_.is_neuron(id) && network_[id].role != Role::copy;
      if (is_own_relu || (steps_.kind[step] == StepKind::sum && !read_copy(id, step, weight))) {
        for (const Affine form = weight * steps_.form.form(step); const Term& term : form.terms()) {
          pending.push_back(term);
        }
      }
    }
  }

  /// Makes the row read a copy of the sum, if that shortens it and keeps it exact.
  bool read_copy(std::uint32_t id, std::uint32_t step, double weight) {
    const std::optional<Affine>& form = forms_[step];
    if (!form || form->terms().size() < 2) {
      return false;
    }
    const Range& range = steps_.range[step];
    Node copy{
        *form - range.low, mapped(range, 1, -range.low), {step, 1, 0.0 - range.low}, Role::copy};
    for (const Term& term : form->terms()) {
      copy.layer = std::max(copy.layer, network_[term.source].layer + 1);
    }
    Affine row = network_[id].row - weight * copy.row;
    if (copy.layer + 1 >= network_[id].layer ||
        row.terms().size() + 1 >= network_[id].row.terms().size() ||
        !network_.is_exact(copy.row, copy.claim, formats_)) {
      return false;
    }
    const std::uint32_t size = network_.size();
    const std::uint32_t node =
        copies_[step] == no_copy ? network_.add(std::move(copy)) : copies_[step];
    row.add(Affine::of(node), weight);
    if (!network_.is_exact(row, network_[id].claim, formats_)) {
      network_.truncate(size);
      return false;
    }
    copies_[step] = node;
    network_[id].row = std::move(row);
    return true;
  }

  EditableNetwork& network_;
  const Steps& steps_;
  std::span<const NumberFormat> formats_;
  /// Each step over the nodes, unless that is too long.
  std::vector<std::optional<Affine>> forms_;
  std::vector<std::uint32_t> copies_;
};

}  // namespace

void carry_wires(EditableNetwork& network, std::span<const NumberFormat> formats) {
  WireCarrier(network, formats).run();
}

}  // namespace relucc
