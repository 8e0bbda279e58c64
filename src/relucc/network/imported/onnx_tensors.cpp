#include "relucc/network/imported/onnx_tensors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "relucc/core/lists.hpp"

namespace relucc::imported::onnx {
namespace {

/// For each axis of a result, what each place along it adds to the index of the element.
using Offsets = std::vector<Shape>;

Offsets offsets_of(const Shape& shape) {
  Offsets offsets(shape.size());
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    for (std::int64_t place = 0; place < shape[axis]; ++place) {
      offsets[axis].push_back(place * stride);
    }
    stride *= shape[axis];
  }
  return offsets;
}

Tensor picked(const Tensor& tensor, const Offsets& offsets) {
  Tensor result{list_of(offsets, [](const Shape& axis) { return std::int64_t{std::ssize(axis)}; }),
                tensor.type,
                {}};
  result.elements = list_of(size_of(result.shape), [&](std::size_t place) {
    std::int64_t index = 0;
    for (std::size_t axis = offsets.size(); axis-- > 0;) {
      index += offsets[axis][place % offsets[axis].size()];
      place /= offsets[axis].size();
    }
    return tensor.elements[static_cast<std::size_t>(index)];
  });
  return result;
}

[[noreturn]] void refuse_shapes(const Shape& a, const Shape& b) {
  throw InputError(fmt::format("the shapes [{}] and [{}] do not fit together", fmt::join(a, ", "),
                               fmt::join(b, ", ")));
}

}  // namespace

std::size_t axis_among(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw InputError(fmt::format("the index {} is out of range for {} places", axis, rank));
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

Tensor reshaped(Tensor tensor, Shape shape) {
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = static_cast<std::int64_t>(tensor.elements.size() /
                                      std::max<std::size_t>(size_of(shape), 1));
  }
  if (size_of(shape) != tensor.elements.size()) {
    refuse_shapes(tensor.shape, shape);
  }
  tensor.shape = std::move(shape);
  return tensor;
}

Shape common_shape(Shape a, Shape b) {
  const std::size_t rank = std::max(a.size(), b.size());
  a.insert(a.begin(), rank - a.size(), 1);
  b.insert(b.begin(), rank - b.size(), 1);
  Shape common = list_of(rank, [&](std::size_t axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
      refuse_shapes(a, b);
    }
    return a[axis] == 1 ? b[axis] : a[axis];
  });
  static_cast<void>(size_of(common));
  return common;
}

Tensor broadcast(const Tensor& tensor, const Shape& shape) {
  if (common_shape(tensor.shape, shape) != shape) {
    refuse_shapes(tensor.shape, shape);
  }
  Offsets offsets = offsets_of(tensor.shape);
  offsets.insert(offsets.begin(), shape.size() - offsets.size(), Shape{0});
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    offsets[axis].resize(static_cast<std::size_t>(shape[axis]));
  }
  return picked(tensor, offsets);
}

Tensor transposed(const Tensor& tensor, const Shape& order) {
  Offsets offsets = offsets_of(tensor.shape);
  if (order.empty()) {
    std::ranges::reverse(offsets);
    return picked(tensor, offsets);
  }
  const auto number = [](std::size_t axis) { return static_cast<std::int64_t>(axis); };
  if (!std::ranges::is_permutation(order, list_of(offsets.size(), number))) {
    throw InputError("its order does not name each axis once");
  }
  return picked(tensor, list_of(order, [&](std::int64_t axis) {
                  return offsets[static_cast<std::size_t>(axis)];
                }));
}

Tensor taken(const Tensor& tensor, std::size_t axis, const Shape& places) {
  Offsets offsets = offsets_of(tensor.shape);
  const Shape all = offsets[axis];
  offsets[axis] =
      list_of(places, [&](std::int64_t place) { return all[axis_among(place, all.size())]; });
  return picked(tensor, offsets);
}

Tensor sliced(const Tensor& tensor, std::size_t axis, std::int64_t start, std::int64_t end,
              std::int64_t step) {
  if (step == 0) {
    throw InputError("its step is 0");
  }
  const std::int64_t side = tensor.shape[axis];
  const auto within = [&](std::int64_t place, std::int64_t least) {
    return std::min(std::max(place < 0 ? place + side : place, least), step > 0 ? side : side - 1);
  };
  end = within(end, step > 0 ? 0 : -1);
  Shape places;
  for (std::int64_t at = within(start, 0); step > 0 ? at < end : at > end; at += step) {
    places.push_back(at);
  }
  return taken(tensor, axis, places);
}

Tensor joined(std::span<const Tensor> parts, std::size_t axis) {
  Tensor result{parts[0].shape, parts[0].type, {}};
  result.shape[axis] = 0;
  for (const Tensor& part : parts) {
    Shape expected = result.shape;
    expected[axis] = axis < part.shape.size() ? part.shape[axis] : 0;
    if (part.shape != expected) {
      refuse_shapes(parts[0].shape, part.shape);
    }
    result.shape[axis] += expected[axis];
  }
  result.elements.reserve(size_of(result.shape));
  const std::size_t blocks =
      size_of({result.shape.begin(), result.shape.begin() + static_cast<std::ptrdiff_t>(axis)});
  for (std::size_t block = 0; block < blocks; ++block) {
    for (const Tensor& part : parts) {
      const std::size_t size = part.elements.size() / blocks;
      const auto piece = std::span(part.elements).subspan(block * size, size);
      result.elements.insert(result.elements.end(), piece.begin(), piece.end());
    }
  }
  return result;
}

}  // namespace relucc::imported::onnx
