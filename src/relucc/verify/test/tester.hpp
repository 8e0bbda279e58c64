#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/test/evaluator.hpp"
#include "relucc/verify/verify.hpp"

namespace relucc::verification {

/// About how many nanoseconds the interpreter takes for a sample.
[[nodiscard]] double interpreter_price(const Circuit& circuit);

/// Compares a network with its source, input by input. Both must outlive it.
class Tester {
 public:
  /// Throws InputError if they cannot be compared.
  Tester(const Network& network, const Circuit& source, const Deadline& deadline = Deadline());
  Tester(const Tester&) = delete;
  Tester(Tester&&) = delete;
  Tester& operator=(const Tester&) = delete;
  Tester& operator=(Tester&&) = delete;
  ~Tester() = default;

  /// Roughly how long so many inputs take. It goes by sizes, with every call and every value of a
  /// quantifier counted, and never by the clock, so that a test can be repeated.
  [[nodiscard]] double seconds_for(std::uint64_t inputs) const;
  /// How many inputs take that long, but at least one.
  [[nodiscard]] std::uint64_t affordable(double seconds) const;

  [[nodiscard]] VerifyResult enumerate(std::uint64_t first, std::uint64_t count);
  [[nodiscard]] VerifyResult sample(std::uint64_t seed, std::uint64_t count);

 private:
  using Next = std::function<void(std::span<double>)>;

  /// Goes on until `end` of the `count` inputs have been tried.
  void run(const Next& next, std::uint64_t end, std::uint64_t count, VerifyResult& result);
  void run_tile(std::span<const double> inputs, std::span<const double> expected,
                std::size_t samples, VerifyResult& result);
  [[nodiscard]] bool rounds_often();

  const Network& network_;
  const Circuit& source_;
  Deadline deadline_;
  Program program_;
  Evaluator evaluator_;
  std::vector<double> found_;
  bool rounds_;
  double source_price_;  // in nanoseconds a sample
};

}  // namespace relucc::verification
