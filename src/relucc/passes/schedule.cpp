// With t(v) the layer of value v and e(v) that of its last reader, the copies number the sum of
// e(v) - t(v) - 1, subject to t(r) >= t(v) + 1 and e(v) >= t(r) for each reader r of v. That is a
// linear program over differences, as in retiming (Leiserson and Saxe, 1991), and its dual is a
// minimum-cost flow. Successive shortest paths solve it, with the layers as node potentials, so
// every search leaves a valid schedule, no worse than the one before.

#include "relucc/passes/schedule.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

constexpr std::int32_t unbounded = std::numeric_limits<std::int32_t>::max() / 2;
constexpr std::uint32_t no_arc = std::numeric_limits<std::uint32_t>::max();

/// Maximises Σ gain · position, subject to position[to] >= position[from] + gap and to each
/// variable's ceiling. Positions start at the least solution, and then only ever need to rise.
class DifferenceProgram {
 public:
  std::uint32_t add_variable(std::int32_t position, std::int32_t ceiling) {
    variables_.push_back({.position = position, .ceiling = ceiling});
    return static_cast<std::uint32_t>(variables_.size() - 1);
  }
  void add_gain(std::uint32_t variable, std::int32_t gain) { variables_[variable].excess += gain; }
  void require(std::uint32_t from, std::uint32_t to, std::int32_t gap) {
    constraints_.push_back({from, to, gap});
  }
  [[nodiscard]] std::int32_t position(std::uint32_t variable) const {
    return variables_[variable].position;
  }

  /// Small searches go first, so that what is left undone at the limit is the least local part.
  bool solve(std::uint64_t work) {
    link_arcs();
    for (std::size_t reach = 32;; reach *= 8) {
      bool finished = true;
      for (auto source = static_cast<std::uint32_t>(variables_.size()); source-- > 0;) {
        while (variables_[source].excess > 0 && work_ < work && route(source, reach)) {
          report_turn("choosing layers", ++routes_, 0);
        }
        finished = finished && variables_[source].excess <= 0;
      }
      if (finished || work_ >= work) {
        return finished;
      }
    }
  }

 private:
  struct Variable {
    std::int32_t position;
    std::int32_t ceiling;
    std::int32_t excess = 0;
    std::uint32_t search = 0;  // the last that reached it
    std::int32_t distance = 0;
    std::uint32_t parent = no_arc;
  };
  struct Constraint {
    std::uint32_t from;
    std::uint32_t to;
    std::int32_t gap;
  };
  struct Arc {
    std::uint32_t to;
    std::uint32_t reverse;
    std::int32_t gap;
    std::int32_t capacity;
  };
  using Waiting = std::pair<std::int32_t, std::uint32_t>;

  void link_arcs() {
    first_arc_.assign(variables_.size() + 1, 0);
    for (const Constraint& constraint : constraints_) {
      ++first_arc_[constraint.from];
      ++first_arc_[constraint.to];
    }
    std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
    arcs_.resize(2 * constraints_.size());
    for (const Constraint& constraint : constraints_) {
      const std::uint32_t forward = --first_arc_[constraint.from];
      const std::uint32_t backward = --first_arc_[constraint.to];
      arcs_[forward] = {constraint.to, backward, constraint.gap, unbounded};
      arcs_[backward] = {constraint.from, forward, -constraint.gap, 0};
    }
    constraints_ = {};
  }

  /// Raises `source`, and all that it pushes, until one of them meets a ceiling or would cost as
  /// much as is gained. False if that takes more than `reach` variables.
  bool route(std::uint32_t source, std::size_t reach) {
    ++search_;
    settled_.clear();
    waiting_.clear();
    level_ = 0;
    sink_distance_ = unbounded;
    discover(source, 0, no_arc);
    for (std::size_t next = 0; sink_distance_ > level_ && next < reach;) {
      if (next < settled_.size()) {
        scan(settled_[next++]);
      } else {
        advance();
      }
    }
    for (const std::uint32_t variable : settled_) {
      variables_[variable].position += level_ - variables_[variable].distance;
    }
    if (sink_distance_ > level_) {
      return false;
    }
    augment(source);
    return true;
  }

  void discover(std::uint32_t id, std::int32_t distance, std::uint32_t parent) {
    Variable& variable = variables_[id];
    if (distance >= sink_distance_ ||
        (variable.search == search_ && variable.distance <= distance)) {
      return;
    }
    variable.search = search_;
    variable.distance = distance;
    variable.parent = parent;
    const std::int32_t room = variable.excess < 0 ? 0 : variable.ceiling - variable.position;
    if (room < sink_distance_ - distance) {
      sink_distance_ = distance + room;
      sink_ = id;
    }
    if (distance == level_) {
      settled_.push_back(id);
    } else {
      waiting_.emplace_back(distance, id);
      std::ranges::push_heap(waiting_, std::greater());
    }
  }

  void scan(std::uint32_t id) {
    const std::int32_t base = level_ - variables_[id].position;
    std::uint32_t index = first_arc_[id];
    for (; index < first_arc_[id + 1] && sink_distance_ > level_; ++index) {
      const Arc& arc = arcs_[index];
      if (arc.capacity > 0) {
        discover(arc.to, base + variables_[arc.to].position - arc.gap, index);
      }
    }
    work_ += 1 + index - first_arc_[id];
  }

