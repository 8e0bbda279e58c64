#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/network/imported/model.hpp"

namespace relucc::imported {

/// One element of a tensor, as a ModelBuilder knows it.
using Element = std::uint32_t;

/// Follows a framework's arithmetic, an element at a time. It joins sums, which only fixes their
/// order, but never multiplies or adds two weights. Each row is therefore a sum that the framework
/// computes, and what bounds the rows' rounding bounds the framework's. Throws InputError.
class ModelBuilder {
 public:
  /// Stands for whatever depends on another sample of the batch.
  static constexpr Element other_sample = 0;

  explicit ModelBuilder(std::size_t inputs);

  [[nodiscard]] std::vector<Element> inputs() const;
  [[nodiscard]] Element constant(double value);
  /// Empty unless the element is a constant.
  [[nodiscard]] std::optional<double> value_of(Element element) const;

  /// Says that what follows is computed in this format.
  void compute_in(NumberFormat format);
  [[nodiscard]] Element add(Element a, Element b);
  [[nodiscard]] Element subtract(Element a, Element b) { return add(a, scale(b, -1)); }
  [[nodiscard]] Element scale(Element element, double factor);
  /// One of the two must be a constant.
  [[nodiscard]] Element multiply(Element a, Element b);
  /// `b` must be a power of two.
  [[nodiscard]] Element divide(Element a, Element b);
  [[nodiscard]] Element relu(Element element);
  /// One of the two must be zero.
  [[nodiscard]] Element maximum(Element a, Element b);
  /// The same number as a row of its own, as a cast to a narrower format needs.
  [[nodiscard]] Element rounded(Element element);
  /// The product of two matrices in row-major order, [m, inner] and [inner, n].
  [[nodiscard]] std::vector<Element> product(std::span<const Element> left,
                                             std::span<const Element> right, std::size_t inner);
  [[nodiscard]] Element sum(std::span<const Element> elements);
  /// Another model's outputs on these inputs.
  [[nodiscard]] std::vector<Element> apply(const Model& model, std::span<const Element> inputs);

  [[nodiscard]] Model finish(std::span<const Element> outputs) &&;

 private:
  static constexpr std::uint32_t unsettled = ~std::uint32_t{0};

  /// bias + Σ terms, with the sources ascending. `value` holds it, once it has a row.
  struct Sum {
    std::size_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t value = unsettled;
    double bias = 0;
  };

  [[nodiscard]] std::span<const Term> terms_of(Element element) const;
  [[nodiscard]] Element make(std::span<const Term> terms, double bias);
  [[nodiscard]] Element plain(std::uint32_t value);
  /// Of terms in any order. Two with one source stay apart.
  [[nodiscard]] Element gathered(std::vector<Term> terms, double bias);
  /// The value that holds the element, which gets a row if it has none.
  std::uint32_t settle(Element element);
  [[nodiscard]] Term term_of_product(Element a, Element b);

  Model model_;
  std::vector<Sum> sums_;
  std::vector<Term> terms_;
};

}  // namespace relucc::imported
