#include "relucc/network/imported/onnx_operators.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "relucc/core/lists.hpp"

namespace relucc::imported::onnx {
namespace {

using Tensors = std::vector<Tensor>;

std::int64_t to_index(double value) {
  return static_cast<std::int64_t>(std::isnan(value) ? 0 : std::clamp(value, -0x1p53, 0x1p53));
}

/// A node, with what it is given.
struct Call {
  ModelBuilder& builder;
  const Node& node;
  std::span<const Tensor* const> inputs;

  [[nodiscard]] bool has(std::size_t input) const {
    return input < inputs.size() && inputs[input] != nullptr;
  }
  [[nodiscard]] const Tensor& operator[](std::size_t input) const {
    if (!has(input)) {
      throw InputError(fmt::format("its input {} is missing", input));
    }
    return *inputs[input];
  }
  [[nodiscard]] double number(std::string_view name, double fallback) const {
    const auto found = node.attributes.find(name);
    if (found != node.attributes.end() && found->second.values.size() != 1) {
      throw InputError(fmt::format("its attribute {} is not a number", name));
    }
    return found == node.attributes.end() ? fallback : found->second.values[0];
  }
  [[nodiscard]] std::size_t axis(double fallback) const {
    return axis_among(to_index(number("axis", fallback)), (*this)[0].shape.size());
  }
  /// What later versions of ONNX give as an input, and earlier ones as an attribute.
  [[nodiscard]] Shape indices(std::size_t input, std::string_view name = "") const {
    if (const auto found = node.attributes.find(name); found != node.attributes.end()) {
      return list_of(found->second.values, to_index);
    }
    return list_of(has(input) ? inputs[input]->elements : std::vector<Element>(), [&](Element at) {
      const std::optional<double> value = builder.value_of(at);
      if (!value) {
        throw InputError(fmt::format("its input {} must be a constant", input));
      }
      return to_index(*value);
    });
  }
  /// Arithmetic on whole numbers wraps and truncates, so it is only for working out shapes.
  void expect_floats(const Tensor& tensor) const {
    const std::optional<NumberFormat> format = format_of(tensor.type);
    if (!format) {
      throw InputError("it computes in whole numbers, and only float formats are supported");
    }
    builder.compute_in(*format);
  }
  [[nodiscard]] Tensor scalar(double value) const {
    return {{}, (*this)[0].type, {builder.constant(value)}};
  }
};

using Operation = Element (ModelBuilder::*)(Element, Element);

bool is_part_of_shape(const ModelBuilder& builder, const Tensor& tensor) {
  return tensor.type == int64_type && std::ranges::all_of(tensor.elements, [&](Element element) {
           return std::abs(builder.value_of(element).value_or(0x1p53)) < 0x1p26;
         });
}

Element on_sides(ModelBuilder& builder, Operation operation, Element a, Element b) {
  ModelBuilder exact(0);
  const double x = builder.value_of(a).value_or(0);
  const double y = builder.value_of(b).value_or(0);
  if (operation == &ModelBuilder::divide) {
    return builder.constant(std::trunc(x / y));
  }
  const Element result = (exact.*operation)(exact.constant(x), exact.constant(y));
  return builder.constant(exact.value_of(result).value_or(0));
}

Tensor combined(const Call& call, Operation operation, const Tensor& a, const Tensor& b) {
  const bool is_shape = is_part_of_shape(call.builder, a) && is_part_of_shape(call.builder, b);
  if (!is_shape) {
    call.expect_floats(a);
    call.expect_floats(b);
  }
  Tensor result = broadcast(a, common_shape(a.shape, b.shape));
  const Tensor other = broadcast(b, result.shape);
  for (std::size_t at = 0; at < other.elements.size(); ++at) {
    Element& element = result.elements[at];
    element = is_shape ? on_sides(call.builder, operation, element, other.elements[at])
                       : (call.builder.*operation)(element, other.elements[at]);
  }
  return result;
}

template <Operation Combine>
Tensors fold(const Call& call) {
  Tensor result = call[0];
  for (std::size_t input = 1; input < call.inputs.size(); ++input) {
    result = combined(call, Combine, result, call[input]);
  }
  return {result};
}

Tensor times(const Call& call, Tensor tensor, double factor) {
  call.expect_floats(tensor);
  for (Element& element : tensor.elements) {
    element = call.builder.scale(element, factor);
  }
  return tensor;
}

Tensor matrix_product(const Call& call, const Tensor& a, const Tensor& b) {
  call.expect_floats(a);
  call.expect_floats(b);
  if (a.shape.empty() || b.shape.empty() || b.shape.size() > 2 || a.shape.back() != b.shape[0]) {
    throw InputError(fmt::format("a product of the shapes [{}] and [{}] is not supported",
                                 fmt::join(a.shape, ", "), fmt::join(b.shape, ", ")));
  }
  Shape shape(a.shape.begin(), a.shape.end() - 1);
  shape.insert(shape.end(), b.shape.begin() + 1, b.shape.end());
  return {shape, a.type,
          call.builder.product(a.elements, b.elements, static_cast<std::size_t>(b.shape[0]))};
}

Tensors run_gemm(const Call& call) {
  const auto operand = [&](std::size_t input, std::string_view flag) {
    if (call[input].shape.size() != 2) {
      throw InputError(fmt::format("its input {} is not a matrix", input));
    }
    return call.number(flag, 0) != 0 ? transposed(call[input]) : call[input];
  };
  const Tensor product =
      times(call, matrix_product(call, operand(0, "transA"), operand(1, "transB")),
            call.number("alpha", 1));
  if (!call.has(2)) {
    return {product};
  }
  const Tensor bias = broadcast(times(call, call[2], call.number("beta", 1)), product.shape);
  return {combined(call, &ModelBuilder::add, product, bias)};
}

Tensors run_relu(const Call& call) {
  return {combined(call, &ModelBuilder::maximum, call[0], call.scalar(0))};
}

Tensors run_clip(const Call& call) {
  if (call.has(2) || call.node.attributes.contains("max")) {
    throw InputError("it is supported only as a ReLU, with no upper limit");
  }
  return {combined(call, &ModelBuilder::maximum, call[0],
                   call.has(1) ? call[1] : call.scalar(call.number("min", -1)))};
}

Tensors run_reduce_sum(const Call& call) {
  call.expect_floats(call[0]);
  const std::size_t rank = call[0].shape.size();
  std::vector<bool> summed(rank);
  const Shape axes = call.indices(1, "axes");
  for (const std::int64_t axis : axes) {
    summed[axis_among(axis, rank)] = true;
  }
  if (axes.empty() && call.number("noop_with_empty_axes", 0) == 0) {
    summed.flip();
  }
  Shape order;
  Shape last;
  Shape shape;
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    (summed[axis] ? last : order).push_back(static_cast<std::int64_t>(axis));
    count *= summed[axis] ? call[0].shape[axis] : 1;
    if (!summed[axis] || call.number("keepdims", 1) != 0) {
      shape.push_back(summed[axis] ? 1 : call[0].shape[axis]);
    }
  }
  order.insert(order.end(), last.begin(), last.end());
  const Tensor rows = reshaped(transposed(call[0], order), {-1, count});
  return {reshaped(matrix_product(call, rows, broadcast(call.scalar(1), {count})), shape)};
}

Tensor cast(const Call& call, std::int64_t type) {
  Tensor result = call[0];
  const std::optional<NumberFormat> from = format_of(result.type);
  const std::optional<NumberFormat> to = format_of(type);
  if (std::exchange(result.type, type) == type) {
    return result;
  }
  if (!to) {
    if (from || type != int64_type) {
      throw InputError("it casts to a whole number, which is not linear");
    }
    return result;
  }
  for (Element& element : result.elements) {
    const std::optional<double> value = call.builder.value_of(element);
    if (value ? !fits(*value, *to) : (!from || *to < std::max(*from, NumberFormat::float32))) {
      call.builder.compute_in(*to);
      element = call.builder.rounded(element);
    }
  }
  return result;
}

Tensors run_dropout(const Call& call) {
  if (call.has(2) && call.indices(2) != Shape{0}) {
    throw InputError("it is random in training mode; export the model after eval()");
  }
  return {call[0]};
}

Tensors run_constant(const Call& call) {
  if (call.node.attributes.size() != 1) {
    throw InputError("it must have one value");
  }
  return {tensor_of(call.builder, call.node.attributes.begin()->second)};
}

Tensors run_constant_of_shape(const Call& call) {
  const Tensor value = call.node.attributes.empty() ? tensor_of(call.builder, {{}, float_type, {0}})
                                                    : reshaped(run_constant(call)[0], {});
  return {broadcast(value, call.indices(0))};
}

Tensors run_shape(const Call& call) {
  const Shape& shape = call[0].shape;
  const Constant sides{{std::ssize(shape)}, int64_type, {shape.begin(), shape.end()}};
  return {sliced(tensor_of(call.builder, sides), 0, to_index(call.number("start", 0)),
                 to_index(call.number("end", 0x1p53)))};
}

Tensors run_flatten(const Call& call) {
  const Shape& shape = call[0].shape;
  const bool is_at_end = call.number("axis", 1) == static_cast<double>(shape.size());
  const auto axis = static_cast<std::ptrdiff_t>(is_at_end ? shape.size() : call.axis(1));
  const std::size_t rows = size_of({shape.begin(), shape.begin() + axis});
  return {reshaped(call[0], {static_cast<std::int64_t>(rows), -1})};
}

Tensors run_reshape(const Call& call) {
  Shape shape = call.indices(1);
  for (std::size_t axis = 0; axis < std::min(shape.size(), call[0].shape.size()); ++axis) {
    if (shape[axis] == 0 && call.number("allowzero", 0) == 0) {
      shape[axis] = call[0].shape[axis];
    }
  }
  return {reshaped(call[0], shape)};
}

Tensors run_squeeze(const Call& call) {
  Shape shape = call[0].shape;
  const Shape axes = call.indices(1, "axes");
  for (const std::int64_t axis : axes) {
    shape[axis_among(axis, shape.size())] = -1;
  }
  std::erase(shape, axes.empty() ? 1 : -1);
  return {reshaped(call[0], shape)};
}

Tensors run_unsqueeze(const Call& call) {
  Shape shape = call[0].shape;
  const Shape axes = call.indices(1, "axes");
  std::set<std::size_t> places;
  for (const std::int64_t axis : axes) {
    places.insert(axis_among(axis, shape.size() + axes.size()));
  }
  if (places.size() != axes.size()) {
    throw InputError("it names an axis twice");
  }
  for (const std::size_t place : places) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(place), 1);
  }
  return {reshaped(call[0], shape)};
}