  void advance() {
    if (waiting_.empty() || waiting_.front().first >= sink_distance_) {
      level_ = sink_distance_;
      return;
    }
    std::ranges::pop_heap(waiting_, std::greater());
    const auto [distance, id] = waiting_.back();
    waiting_.pop_back();
    work_ += 4;
    if (variables_[id].distance == distance) {
      level_ = distance;
      settled_.push_back(id);
    }
  }

  [[nodiscard]] std::uint32_t before(std::uint32_t id) const {
    return arcs_[arcs_[variables_[id].parent].reverse].to;
  }

  /// A variable at its ceiling takes any amount.
  void augment(std::uint32_t source) {
    Variable& sink = variables_[sink_];
    std::int32_t amount = variables_[source].excess;
    if (sink.excess < 0) {
      amount = std::min(amount, -sink.excess);
    }
    for (std::uint32_t id = sink_; id != source; id = before(id)) {
      amount = std::min(amount, arcs_[variables_[id].parent].capacity);
    }
    for (std::uint32_t id = sink_; id != source; id = before(id)) {
      Arc& arc = arcs_[variables_[id].parent];
      arc.capacity -= amount;
      arcs_[arc.reverse].capacity += amount;
    }
    if (sink.excess < 0) {
      sink.excess += amount;
    }
    variables_[source].excess -= amount;
  }

  std::vector<Variable> variables_;
  std::vector<Constraint> constraints_;
  std::vector<std::uint32_t> first_arc_;
  std::vector<Arc> arcs_;
  std::uint64_t work_ = 0;
  std::size_t routes_ = 0;

  std::uint32_t search_ = 0;
  std::vector<std::uint32_t> settled_;
  std::vector<Waiting> waiting_;
  std::int32_t level_ = 0;
  std::int32_t sink_distance_ = 0;
  std::uint32_t sink_ = 0;
};

/// The neurons that must stay in layer 1. A constant has nothing to read in any other. A noisy
/// input must not be copied. Neurons of one step must read a signed input in the same way.
std::vector<bool> pinned_neurons(const EditableNetwork& network) {
  std::vector<std::uint32_t> sharing(network.shell().record.steps.size());
  for (const std::uint32_t node : network.neurons()) {
    if (network[node].reading.step != no_step) {
      ++sharing[network[node].reading.step];
    }
  }
  std::vector<bool> pinned(network.size());
  for (const std::uint32_t node : network.neurons()) {
    const Node& neuron = network[node];
    const bool shares = neuron.reading.step != no_step && sharing[neuron.reading.step] > 1;
    const auto is_signed = [&](const Term& term) { return network.range(term.source).low < 0; };
    pinned[node] =
        neuron.layer == 1 && (neuron.row.is_constant() || network.shell().restores ||
                              (shares && std::ranges::any_of(neuron.row.terms(), is_signed)));
  }
  return pinned;
}

std::vector<std::int32_t> latest_layers(const EditableNetwork& network) {
  const std::vector<bool> pinned = pinned_neurons(network);
  std::vector<std::int32_t> latest(network.size(), static_cast<std::int32_t>(network.depth()));
  for (std::uint32_t node = network.size(); node-- > 0;) {
    if (!network.is_neuron(node) || pinned[node]) {
      latest[node] = static_cast<std::int32_t>(network[node].layer);
    }
    for (const Term& term : network[node].row.terms()) {
      latest[term.source] = std::min(latest[term.source], latest[node] - 1);
    }
  }
  return latest;
}

struct Readers {
  std::uint32_t count = 0;
  std::uint32_t last_layer = 0;
  std::uint32_t end = 0;  // the variable e(v)
};

std::vector<Readers> readers_of_values(const EditableNetwork& network) {
  std::vector<Readers> readers(network.size());
  for (std::uint32_t node = 0; node < network.size(); ++node) {
    for (const Term& term : network[node].row.terms()) {
      Readers& of = readers[term.source];
      of = {of.count + 1, std::max(of.last_layer, network[node].layer), node};
    }
  }
  return readers;
}

}  // namespace

bool schedule(EditableNetwork& network, std::uint64_t work) {
  DifferenceProgram program;
  const std::vector<std::int32_t> latest = latest_layers(network);
  for (std::uint32_t node = 0; node < network.size(); ++node) {
    program.add_variable(static_cast<std::int32_t>(network[node].layer), latest[node]);
  }
  // Where there is one reader, or an output is among them, e(v) is that reader's own variable.
  std::vector<Readers> readers = readers_of_values(network);
  for (std::uint32_t value = 0; value < network.size(); ++value) {
    Readers& of = readers[value];
    if (of.count > 1 && !network.is_output(of.end)) {
      of.end = program.add_variable(static_cast<std::int32_t>(of.last_layer), unbounded);
    }
    if (of.count > 0) {
      program.add_gain(value, 1);
      program.add_gain(of.end, -1);
    }
  }
  const std::vector<std::uint32_t> neurons = network.neurons();
  for (const std::uint32_t node : neurons) {
    for (const Term& term : network[node].row.terms()) {
      if (!network.is_input(term.source)) {
        program.require(term.source, node, 1);
      }
      if (readers[term.source].end >= network.size()) {
        program.require(node, readers[term.source].end, 0);
      }
    }
  }
  const bool optimal = program.solve(work);
  for (const std::uint32_t node : neurons) {
    network[node].layer = static_cast<std::uint32_t>(program.position(node));
  }
  return optimal;
}

}  // namespace relucc
