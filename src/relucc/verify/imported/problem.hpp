#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/network/imported/interface.hpp"
#include "relucc/verify/bounds/dyadic.hpp"
#include "relucc/verify/imported/cube.hpp"
#include "relucc/verify/verify.hpp"

namespace relucc::imported {

/// A model beside its source, with the inputs of both written as Boolean *variables*: one for each
/// value of a port that is one-hot, and otherwise one for each bit of the port's rank.
class Problem {
 public:
  /// Throws InputError unless the model fits the interface. The source must outlive this.
  Problem(const Model& given, const Circuit& source, Interface interface);

  [[nodiscard]] const Circuit& source() const { return source_; }
  [[nodiscard]] const Interface& interface() const { return interface_; }
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  /// Its inputs are the variables, and its first `columns()` rows the given model's inputs.
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t variables() const { return model_.inputs; }
  /// The port's variables end where those of the next port begin.
  [[nodiscard]] std::size_t first_variable(std::size_t port) const { return starts_[port]; }
  [[nodiscard]] bool is_one_hot(std::size_t port) const {
    return interface_.encodings[port] == Encoding::one_hot;
  }

  /// From the columns of the source's input ports, and back.
  void encode(std::span<const double> columns, Point& point) const;
  [[nodiscard]] std::vector<double> decode(const Point& point) const;

  [[nodiscard]] std::vector<verification::Dyadic> exact_outputs(const Point& point) const;
  /// Evaluates both sides again. Throws InternalError unless they differ.
  [[nodiscard]] Counterexample describe_failure(const Point& point, bool with_signs) const;

 private:
  const Circuit& source_;
  Interface interface_;
  std::vector<Field> fields_;
  std::vector<std::size_t> starts_{0};
  std::size_t columns_;
  Model model_;
};

/// The demand's left side.
[[nodiscard]] verification::Dyadic exact_value(const Demand& demand,
                                               std::span<const verification::Dyadic> outputs);

/// Whether a left side of that sign, or of at least that size, meets the demand.
[[nodiscard]] inline bool meets(const Demand& demand, double value) {
  return demand.is_strict ? value > 0 : value >= 0;
}

}  // namespace relucc::imported