Tensors run_concat(const Call& call) {
  const std::size_t axis = call.axis(1);
  return {joined(list_of(call.inputs.size(), [&](std::size_t at) { return call[at]; }), axis)};
}

Tensors run_gather(const Call& call) {
  const std::size_t axis = call.axis(0);
  Shape shape = call[0].shape;
  const auto place = shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  shape.insert(place, call[1].shape.begin(), call[1].shape.end());
  return {reshaped(taken(call[0], axis, call.indices(1)), shape)};
}

Tensors run_gather_nd(const Call& call) {
  const Shape& sides = call[0].shape;
  const Shape indices = call.indices(1);
  Shape shape = call[1].shape;
  if (call.number("batch_dims", 0) != 0 || shape.empty() || shape.back() < 1 ||
      shape.back() > std::ssize(sides)) {
    throw InputError("it is supported only with no batch_dims, and indices that fit");
  }
  const auto depth = static_cast<std::size_t>(shape.back());
  const Shape rest(sides.begin() + shape.back(), sides.end());
  Shape places(indices.size() / depth);
  for (std::size_t at = 0; at < indices.size(); ++at) {
    const std::int64_t side = sides[at % depth];
    const std::size_t place = axis_among(indices[at], static_cast<std::size_t>(side));
    places[at / depth] = places[at / depth] * side + static_cast<std::int64_t>(place);
  }
  shape.pop_back();
  shape.insert(shape.end(), rest.begin(), rest.end());
  const Tensor blocks = reshaped(call[0], {-1, static_cast<std::int64_t>(size_of(rest))});
  return {reshaped(taken(blocks, 0, places), shape)};
}

