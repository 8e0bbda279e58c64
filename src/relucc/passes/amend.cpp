#include "relucc/passes/amend.hpp"

#include <optional>
#include <ranges>

#include "relucc/core/depth_first.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

/// Terms for steps to gain. They may read later steps.
using Extras = std::vector<std::optional<Affine>>;

/// Empty if two neurons of one step disagree.
std::optional<Extras> add_steps(EditableNetwork& network, std::uint32_t first_new,
                                const Substitutes& substitutes) {
  Steps& steps = network.shell().record.steps;
  Extras extras(steps.size());
  std::vector<Affine> gained(network.size());
  const auto gain_of = [&](const Affine& form) {
    return substitute(form - form.bias(), [&](std::uint32_t source) { return &gained[source]; });
  };
  const std::vector<std::uint32_t> rows = network.rows_by_layer();
  for (std::size_t turn = 0; turn < rows.size(); ++turn) {
    report_turn("amending the record", turn, rows.size());
    const std::uint32_t id = rows[turn];
    Node& node = network[id];
    const bool rectifies = network.is_neuron(id) && node.role != Role::copy;
    if (id >= first_new) {
      node.reading = {steps.append(rectifies ? StepKind::relu : StepKind::sum,
                                   network.over_steps(node.row), node.claim, no_gate)};
      if (const auto found = substitutes.find(id); found != substitutes.end()) {
        const Affine zero = network.over_steps(found->second) - gain_of(found->second);
        gained[id] = Affine::of(steps.append(StepKind::sum, zero, {}, no_gate));
      }
    } else if (Affine gain = gain_of(node.row); rectifies) {
      std::optional<Affine>& extra = extras[node.reading.step];
      gain *= 1 / node.reading.scale;
      if (extra && *extra != gain) {
        return std::nullopt;
      }
      extra = std::move(gain);
    } else if (!gain.is_constant()) {
      node.reading = {
          steps.append(StepKind::sum, node.reading.form() + gain, node.claim, network.gate_of(id))};
      gained[id] = std::move(gain);
    }
  }
  extras.resize(steps.size());
  return extras;
}

/// Keeps the order of the steps, but brings forward those that an earlier one now reads.
bool sort_steps(EditableNetwork& network, const Extras& extras) {
  StepRewriter rewriter(network);
  const Steps& steps = rewriter.old_steps();
  const auto form_of = [&](std::uint32_t step) {
    const std::optional<Affine>& extra = extras[step];
    return extra && !extra->is_constant() ? steps.form.form(step) + *extra : steps.form.form(step);
  };
  const auto last_first = [&](std::uint32_t step) {
    const Affine form = form_of(step);
    return std::vector(form.terms().rbegin(), form.terms().rend());
  };
  bool has_cycle = false;
  DepthFirstOrder sorted(steps.size(), "amending the record");
  sorted.add(
      std::views::iota(0U, static_cast<std::uint32_t>(steps.size())), last_first,
      [](std::uint32_t /*reader*/, const Term& term) { return term.source; },
      [&](auto /*cycle*/) { has_cycle = true; });
  if (has_cycle) {
    return false;
  }
  for (const std::uint32_t step : std::span(sorted.order).subspan(network.inputs())) {
    rewriter.copy(step, form_of(step));
  }
  rewriter.finish();
  return true;
}

}  // namespace

bool amend_record(EditableNetwork& network, std::uint32_t first_new,
                  const Substitutes& substitutes) {
  const std::optional<Extras> extras = add_steps(network, first_new, substitutes);
  if (extras && sort_steps(network, *extras)) {
    return true;
  }
  network.drop_record();
  return false;
}

}  // namespace relucc
