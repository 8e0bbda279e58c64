#include <algorithm>

#include "relucc/core/progress.hpp"
#include "relucc/passes/carry.hpp"

namespace relucc {
namespace {

/// A value is at hand up to `shared_until` in any case, and past it for `last_reader` alone.
struct Lifetime {
  std::uint32_t shared_until = 0;
  std::uint32_t last_reader = 0;
  std::uint32_t last_layer = 0;
};

std::vector<Lifetime> lifetimes(const EditableNetwork& network,
                                std::span<const std::uint32_t> rows_by_layer) {
  std::vector<Lifetime> result(network.size());
  for (const std::uint32_t row : rows_by_layer) {
    for (const Term& term : network[row].row.terms()) {
      Lifetime& life = result[term.source];
      life = {std::max(life.last_layer, network[term.source].layer), row, network[row].layer - 1};
    }
  }
  return result;
}

/// One neuron of a running sum: it holds the one before it, plus `terms`, less the least that the
/// total can be.
struct Stage {
  std::uint32_t layer = 0;
  std::vector<Term> terms;
};

/// A stage needs two things to add, so the first term waits for the second.
std::vector<Stage> stages_of(std::vector<Term> terms, std::span<const Lifetime> lives) {
  const auto free_from = [&](const Term& term) { return lives[term.source].shared_until + 1; };
  std::ranges::stable_sort(terms, {}, free_from);
  std::vector<Stage> stages{{free_from(terms[1]), {}}};
  for (const Term& term : terms) {
    if (free_from(term) > stages.back().layer) {
      stages.push_back({free_from(term), {}});
    }
    stages.back().terms.push_back(term);
  }
  return stages;
}

/// Adds the stages, and makes `row` read the last in place of their terms. False if that is not
/// exact; what was added is then left for the caller to remove.
bool add_running_sum(EditableNetwork& network, std::uint32_t row, std::span<const Stage> stages,
                     Affine rest, std::span<const NumberFormat> formats) {
  Affine carried;
  for (const Stage& stage : stages) {
    Affine form = carried + Affine(stage.terms, 0);
    const double least = network.range_of(form).low;
    form -= least;
    rest += least;
    const Range claim = network.range_of(form);
    if (!network.is_exact(form, claim, formats)) {
      return false;
    }
    carried = Affine::of(network.add({std::move(form), claim, {}, Role::copy, stage.layer}));
  }
  rest += carried;
  if (!network.is_exact(rest, network[row].claim, formats)) {
    return false;
  }
  for (std::uint32_t node = network.size() - static_cast<std::uint32_t>(stages.size());
       network.has_record() && node < network.size(); ++node) {
    network[node].reading.step =
        network.shell().record.steps.append(StepKind::sum, network.over_steps(network[node].row),
                                            network[node].claim, network.gate_of(row));
  }
  network[row].row = std::move(rest);
  return true;
}

}  // namespace

void carry_sums(EditableNetwork& network, std::span<const NumberFormat> formats) {
  const std::vector<std::uint32_t> rows = network.rows_by_layer();
  const std::vector<Lifetime> lives = lifetimes(network, rows);
  for (std::size_t turn = 0; turn < rows.size(); ++turn) {
    report_turn("carrying sums", turn, rows.size());
    const std::uint32_t row = rows[turn];
    std::vector<Term> alone;
    std::vector<Term> rest;
    for (const Term& term : network[row].row.terms()) {
      const Lifetime& life = lives[term.source];
      (life.last_reader == row && life.shared_until < life.last_layer ? alone : rest)
          .push_back(term);
    }
    if (alone.size() < 2) {
      continue;
    }
    const std::uint32_t size = network.size();
    try {
      if (!add_running_sum(network, row, stages_of(std::move(alone), lives),
                           {std::move(rest), network[row].row.bias()}, formats)) {
        network.truncate(size);
      }
    } catch (const InexactError&) {
      network.truncate(size);
    }
  }
}

}  // namespace relucc
