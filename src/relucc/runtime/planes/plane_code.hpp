#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "relucc/runtime/logic/gates.hpp"
#include "relucc/runtime/planes/plane_program.hpp"

namespace relucc {

/// A network, ready to run on a *block*: some planes of equal size that lie end to end, with the
/// input columns first.
struct PlaneCode {
  std::function<void(std::uint8_t* block, std::uint8_t* scratch, std::size_t plane_bytes)> run;
  /// 0 if any multiple of the widest vector will do.
  std::size_t plane_bytes = 0;
  std::size_t planes = 0;
  /// Working memory, which blocks may share.
  std::size_t scratch_planes = 0;
  /// How many times a run reads or writes a plane, or takes as long.
  std::size_t accesses = 0;
  std::size_t inputs = 0;
  /// The outputs lie from `first_output` on, but for a cell's next state.
  std::size_t plain_outputs = 0;
  std::size_t first_output = 0;
  std::size_t first_next_state = 0;

  [[nodiscard]] std::size_t plane_of_output(std::size_t column) const {
    return column < plain_outputs ? first_output + column
                                  : first_next_state + column - plain_outputs;
  }
};

/// Adders that compute the logic, for the interpreter.
[[nodiscard]] PlaneProgram as_adders(const planes::Logic& logic);

/// The last `state` outputs are a cell's next state.
[[nodiscard]] PlaneCode interpreted_code(PlaneProgram program, std::size_t inputs,
                                         std::size_t state);

/// For AVX-512 with `has_ternary`, and otherwise for AVX2. Narrow code takes 128 samples at a time,
/// and less time and cache for each run. Nothing if the system refuses executable memory.
[[nodiscard]] std::optional<PlaneCode> native_code(const planes::Logic& logic, std::size_t state,
                                                   bool has_ternary, bool is_narrow);

}  // namespace relucc
