#pragma once

#include <filesystem>
#include <string>

#include "relucc/export/benchmark.hpp"
#include "relucc/network/imported/interface.hpp"

namespace relucc {

/// Asks whether a model that was made elsewhere is ever wrong about its source.
struct ModelQuestion {
  std::string name;
  const imported::Model& model;
  const Circuit& source;
  const imported::Interface& interface;
};

struct Miter {
  /// A float32 perceptron on the real box [0, 1]^n. Y_1 is as for guard_inputs. Wherever it is at
  /// most 1/4, Y_0 >= 0 if the model is wrong on the rounded input, and Y_0 <= 0 if it is right.
  Network network;
  /// Y_0 is at least this far from 0 there. It is 0 unless the weights lie on a coarse grid.
  double margin = 0;
};

/// `decoder` gives the source's inputs from the bits that a verifier sees.
[[nodiscard]] Miter make_miter(const ModelQuestion& question, const Circuit& decoder,
                               Optimize optimize);

/// As write_benchmark.
Answer write_model_benchmark(const ModelQuestion& question, const std::filesystem::path& folder,
                             const BenchmarkOptions& options);

}  // namespace relucc
