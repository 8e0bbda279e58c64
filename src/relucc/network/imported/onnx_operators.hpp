#pragma once

#include <span>
#include <vector>

#include "relucc/network/imported/onnx_tensors.hpp"

namespace relucc::imported::onnx {

[[nodiscard]] Tensor tensor_of(ModelBuilder& builder, const Constant& constant);

/// Throws InputError, naming every operator among the nodes that is not supported.
void check_operators(std::span<const Node> nodes);

/// A tensor for each of the node's first outputs. An input that is left out is null.
[[nodiscard]] std::vector<Tensor> run_node(ModelBuilder& builder, const Node& node,
                                           std::span<const Tensor* const> inputs);

}  // namespace relucc::imported::onnx
