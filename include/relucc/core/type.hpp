#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/range.hpp"

namespace relucc {

enum class TypeKind : std::uint8_t { bits, fixed, num };

/// The type of a wire or port. A value is held as *columns*, each a double: one column a bit, least
/// significant first, or a single column with the number itself. The factories throw InputError.
class Type {
 public:
  /// One bit.
  Type() = default;
  [[nodiscard]] static Type bit() { return {}; }
  [[nodiscard]] static Type bits(std::size_t width);
  /// The paper's R_q: multiples of 2^-q below 2^(q+1) in magnitude.
  [[nodiscard]] static Type fixed(int q);
  /// Multiples of 2^-fraction in [low, high], at most 2^53 steps from zero.
  [[nodiscard]] static Type num(double low, double high, int fraction = 0);

  [[nodiscard]] TypeKind kind() const { return kind_; }
  [[nodiscard]] bool is_bits() const { return kind_ == TypeKind::bits; }
  [[nodiscard]] bool is_bit() const { return is_bits() && columns_ == 1; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  /// The values that each column can hold.
  [[nodiscard]] const Range& range() const { return range_; }
  /// Binary places after the point: q of fixed<q>, f of num, 0 for bits.
  [[nodiscard]] int fraction() const { return -range_.exponent; }
  /// How many values the type has: exact up to 2^53, and possibly infinite.
  [[nodiscard]] double value_count() const;

  friend bool operator==(const Type&, const Type&) = default;

 private:
  Type(TypeKind kind, std::size_t columns, const Range& range)
      : kind_(kind), columns_(static_cast<std::uint32_t>(columns)), range_(range) {}

  TypeKind kind_ = TypeKind::bits;
  std::uint32_t columns_ = 1;
  Range range_ = bit_range;
};

/// "bits<8>", "fixed<2>", "num<0,9>" or "num<-1,1.5,1>".
[[nodiscard]] std::string to_string(const Type& type);
/// The inverse of to_string; also takes "bit". Throws InputError.
[[nodiscard]] Type parse_type(std::string_view text);

/// The place of a value among its type's values, in ascending order, and the value at a place.
/// For types with at most 2^53 values.
[[nodiscard]] std::uint64_t value_rank(const Type& type, std::span<const double> columns);
[[nodiscard]] std::vector<double> value_at_rank(const Type& type, std::uint64_t rank);

}  // namespace relucc
