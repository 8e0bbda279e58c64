#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "relucc/runtime/evaluator.hpp"
#include "relucc/runtime/planes/plane_code.hpp"

namespace relucc {

/// The ways of running a certified network from bits to bits on planes. Each is prepared when it is
/// first chosen, and kept.
class PlaneBackEnds {
 public:
  /// It keeps a reference to the weights. The last `state` outputs are a cell's next state.
  PlaneBackEnds(const Weights& weights, std::vector<Range> claims, NumberFormat lanes,
                std::size_t state);

  /// For so many samples, each going through the network `steps` times. Null where lanes are the
  /// better choice, or the only one. Throws InputError if a named engine cannot be had.
  [[nodiscard]] const PlaneCode* choose(Engine engine, std::size_t samples, std::size_t steps);

 private:
  template <typename Result>
  struct Attempt {
    bool is_made = false;
    std::optional<Result> result;

    const Result* get(const auto& make) {
      if (!is_made) {
        result = make();
        is_made = true;
      }
      return result ? &*result : nullptr;
    }
  };

  [[nodiscard]] bool is_worth_optimising(std::size_t samples, std::size_t steps);
  [[nodiscard]] const PlaneCode* long_addition();
  [[nodiscard]] const planes::Logic* logic();
  [[nodiscard]] const PlaneCode* interpreted();
  [[nodiscard]] const PlaneCode* native(bool has_ternary, std::size_t samples);

  const Weights& weights_;
  std::vector<Range> claims_;
  NumberFormat lanes_;
  std::size_t state_;
  double samples_seen_ = 0;
  std::size_t large_batches_ = 0;
  Attempt<PlaneCode> long_addition_;
  Attempt<planes::Logic> logic_;
  Attempt<PlaneCode> interpreted_;
  std::array<Attempt<PlaneCode>, 4> native_;
};

}  // namespace relucc
