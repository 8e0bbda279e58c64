#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/driver/compile.hpp"

// Benchmarks for network verifiers, with verdicts that are known. See docs/reference/vnnlib.md.

namespace relucc {

/// Asks whether some input makes the circuit's one output bit 1.
struct Question {
  /// Names the files, once it is reduced to letters, digits, '_' and '-'.
  std::string name;
  Circuit circuit;
  /// Input columns known to give 1. They are checked, and spare a search.
  std::optional<std::vector<double>> witness;
};

enum class Family : std::uint8_t { equivalence, needle, cnf };
/// Throws InputError, listing the names.
[[nodiscard]] Family parse_family(std::string_view name);

struct FamilyOptions {
  /// Input bits, at least 2.
  std::size_t size = 4;
  /// Half of them are satisfiable, in an order that the seed decides.
  std::size_t count = 10;
  std::uint64_t seed = 0;
};

[[nodiscard]] std::vector<Question> make_questions(Family family,
                                                   const FamilyOptions& options = {});

/// A circuit whose one output is 1 where the two, which must have ports of equal types, differ.
[[nodiscard]] Circuit differ(const Circuit& first, const Circuit& second);

struct BenchmarkOptions {
  /// Optimising may settle the question, and leave a verifier nothing to do.
  Optimize optimize = Optimize::none;
  /// The time that instances.csv allows a verifier, in seconds.
  std::uint64_t timeout = 60;
  /// The time that finding each answer may take, in seconds.
  double budget = 60;
};

enum class Satisfiable : std::uint8_t { yes, no, unknown };
/// "sat", "unsat" or "unknown", as verifiers say.
[[nodiscard]] std::string_view to_string(Satisfiable satisfiable);

struct Answer {
  /// The stem of the instance's .onnx and .vnnlib files.
  std::string name;
  Satisfiable satisfiable = Satisfiable::unknown;
  std::size_t relus = 0;
  /// X_0, X_1 and so on, where satisfiable.
  std::vector<double> witness;
};

/// Writes NAME.onnx and NAME.vnnlib for each question, instances.csv and answers.json, into a
/// folder that it makes if need be. Instances of other names that are there already stay listed.
std::vector<Answer> write_benchmark(std::span<const Question> questions,
                                    const std::filesystem::path& folder,
                                    const BenchmarkOptions& options = {});

}  // namespace relucc
