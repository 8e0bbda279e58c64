#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

struct DerandomizeOptions {
  /// The input ports that hold random bits.
  std::vector<std::string> random;
  /// The chance that each of those bits is 1, independently.
  double bias = 0.5;
  /// The claim: on every input, all outputs are right with at least this chance. Above 1/2.
  double probability = 2.0 / 3;
  /// The right answers, as a circuit on the other inputs. Left out: the likeliest ones.
  std::optional<Circuit> reference;
  /// Of the search.
  std::uint64_t seed = 0;
};

struct Derandomized {
  /// The majority of the copies, on the inputs that are not random.
  Circuit circuit;
  /// For each copy, the values fixed for its random ports, as "r=5 s=0".
  std::vector<std::string> seeds;
  /// How many inputs the circuit was checked on: all of them.
  std::uint64_t inputs_checked = 0;
  /// The chance of success on the worst input.
  double probability = 0;
  /// Whether that chance is estimated from a sample of seeds, as there were too many to try.
  bool sampled = false;
  /// The number of copies that Hoeffding's inequality asks for.
  std::uint64_t bound = 0;
};

/// Corollary 2, for a circuit whose outputs are bits. Throws InputError, showing an input, if the
/// circuit does not have the probability claimed.
[[nodiscard]] Derandomized derandomize(const Circuit& circuit, const DerandomizeOptions& options);

}  // namespace relucc
