// The graph of a SparsePlan: a Loop over the blocks, around a Loop over a block's steps. So the
// graph has a fixed size, and loads quickly however deep the network is.

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "relucc/export/onnx/onnx_forms.hpp"
#include "relucc/export/onnx/sparse_plan.hpp"
#include "relucc/network/certificate.hpp"

namespace relucc {
namespace {

using Integers = std::vector<std::int64_t>;

template <typename Stored, typename Value>
bool add_if_exact(OnnxGraph& graph, const std::string& name, const OnnxShape& shape,
                  const std::vector<Value>& values) {
  const auto is_held = [](Value value) {
    using Limits = std::numeric_limits<Stored>;
    const auto wide = static_cast<double>(value);
    return wide >= Limits::lowest() && wide <= Limits::max() && static_cast<Stored>(value) == wide;
  };
  if (!std::ranges::all_of(values, is_held)) {
    return false;
  }
  graph.constant(name, shape, std::vector<Stored>(values.begin(), values.end()));
  return true;
}

/// A constant that is stored in the narrowest type that holds it.
template <typename Value>
std::string add_narrow(OnnxGraph& graph, const std::string& name, OnnxType type,
                       const OnnxShape& shape, const std::vector<Value>& values) {
  const std::string stored = name + '0';
  if (!add_if_exact<std::int8_t>(graph, stored, shape, values) &&
      !add_if_exact<std::int16_t>(graph, stored, shape, values) &&
      !add_if_exact<std::int32_t>(graph, stored, shape, values) &&
      !add_if_exact<float>(graph, stored, shape, values)) {
    graph.constant(stored, shape, values);
  }
  return graph.node(name, "Cast", {stored}, {{"to", static_cast<std::int64_t>(type)}});
}

std::string add_integers(OnnxGraph& graph, const std::string& name, const Integers& values,
                         std::int64_t columns = 0) {
  const std::int64_t size = std::ssize(values);
  return add_narrow(graph, name, OnnxType::int64,
                    columns == 0 ? OnnxShape{size} : OnnxShape{size / columns, columns}, values);
}

/// A step's row of the table has its bounds among the sources (three) and weights (three),
/// and the shapes of its old and fresh sources (two each) and weights (three each). Steps of one
/// shape differ only in where they start, so a step stores just the number of its shape.
void add_step_table(OnnxGraph& graph, const std::vector<StepShape>& steps) {
  constexpr std::int64_t columns = 16;
  std::map<StepShape, std::int64_t> numbers;
  Integers kinds;
  Integers layouts;
  Integers advances;
  for (const StepShape& step : steps) {
    const auto [found, is_new] = numbers.emplace(step, std::ssize(numbers));
    kinds.push_back(found->second);
    if (!is_new) {
      continue;
    }
    const auto [groups, rows, old, fresh] = step;
    // A single product of zero is broadcast over a step that reads nothing fresh.
    const auto [fresh_groups, fresh_rows, width] =
        fresh == 0 ? std::array<std::int64_t, 3>{1, 1, 1} : std::array{groups, rows, fresh};
    const std::int64_t sources = groups * old + fresh_groups * width;
    const std::int64_t weights = groups * rows * old + fresh_groups * fresh_rows * width;
    layouts.insert(layouts.end(), {0, groups * old, sources, 0, groups * rows * old, weights});
    layouts.insert(layouts.end(), {groups, old, fresh_groups, width});
    layouts.insert(layouts.end(), {groups, rows, old, fresh_groups, fresh_rows, width});
    advances.insert(advances.end(), {sources, sources, sources, weights, weights, weights});
    advances.resize(layouts.size());
  }
  add_integers(graph, "kinds", kinds);
  graph.node("layout", "Gather", {add_integers(graph, "layouts", layouts, columns), "kinds"});
  graph.node("advance", "Gather", {add_integers(graph, "advances", advances, columns), "kinds"});
  graph.node("start", "CumSum", {"advance", graph.constant<std::int64_t>("axis", {}, {0})},
             {{"exclusive", 1}});
  graph.node("steps", "Add", {"layout", "start"});
  graph.constant<std::int64_t>("parts", {10}, {1, 1, 1, 1, 1, 1, 2, 2, 3, 3});
}

/// A block's row has its bounds among the steps and the kept values, its number of steps, and
/// whether it has the outputs.
void add_block_table(OnnxGraph& graph, const std::vector<BlockEnds>& blocks) {
  constexpr std::int64_t columns = 6;
  Integers table;
  for (BlockEnds start; const BlockEnds& end : blocks) {
    table.insert(table.end(), {start.steps, end.steps, start.kept, end.kept,
                               end.steps - start.steps, &end == &blocks.back() ? 1 : 0});
    start = end;
  }
  add_integers(graph, "blocks", table, columns);
}

/// Appends a step's results to the fresh values. Names are short, as they are most of a small
/// model: a shape is named for its axes, which are g groups, m rows and k sources.
OnnxGraph step_body(OnnxType type) {
  OnnxGraph step("step");
  step.input("step", OnnxType::int64, {});
  step.input("on", OnnxType::boolean, {});
  step.input("fresh", type, {onnx_open, onnx_batch});
  step.node("row", "Gather", {"table", "step"});
  step.node_of_many(
      {"s0", "s1", "s2", "w0", "w1", "w2", "old_gk", "fresh_gk", "old_gmk", "fresh_gmk"}, "Split",
      {"row", "parts"});
  // [groups, rows, sources] times [groups, sources, batch].
  const auto product = [&](const std::string& of, char first, char end) {
    const auto part = [&](std::string_view whole, const std::string& shape) {
      const std::string name = of + '_' + whole[0];
      step.node(name + '1', "Slice",
                {whole, std::string{whole[0], first}, std::string{whole[0], end}});
      return step.node(name, "Reshape", {name + '1', shape});
    };
    const std::string weights = part("weights", of + "_gmk");
    const std::string operands = step.node(of + "_x", "Gather", {of, part("sources", of + "_gk")});
    return step.node(of + "_y", "MatMul", {weights, operands});
  };
  const std::string old = product("old", '0', '1');
  const std::string fresh = product("fresh", '1', '2');
  step.node("sums", "Add", {old, fresh});
  step.node("clipped", "Clip", {"sums", "floor", "ceiling"});
  step.node("results", "Flatten", {"clipped"}, {{"axis", 2}});
  step.output(step.node("still_on", "Identity", {"on"}), OnnxType::boolean, {});
  step.output(step.node("longer", "Concat", {"fresh", "results"}, {{"axis", 0}}), type,
              {onnx_open, onnx_batch});
  return step;
}

/// Runs a block's steps, and puts what is still needed in slots.
OnnxGraph block_body(OnnxType type, std::int64_t slots) {
  OnnxGraph block("block");
  block.input("block", OnnxType::int64, {});
  block.input("going", OnnxType::boolean, {});
  block.input("old", type, {slots, onnx_batch});
  block.node("bounds", "Gather", {"blocks", "block"});
  block.node_of_many({"a0", "a1", "k0", "k1", "turns1", "last1"}, "Split", {"bounds"});
  block.node("table", "Slice", {"steps", "a0", "a1"});
  block.node("floor", "Gather", {"floors", block.node("last", "Squeeze", {"last1"})});
  const OnnxGraph step = step_body(type);
  block.node("made", "Loop", {block.node("turns", "Squeeze", {"turns1"}), "", "ones"},
             {{"body", &step}});
  block.node("updates", "Gather", {"made", block.node("rows", "Slice", {"kept", "k0", "k1"})});
  block.node("to", "Slice", {"targets", "k0", "k1"});
  block.output(block.node("still_going", "Identity", {"going"}), OnnxType::boolean, {});
  block.output(block.node("new", "ScatterND", {"old", "to", "updates"}), type, {slots, onnx_batch});
  return block;
}

template <typename Number>
void add_number_constants(OnnxGraph& graph) {
  constexpr Number infinity = std::numeric_limits<Number>::infinity();
  graph.constant<Number>("zero", {}, {0});
  graph.constant<Number>("one", {}, {1});
  // A clip from zero up is the ReLU, and the outputs have none.
  graph.constant<Number>("floors", {2}, {0, -infinity});
  graph.constant<Number>("ceiling", {}, {infinity});
}

/// Returns the name of the slots after all blocks.
std::string add_blocks(OnnxGraph& graph, OnnxType type, const SparsePlan& plan) {
  add_step_table(graph, plan.steps);
  add_block_table(graph, plan.blocks);
  add_integers(graph, "sources", plan.sources);
  add_integers(graph, "kept", plan.kept);
  add_integers(graph, "targets", plan.targets, 1);
  // A runtime that folds constants fills in the zeros once, when it loads the model.
  graph.node("zeros", "Expand",
             {"zero", graph.constant<std::int64_t>("size", {1}, {plan.dense_weights})});
  add_integers(graph, "places", plan.places);
  add_narrow(graph, "values", type, {std::ssize(plan.weights)}, plan.weights);
  graph.node("weights", "ScatterElements", {"zeros", "places", "values"});
  graph.constant<std::int64_t>("count", {}, {std::ssize(plan.blocks)});
  graph.node("ones", "Gather", {"slots", graph.constant<std::int64_t>("first", {1}, {0})});
  const OnnxGraph block = block_body(type, plan.slots);
  return graph.node("done", "Loop", {"count", "", "slots"}, {{"body", &block}});
}

}  // namespace

OnnxGraph sparse_onnx_graph(const Network& network) {
  // In a large model, a weight takes a byte or more, and its place four.
  check_onnx_size(5 * static_cast<double>(network.rows.source.size()), "sparse", "at least");
  const bool is_narrow = is_exact_in(network, NumberFormat::float32);
  const OnnxType type = is_narrow ? OnnxType::float32 : OnnxType::float64;
  const SparsePlan plan = plan_sparse_model(network);
  const auto inputs = static_cast<std::int64_t>(network.input_columns());
  const std::int64_t outputs = std::ssize(plan.output_slots);

  OnnxGraph graph("relucc");
  graph.input("input", type, {onnx_batch, inputs});
  (is_narrow ? add_number_constants<float> : add_number_constants<double>)(graph);
  graph.node("columns", "Transpose", {"input"});
  graph.constant<std::int64_t>("room", {4}, {1, 0, plan.slots - inputs - 1, 0});
  graph.node("slots", "Pad", {"columns", "room", "one"});
  const std::string slots = plan.blocks.empty() ? "slots" : add_blocks(graph, type, plan);
  add_integers(graph, "output_slots", plan.output_slots);
  graph.node("output_columns", "Gather", {slots, "output_slots"});
  graph.output(graph.node("output", "Transpose", {"output_columns"}), type, {onnx_batch, outputs});
  return graph;
}

}  // namespace relucc