Tensors run_equal(const Call& call) {
  constexpr int boolean_type = 9;
  if (!is_part_of_shape(call.builder, call[0]) || !is_part_of_shape(call.builder, call[1])) {
    throw InputError("it is supported only for working out shapes");
  }
  Tensor result = combined(call, &ModelBuilder::subtract, call[0], call[1]);
  result.type = boolean_type;
  for (Element& element : result.elements) {
    element = call.builder.constant(call.builder.value_of(element) == 0.0 ? 1 : 0);
  }
  return {result};
}

Tensors run_where(const Call& call) {
  const Shape shape = common_shape(call[0].shape, common_shape(call[1].shape, call[2].shape));
  const Tensor choices = broadcast(call[0], shape);
  const Tensor others = broadcast(call[2], shape);
  Tensor result = broadcast(call[1], shape);
  for (std::size_t at = 0; at < result.elements.size(); ++at) {
    const std::optional<double> choice = call.builder.value_of(choices.elements[at]);
    if (!choice) {
      throw InputError("its condition must be a constant");
    }
    result.elements[at] = *choice != 0 ? result.elements[at] : others.elements[at];
  }
  return {result};
}

Tensors run_slice(const Call& call) {
  const Shape starts = call.indices(1, "starts");
  const Shape ends = call.indices(2, "ends");
  const Shape axes = call.indices(3, "axes");
  const Shape steps = call.indices(4);
  const auto differs = [&](const Shape& list) { return list.size() != starts.size(); };
  if (differs(ends) || (!axes.empty() && differs(axes)) || (!steps.empty() && differs(steps))) {
    throw InputError("its lists differ in length");
  }
  Tensor result = call[0];
  for (std::size_t at = 0; at < starts.size(); ++at) {
    const std::int64_t axis = axes.empty() ? static_cast<std::int64_t>(at) : axes[at];
    result = sliced(result, axis_among(axis, result.shape.size()), starts[at], ends[at],
                    steps.empty() ? 1 : steps[at]);
  }
  return {result};
}

