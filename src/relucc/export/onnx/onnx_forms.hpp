#pragma once

#include "relucc/export/form.hpp"
#include "relucc/export/onnx/onnx_graph.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// A Scan over the steps of a cell, given the graph of one step. Needs opset 13.
[[nodiscard]] OnnxGraph sequence_onnx_graph(const Network& cell, const OnnxGraph& step);
/// Loops over flat arrays of weights. Needs opset 17.
[[nodiscard]] OnnxGraph sparse_onnx_graph(const Network& network);
/// A chain of Gemm and Relu. Needs opset 13.
[[nodiscard]] OnnxGraph dense_onnx_graph(const Network& network);
/// That chain for a perceptron, certified or not, whose weights float32 holds.
[[nodiscard]] OnnxGraph perceptron_onnx_graph(const Network& perceptron);
/// The same chain in another form. Needs opset 20 for GELU or circular padding, and otherwise 13.
[[nodiscard]] OnnxGraph form_onnx_graph(const Network& network, const DenseForm& form);

}  // namespace relucc
