// Assembly must guess what a copy will save before it has met the readers. In the finished network
// that can be counted.

#include "relucc/mapping/emit/copies.hpp"

#include <algorithm>
#include <optional>
#include <queue>
#include <set>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/network/prune.hpp"

namespace relucc::mapping {
namespace {

// In non-zeros an AND. Small logic has few long sums, and few non-zeros in any case.
constexpr double dense = 5.6;
constexpr double sparse_enough = 4.6;
constexpr std::size_t fewest_ands = 1000;
/// What a copy must save if it is to add a neuron.
constexpr std::ptrdiff_t least_saving = 12;

/// Multiplies copies out again, those that save the fewest non-zeros first. One stays if a row
/// would not be exact without it.
class CopyDropper {
 public:
  CopyDropper(Network& network, NumberFormat format)
      : network_(&network),
        format_(format),
        inputs_(network.input_columns()),
        neurons_(network.neuron_count()),
        rows_(
            list_of(network.rows.size(), [&](std::size_t row) { return network.rows.form(row); })),
        ranges_(column_ranges(network.inputs)),
        readers_(neurons_) {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      ranges_.push_back(rectified(network.claims[row]));
      list_reader(row, true);
    }
  }

  /// Stops at so many neurons, or before it would pass so many non-zeros.
  void run(std::size_t most_neurons, std::size_t most_nonzeros) && {
    auto nonzeros = static_cast<std::ptrdiff_t>(count(*network_).nonzeros);
    using Entry = std::pair<std::ptrdiff_t, std::size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> weakest;
    for (std::size_t copy = 0; copy < neurons_; ++copy) {
      if (!readers_[copy].empty()) {
        weakest.emplace(PTRDIFF_MIN, copy);
      }
    }
    // Dropping one copy changes what others save, so each is counted again when its turn comes.
    for (std::size_t left = neurons_, turn = 0; !weakest.empty(); ++turn) {
      report_turn("choosing copies", turn, turn + weakest.size());
      const auto [counted, copy] = weakest.top();
      weakest.pop();
      if ((counted > 0 && left <= most_neurons) ||
          (counted >= least_saving && std::cmp_greater(nonzeros + counted, most_nonzeros))) {
        break;
      }
      std::optional<Change> change = without(copy);
      if (change && change->saving > counted) {
        weakest.emplace(change->saving, copy);
      } else if (change) {
        nonzeros += change->saving;
        apply(copy, std::move(*change));
        --left;
      }
    }
    network_->rows = {};
    std::ranges::for_each(rows_, [&](const Affine& row) { network_->rows.append(row); });
    drop_unread_neurons(*network_);
  }

 private:
  /// The new rows of a copy's readers, and the terms that the copy saves.
  struct Change {
    std::vector<std::pair<std::size_t, Affine>> rows;
    std::ptrdiff_t saving = 0;
  };

  void list_reader(std::size_t row, bool reads) {
    for (const Term& term : rows_[row].terms()) {
      if (term.source >= inputs_ && network_->record.roles[term.source - inputs_] == Role::copy) {
        std::set<std::size_t>& readers = readers_[term.source - inputs_];
        reads ? static_cast<void>(readers.insert(row)) : static_cast<void>(readers.erase(row));
      }
    }
  }

  [[nodiscard]] std::optional<Change> without(std::size_t copy) const try {
    const auto value = static_cast<std::uint32_t>(inputs_ + copy);
    const Affine gain = rows_[copy] - Affine::of(value);
    Change change{.saving = -std::ssize(rows_[copy].terms())};
    for (const std::size_t reader : readers_[copy]) {
      const std::span<const Term> terms = rows_[reader].terms();
      Affine row = rows_[reader];
      row.add(gain, std::ranges::lower_bound(terms, value, {}, &Term::source)->weight);
      if (!row_is_exact(row.terms(), row.bias(), network_->claims[reader], ranges_, format_)) {
        return std::nullopt;
      }
      change.saving += std::ssize(row.terms()) - std::ssize(terms);
      change.rows.emplace_back(reader, std::move(row));
    }
    return change;
  } catch (const InexactError&) {
    return std::nullopt;
  }

  void apply(std::size_t copy, Change change) {
    list_reader(copy, false);
    for (auto& [reader, row] : change.rows) {
      list_reader(reader, false);
      rows_[reader] = std::move(row);
      list_reader(reader, true);
    }
  }

  Network* network_;
  NumberFormat format_;
  std::size_t inputs_;
  std::size_t neurons_;
  std::vector<Affine> rows_;
  std::vector<Range> ranges_;                   // of each value
  std::vector<std::set<std::size_t>> readers_;  // for each neuron that is a copy
};

}  // namespace

bool is_dense(const Counts& counts, std::size_t ands) {
  return ands >= fewest_ands &&
         static_cast<double>(counts.nonzeros) > dense * static_cast<double>(ands);
}

Network assemble_sparsely(Draft draft, NumberFormat format, std::size_t ands) {
  Network network = assemble(draft, few_copies(format));
  const Counts before = count(network);
  const auto size = static_cast<double>(ands);
  const bool was_dense = is_dense(before, ands);
  try {
    Network sparse = assemble(std::move(draft), {.format = format, .neuron_cost = 8});
    CopyDropper(sparse, format)
        .run(before.neurons, was_dense ? static_cast<std::size_t>(sparse_enough * size) : SIZE_MAX);
    const Counts after = count(sparse);
    if ((was_dense || after.neurons <= before.neurons) && after.depth <= before.depth &&
        after.nonzeros < before.nonzeros) {
      return sparse;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the first will do
  }
  return network;
}

}  // namespace relucc::mapping
