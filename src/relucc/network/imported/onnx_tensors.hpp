#pragma once

#include <span>
#include <vector>

#include "relucc/network/imported/builder.hpp"
#include "relucc/network/imported/onnx_file.hpp"

// Moving the elements of tensors about, as ONNX and NumPy do. A misfit throws InputError.

namespace relucc::imported::onnx {

struct Tensor {
  Shape shape;
  std::int64_t type = 0;
  std::vector<Element> elements;  // in row-major order
};

/// An axis that may count from the end.
[[nodiscard]] std::size_t axis_among(std::int64_t axis, std::size_t rank);

[[nodiscard]] Tensor reshaped(Tensor tensor, Shape shape);
[[nodiscard]] Shape common_shape(Shape a, Shape b);
[[nodiscard]] Tensor broadcast(const Tensor& tensor, const Shape& shape);
/// An empty order reverses the axes.
[[nodiscard]] Tensor transposed(const Tensor& tensor, const Shape& order = {});
/// Those places along one axis, which may count from the end.
[[nodiscard]] Tensor taken(const Tensor& tensor, std::size_t axis, const Shape& places);
[[nodiscard]] Tensor sliced(const Tensor& tensor, std::size_t axis, std::int64_t start,
                            std::int64_t end, std::int64_t step = 1);
[[nodiscard]] Tensor joined(std::span<const Tensor> parts, std::size_t axis);

}  // namespace relucc::imported::onnx
