#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace relucc {

struct Term {
  std::uint32_t source = 0;
  double weight = 0;
  friend bool operator==(const Term&, const Term&) = default;
};

/// bias + Σ weight · source, with sources ascending and no zero weight.
/// Arithmetic is exact, or throws InexactError.
class Affine {
 public:
  Affine() = default;
  Affine(double constant)
      : bias_(constant + 0.0) {}  // NOLINT(*-explicit-*): lets 1 - x read as such
  /// Terms may come in any order, repeat or be zero. The way to build a long sum.
  Affine(std::vector<Term> terms, double bias);
  [[nodiscard]] static Affine of(std::uint32_t source) { return {{{source, 1}}, 0}; }

  [[nodiscard]] std::span<const Term> terms() const { return terms_; }
  [[nodiscard]] double bias() const { return bias_; }
  [[nodiscard]] bool is_constant() const { return terms_.empty(); }

  /// Adds scale · other.
  Affine& add(const Affine& other, double scale);
  Affine& operator+=(const Affine& other) { return add(other, 1); }
  Affine& operator-=(const Affine& other) { return add(other, -1); }
  Affine& operator*=(double scale);

  friend Affine operator+(Affine a, const Affine& b) { return std::move(a += b); }
  friend Affine operator-(Affine a, const Affine& b) { return std::move(a -= b); }
  friend Affine operator*(double scale, Affine a) { return std::move(a *= scale); }
  friend Affine operator-(Affine a) { return std::move(a *= -1); }
  friend bool operator==(const Affine&, const Affine&) = default;

 private:
  std::vector<Term> terms_;
  double bias_ = 0;
};

/// Σ parts, in time about linear in their terms.
[[nodiscard]] Affine sum(std::span<const Affine> parts);

/// Many affine forms in flat arrays (compressed sparse rows).
struct Rows {
  std::vector<std::uint64_t> start{0};
  std::vector<std::uint32_t> source;
  std::vector<double> weight;
  std::vector<double> bias;

  [[nodiscard]] std::size_t size() const { return bias.size(); }
  [[nodiscard]] std::span<const std::uint32_t> sources(std::size_t row) const {
    return std::span(source).subspan(start[row], start[row + 1] - start[row]);
  }
  [[nodiscard]] std::span<const double> weights(std::size_t row) const {
    return std::span(weight).subspan(start[row], start[row + 1] - start[row]);
  }
  [[nodiscard]] Affine form(std::size_t row) const;
  void append(std::span<const Term> terms, double constant);
  void append(const Affine& form) { append(form.terms(), form.bias()); }
  friend bool operator==(const Rows&, const Rows&) = default;
};

}  // namespace relucc
