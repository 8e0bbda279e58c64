// The graph keeps the live values in one tensor, [slots, batch], and a Loop works through *steps*:
// rows of one layer, padded to one length, which gather their sources, multiply, and scatter the
// sums back. So the graph has a fixed size, and loads at once however deep the network is.

#include <algorithm>

#include "relucc/core/progress.hpp"
#include "relucc/export/onnx/onnx_forms.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/network/layered.hpp"
#include "relucc/network/slots.hpp"

namespace relucc {
namespace {

/// The steps of one loop. Step s owns the rows, and the entries, from start[s] up to start[s + 1].
struct LoopSteps {
  std::vector<std::int32_t> row_start{0};
  std::vector<std::int32_t> entry_start{0};
  std::vector<std::int32_t> target;
  std::vector<double> bias;
  std::vector<std::int32_t> source;
  std::vector<double> weight;
};

struct LoopPlan {
  LoopSteps neurons;
  LoopSteps outputs;
  std::vector<std::int32_t> output_slots;
  std::int32_t slots = 0;
};

std::size_t padded_length(const Rows& rows, std::size_t row) {
  return std::max<std::size_t>(rows.sources(row).size(), 1);
}

/// A step takes as many rows, up to `end`, as padding enlarges by at most a half.
std::size_t end_of_step(const Rows& rows, std::size_t first, std::size_t end) {
  for (std::size_t row = first, entries = 0; row < end; ++row) {
    entries += padded_length(rows, row);
    if (2 * (row - first + 1) * padded_length(rows, first) > 3 * entries) {
      return row;
    }
  }
  return end;
}

void add_loop_step(const Layered& layered, std::size_t first, std::size_t end, Slots& slots,
                   LoopSteps& steps) {
  const Rows& rows = layered.rows;
  for (std::size_t row = first; row < end; ++row) {
    const std::size_t size = steps.source.size() + padded_length(rows, first);
    for (const std::uint32_t source : rows.sources(row)) {
      steps.source.push_back(static_cast<std::int32_t>(slots.read(source)));
    }
    steps.weight.insert(steps.weight.end(), rows.weights(row).begin(), rows.weights(row).end());
    steps.source.resize(size, static_cast<std::int32_t>(layered.inputs));
    steps.weight.resize(size, 0);
  }
  // A step reads all its sources before it writes.
  for (std::size_t row = first; row < end; ++row) {
    steps.target.push_back(static_cast<std::int32_t>(slots.write(layered.inputs + row)));
    steps.bias.push_back(rows.bias[row]);
  }
  steps.row_start.push_back(static_cast<std::int32_t>(steps.target.size()));
  steps.entry_start.push_back(static_cast<std::int32_t>(steps.source.size()));
}

LoopPlan plan_loops(const Network& network) {
  // Every step copies the live values, and early work would add to them.
  const Layered layered = sort_into_layers(network, Placement::latest);
  std::vector<std::uint32_t> readers(layered.inputs + layered.rows.size());
  for (const std::uint32_t source : layered.rows.source) {
    ++readers[source];
  }
  Slots slots(std::move(readers));
  for (std::size_t input = 0; input < layered.inputs; ++input) {
    slots.write(input);
  }
  slots.take();  // padding reads the slot after the inputs, which stays zero
  LoopPlan plan;
  for (std::size_t layer = 1, first = 0; layer <= layered.layer_count(); ++layer) {
    while (first < layered.starts[layer]) {
      const std::size_t end = end_of_step(layered.rows, first, layered.starts[layer]);
      add_loop_step(layered, first, end, slots,
                    layer < layered.layer_count() ? plan.neurons : plan.outputs);
      first = end;
      report_progress("exporting", first, layered.rows.size());
    }
  }
  for (const std::uint32_t output : std::span(layered.positions).last(network.output_columns())) {
    plan.output_slots.push_back(static_cast<std::int32_t>(slots.of(output)));
  }
  plan.slots = static_cast<std::int32_t>(slots.count());
  return plan;
}

class LoopWriter {
 public:
  LoopWriter(OnnxGraph& graph, OnnxType type, std::int64_t slots)
      : graph_(graph), type_(type), values_shape_{slots, onnx_batch} {
    graph_.constant<std::int64_t>("zero", {1}, {0});
    graph_.constant<std::int64_t>("one", {1}, {1});
    graph_.constant<std::int64_t>("rest", {1}, {-1});
  }

  /// Returns the name of the values after the loop, whose own names all begin with `name`.
  std::string write(const LoopSteps& steps, std::string_view name, bool rectify,
                    const std::string& values) {
    if (steps.target.empty()) {
      return values;
    }
    prefix_ = std::string(name) + '_';
    const std::int64_t count = std::ssize(steps.row_start) - 1;
    const OnnxShape per_row{std::ssize(steps.target), 1, 1};
    graph_.constant<std::int64_t>(own("steps"), {}, {count});
    graph_.constant(own("row_start"), {count + 1}, steps.row_start);
    graph_.constant(own("entry_start"), {count + 1}, steps.entry_start);
    graph_.constant(own("source"), {std::ssize(steps.source)}, steps.source);
    add_widened(own("target"), per_row, steps.target, OnnxType::int64);
    add_numbers(own("weight"), {std::ssize(steps.weight)}, steps.weight);
    add_numbers(own("bias"), per_row, steps.bias);
    const OnnxGraph step = body(rectify);
    return graph_.node(own("done"), "Loop", {own("steps"), "", values}, {{"body", &step}});
  }