Tensors run_split(const Call& call) {
  const std::size_t axis = call.axis(0);
  const std::int64_t side = call[0].shape[axis];
  const std::int64_t count = std::max<std::int64_t>(std::ssize(call.node.outputs), 1);
  Shape sizes = call.indices(1, "split");
  if (sizes.empty()) {
    sizes.assign(call.node.outputs.size(), (side + count - 1) / count);
  }
  std::int64_t end = 0;
  return list_of(sizes, [&](std::int64_t size) {
    const std::int64_t start = std::exchange(end, end + std::clamp<std::int64_t>(size, 0, side));
    return sliced(call[0], axis, start, end);
  });
}

struct Operator {
  std::string_view name;
  /// Those that are understood, each between blanks. Any other could change the meaning.
  std::string_view attributes;
  Tensors (*run)(const Call&);
};

constexpr auto operators = std::to_array<Operator>({
    {"Add", "", fold<&ModelBuilder::add>},
    {"Cast", " to saturate round_mode ",
     [](const Call& call) { return Tensors{cast(call, to_index(call.number("to", 0)))}; }},
    {"CastLike", " saturate round_mode ",
     [](const Call& call) { return Tensors{cast(call, call[1].type)}; }},
    {"Clip", " min max ", run_clip},
    {"Concat", " axis ", run_concat},
    {"Constant", " value value_float value_floats value_int value_ints ", run_constant},
    {"ConstantOfShape", " value ", run_constant_of_shape},
    {"Div", "", fold<&ModelBuilder::divide>},
    {"Dropout", " ratio seed ", run_dropout},
    {"Equal", "", run_equal},
    {"Expand", "",
     [](const Call& call) {
       return Tensors{broadcast(call[0], common_shape(call[0].shape, call.indices(1)))};
     }},
    {"Flatten", " axis ", run_flatten},
    {"Gather", " axis ", run_gather},
    {"GatherND", " batch_dims ", run_gather_nd},
    {"Gemm", " alpha beta transA transB ", run_gemm},
    {"Identity", "", [](const Call& call) { return Tensors{call[0]}; }},
    {"MatMul", "",
     [](const Call& call) { return Tensors{matrix_product(call, call[0], call[1])}; }},
    {"Max", "", fold<&ModelBuilder::maximum>},
    {"Mul", "", fold<&ModelBuilder::multiply>},
    {"Neg", "", [](const Call& call) { return Tensors{times(call, call[0], -1)}; }},
    {"ReduceSum", " axes keepdims noop_with_empty_axes ", run_reduce_sum},
    {"Relu", "", run_relu},
    {"Reshape", " allowzero ", run_reshape},
    {"Shape", " start end ", run_shape},
    {"Slice", " starts ends axes ", run_slice},
    {"Split", " axis split num_outputs ", run_split},
    {"Squeeze", " axes ", run_squeeze},
    {"Sub", "", fold<&ModelBuilder::subtract>},
    {"Sum", "", fold<&ModelBuilder::add>},
    {"Transpose", " perm ",
     [](const Call& call) { return Tensors{transposed(call[0], call.indices(1, "perm"))}; }},
    {"Unsqueeze", " axes ", run_unsqueeze},
    {"Where", "", run_where},
});

