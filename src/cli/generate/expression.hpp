#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace relucc::cli {

/// A formula such as "sin(pi*x) + y^2", in the coordinates x, y, z or x0, x1, and so on.
class Expression {
 public:
  /// Throws InputError, saying where the text goes wrong.
  explicit Expression(std::string_view text);

  /// One more than the highest coordinate that it reads.
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] double operator()(std::span<const double> point) const;

 private:
  class Parser;
  using Operation = std::function<void(std::vector<double>& stack, std::span<const double> point)>;

  std::vector<Operation> postfix_;
  std::size_t dimensions_ = 0;
};

}  // namespace relucc::cli
