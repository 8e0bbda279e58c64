#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// An input, a neuron or an output, with all that a network knows about it.
struct Node {
  Affine row;
  Range claim;
  Reading reading;
  Role role = Role::logic;
  std::uint32_t layer = 0;
};

/// A network in a form that passes can edit. A new neuron goes last, whoever reads it: numbers are
/// only names here, and layers give the order.
class EditableNetwork {
 public:
  explicit EditableNetwork(const Network& network);

  /// The network's inputs, its neurons and its outputs, and then the neurons that were added.
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  [[nodiscard]] Node& operator[](std::uint32_t node) { return nodes_[node]; }
  [[nodiscard]] const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  [[nodiscard]] std::uint32_t inputs() const { return inputs_; }
  [[nodiscard]] bool is_input(std::uint32_t node) const { return node < inputs_; }
  [[nodiscard]] bool is_output(std::uint32_t node) const {
    return node >= first_output_ && node < output_end_;
  }
  [[nodiscard]] bool is_neuron(std::uint32_t node) const {
    return !is_input(node) && !is_output(node);
  }
  /// Outputs count as layer depth + 1.
  [[nodiscard]] std::uint32_t depth() const { return depth_; }
  [[nodiscard]] std::vector<std::uint32_t> neurons() const;
  [[nodiscard]] std::vector<std::uint32_t> outputs() const;
  [[nodiscard]] std::vector<std::uint32_t> neurons_by_layer() const;
  /// The neurons layer by layer, and then the outputs.
  [[nodiscard]] std::vector<std::uint32_t> rows_by_layer() const;

  /// Throws InputError past limits::neurons. References to nodes do not survive it.
  std::uint32_t add(Node node);
  /// Takes back the neurons that were added from `size` on.
  void truncate(std::uint32_t size);
  void set_claim(std::uint32_t node, const Range& claim);
  /// The range of the node's value, so after any ReLU.
  [[nodiscard]] const Range& range(std::uint32_t node) const { return ranges_[node]; }
  /// By interval arithmetic. Throws InexactError.
  [[nodiscard]] Range range_of(const Affine& form) const;
  [[nodiscard]] bool is_exact(const Affine& row, const Range& claim,
                              std::span<const NumberFormat> formats) const;

  /// Ports, flags, steps and wires. Its rows, claims and readings are empty: the nodes hold them.
  [[nodiscard]] Network& shell() { return shell_; }
  [[nodiscard]] const Network& shell() const { return shell_; }
  [[nodiscard]] bool has_record() const { return has_record_; }
  void drop_record();
  /// A form over nodes, as a form over steps.
  [[nodiscard]] Affine over_steps(const Affine& form) const;
  [[nodiscard]] std::uint32_t gate_of(std::uint32_t node) const;

  /// Appends a node to a network that began as the shell; `place` gives its sources' values there.
  void emit(std::uint32_t node, std::span<const std::uint32_t> place, Network& network) const;
  /// The network with just these neurons, each of which reads only earlier ones.
  [[nodiscard]] Network finish(std::span<const std::uint32_t> order) const;

 private:
  Network shell_;
  std::vector<Node> nodes_;
  std::vector<Range> ranges_;
  std::uint32_t inputs_;
  std::uint32_t first_output_;
  std::uint32_t output_end_;
  std::uint32_t depth_ = 0;
  bool has_record_;
};

/// Rebuilds a record's steps, so that new ones can stand between the old.
class StepRewriter {
 public:
  /// The input steps are copied at once. The network must outlive the rewriter.
  explicit StepRewriter(EditableNetwork& network);

  [[nodiscard]] const Steps& old_steps() const { return network_->shell().record.steps; }
  [[nodiscard]] Steps& new_steps() { return steps_; }
  /// A form over old steps, as one over new steps.
  [[nodiscard]] Affine renumbered(const Affine& old_form) const;
  /// Appends an old step, as it is or with another form over old steps.
  void copy(std::uint32_t old_step) { copy(old_step, old_steps().form.form(old_step)); }
  void copy(std::uint32_t old_step, const Affine& old_form);
  void replace(std::uint32_t old_step, std::uint32_t new_step) { places_[old_step] = new_step; }
  /// Installs the new steps, and renumbers the readings of the wires, and of the rows that the
  /// network had when the rewriter was made.
  void finish();

 private:
  EditableNetwork* network_;
  std::uint32_t nodes_;
  Steps steps_;
  std::vector<std::uint32_t> places_;
};

/// The form with each source replaced by the form that `replacement` gives for it, if any.
template <typename Replacement>
[[nodiscard]] Affine substitute(const Affine& form, const Replacement& replacement) {
  std::vector<Term> terms;
  double bias = form.bias();
  for (const Term& term : form.terms()) {
    const Affine* other = replacement(term.source);
    if (other == nullptr) {
      terms.push_back(term);
      continue;
    }
    for (const Term& part : other->terms()) {
      terms.push_back({part.source, exact_product(part.weight, term.weight)});
    }
    bias = exact_sum(bias, exact_product(other->bias(), term.weight));
  }
  return {std::move(terms), bias};
}

/// The range of scale · x + offset, for x in `range`. Throws InexactError.
[[nodiscard]] Range mapped(const Range& range, double scale, double offset);

}  // namespace relucc
