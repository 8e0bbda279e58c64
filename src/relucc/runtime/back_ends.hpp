#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include "relucc/runtime/evaluator.hpp"
#include "relucc/runtime/lanes/program.hpp"
#include "relucc/runtime/planes/plane_back_ends.hpp"
#include "relucc/runtime/tile.hpp"

namespace relucc {

struct Workload {
  std::size_t samples = 0;
  /// How many times each sample goes through the network.
  std::size_t steps = 1;
  /// Whether a value may lie outside its port's type, of which a certificate says nothing.
  bool may_leave_types = false;
  bool is_packed = false;
  RunOptions options;
};

[[nodiscard]] bool hold_only_bits(std::span<const Port> ports);

using TileWork = std::function<void(Tile& tile, std::size_t first, std::size_t samples)>;

/// A network's weights, laid out for each way of evaluating them, and the choice among those.
class BackEnds {
 public:
  /// The last `state` outputs are to be fed back.
  BackEnds(const Network& network, const EvaluatorOptions& options, std::size_t state = 0);

  [[nodiscard]] NumberFormat lanes() const { return lanes_; }
  [[nodiscard]] bool gives_bits(InputHandling inputs) const {
    return bits_.outputs && inputs != InputHandling::real;
  }
  /// Divides the samples among tiles of the fastest back end that is exact, and those among
  /// threads. Any number of threads may call this at once.
  void share(const Workload& load, const TileWork& work) const;

 private:
  /// Most networks never meet an input that needs it.
  [[nodiscard]] const Program<double>& wide() const;
  /// Null for lanes.
  [[nodiscard]] const PlaneCode* planes(const Workload& load) const;

  NumberFormat lanes_;
  BitSides bits_;
  std::variant<Program<std::uint8_t>, Program<std::int16_t>, Program<float>> narrow_;
  mutable std::mutex mutex_;
  Weights weights_;  // for the programs that are made late
  mutable std::optional<PlaneBackEnds> planes_;
  mutable std::optional<Program<double>> wide_;
};

}  // namespace relucc