const Operator* operator_of(const Node& node) {
  const auto* const found = std::ranges::find(operators, node.operation, &Operator::name);
  return found == operators.end() ? nullptr : found;
}

}  // namespace

Tensor tensor_of(ModelBuilder& builder, const Constant& constant) {
  static_cast<void>(format_of(constant.type));
  return {constant.shape, constant.type,
          list_of(constant.values, [&](double value) { return builder.constant(value); })};
}

void check_operators(std::span<const Node> nodes) {
  constexpr std::size_t shown = 8;
  std::set<std::string> names;
  for (const Node& node : nodes) {
    if (operator_of(node) == nullptr && names.size() < shown) {
      names.insert(in_quotes(node.operation));
    }
  }
  if (names.empty()) {
    return;
  }
  std::string_view advice = "a model may have linear layers, ReLUs and skip connections";
  if (names.contains(in_quotes("Loop"))) {
    advice = "of relucc's own exports, only the dense form of one step can be read";
  } else if (const std::string& last = nodes.back().operation;
             last == "Sigmoid" || last.ends_with("Softmax")) {
    advice = "export the logits, and read them with --readout sign or --readout argmax";
  }
  throw InputError(fmt::format("the operator{} {} {} not supported; {}",
                               names.size() > 1 ? "s" : "", fmt::join(names, ", "),
                               names.size() > 1 ? "are" : "is", advice));
}

std::vector<Tensor> run_node(ModelBuilder& builder, const Node& node,
                             std::span<const Tensor* const> inputs) {
  const Operator& known = *operator_of(node);
  for (const auto& [name, value] : node.attributes) {
    if (known.attributes.find(' ' + name + ' ') == std::string_view::npos) {
      throw InputError(fmt::format("its attribute {} is not supported", in_quotes(name)));
    }
  }
  return known.run({builder, node, inputs});
}

}  // namespace relucc::imported::onnx