 private:
  [[nodiscard]] std::string own(std::string_view name) const { return prefix_ + std::string(name); }

  template <typename Value>
  void add_widened(const std::string& name, const OnnxShape& shape,
                   const std::vector<Value>& values, OnnxType type) {
    graph_.node(name, "Cast", {graph_.constant(name + "_stored", shape, values)},
                {{"to", static_cast<std::int64_t>(type)}});
  }

  /// Even a network that needs float64 for its sums seldom needs it for its weights.
  void add_numbers(const std::string& name, const OnnxShape& shape,
                   const std::vector<double>& values) {
    const std::vector<float> narrow(values.begin(), values.end());
    if (type_ == OnnxType::float32) {
      graph_.constant(name, shape, narrow);
    } else if (std::ranges::equal(narrow, values)) {
      add_widened(name, shape, narrow, OnnxType::float64);
    } else {
      graph_.constant(name, shape, values);
    }
  }

  /// For a step of n rows of length k.
  [[nodiscard]] OnnxGraph body(bool rectify) const {
    OnnxGraph step(own("step"));
    step.input("index", OnnxType::int64, {});
    step.input("going", OnnxType::boolean, {});
    step.input("before", type_, values_shape_);
    const auto here = step.node("here", "Add", {"index", "zero"});
    const auto next = step.node("next", "Add", {"index", "one"});
    const auto first_row = step.node("first_row", "Gather", {own("row_start"), here});
    const auto end_row = step.node("end_row", "Gather", {own("row_start"), next});
    const auto first = step.node("first_entry", "Gather", {own("entry_start"), here});
    const auto end = step.node("end_entry", "Gather", {own("entry_start"), next});
    const auto targets =
        step.node("targets", "Slice", {own("target"), first_row, end_row});  // [n, 1, 1]
    const auto biases = step.node("biases", "Slice", {own("bias"), first_row, end_row});
    const auto flat_sources = step.node("flat_sources", "Slice", {own("source"), first, end});
    const auto flat_weights = step.node("flat_weights", "Slice", {own("weight"), first, end});
    const auto rows = step.node("rows", "Shape", {targets}, {{"end", 2}});
    const auto shape = step.node("shape", "Concat", {rows, "rest"}, {{"axis", 0}});
    const auto weights = step.node("weights", "Reshape", {flat_weights, shape});  // [n, 1, k]
    const auto tall_sources = step.node("tall_sources", "Reshape", {flat_sources, shape});
    const auto sources = step.node("sources", "Squeeze", {tall_sources, "one"});
    const auto operands = step.node("operands", "Gather", {"before", sources});  // [n, k, batch]
    const auto products = step.node("products", "MatMul", {weights, operands});  // [n, 1, batch]
    const auto sums = step.node("sums", "Add", {products, biases});
    const auto results = rectify ? step.node("activations", "Relu", {sums}) : sums;
    step.output(step.node("still_going", "Identity", {"going"}), OnnxType::boolean, {});
    step.output(step.node("after", "ScatterND", {"before", targets, results}), type_,
                values_shape_);
    return step;
  }

  OnnxGraph& graph_;
  OnnxType type_;
  OnnxShape values_shape_;
  std::string prefix_;
};

}  // namespace

OnnxGraph sparse_onnx_graph(const Network& network) {
  // Without padding, and with every number in four bytes: no model can be smaller.
  check_onnx_size(8 * static_cast<double>(network.rows.source.size() + network.rows.size()),
                  "sparse", "at least");
  const OnnxType type =
      is_exact_in(network, NumberFormat::float32) ? OnnxType::float32 : OnnxType::float64;
  const LoopPlan plan = plan_loops(network);
  const auto inputs = static_cast<std::int64_t>(network.input_columns());
  const std::int64_t outputs = std::ssize(plan.output_slots);

  OnnxGraph graph("relucc");
  graph.input("input", type, {onnx_batch, inputs});
  graph.node("columns", "Transpose", {"input"});
  graph.constant<std::int64_t>("room", {4}, {0, 0, plan.slots - inputs, 0});
  std::string values = graph.node("values", "Pad", {"columns", "room"});
  LoopWriter loops(graph, type, plan.slots);
  values = loops.write(plan.neurons, "neurons", true, values);
  values = loops.write(plan.outputs, "outputs", false, values);
  graph.constant("output_slots", {outputs}, plan.output_slots);
  graph.node("output_columns", "Gather", {values, "output_slots"});
  graph.output(graph.node("output", "Transpose", {"output_columns"}), type, {onnx_batch, outputs});
  return graph;
}

}  // namespace relucc
