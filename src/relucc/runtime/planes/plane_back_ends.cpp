#include "relucc/runtime/planes/plane_back_ends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "relucc/runtime/logic/optimise.hpp"
#include "relucc/runtime/lowering/lower.hpp"
#include "relucc/runtime/native/machine_code.hpp"

namespace relucc {
namespace {

// Fewer leave most of an interpreted plane's one vector empty.
constexpr std::size_t least_plane_samples = 257;
constexpr std::size_t narrow_samples = 128;
// Long addition takes about as long on these as optimising the network and generating its code.
constexpr double samples_worth_native_code = 1 << 20;
constexpr std::size_t quickly_optimised = std::size_t{1} << 18;
constexpr std::size_t large_batch = std::size_t{1} << 14;

std::size_t terms_of(const Weights& weights) {
  return weights.rows.source.size() + weights.rows.size();
}

}  // namespace

PlaneBackEnds::PlaneBackEnds(const Weights& weights, std::vector<Range> claims, NumberFormat lanes,
                             std::size_t state)
    : weights_(weights), claims_(std::move(claims)), lanes_(lanes), state_(state) {}

const PlaneCode* PlaneBackEnds::choose(Engine engine, std::size_t samples, std::size_t steps) {
  if (engine == Engine::avx2 || engine == Engine::avx512) {
    if (!planes::can_run(engine == Engine::avx512)) {
      throw InputError(
          fmt::format("this processor has no {}", engine == Engine::avx2 ? "AVX2" : "AVX-512"));
    }
    const PlaneCode* const code = native(engine == Engine::avx512, samples);
    if (code == nullptr && logic() != nullptr) {
      throw InputError("the system does not allow executable memory, which machine code needs");
    }
    return code;
  }
  if (engine == Engine::interpreter) {
    return interpreted();
  }
  const bool is_large = samples >= least_plane_samples;
  if ((engine == Engine::native || is_worth_optimising(samples, steps)) && logic() != nullptr) {
    const bool has_ternary = planes::can_run(true);
    const PlaneCode* const code =
        has_ternary || planes::can_run(false) ? native(has_ternary, samples) : nullptr;
    return code != nullptr || !is_large ? code : interpreted();
  }
  return is_large ? long_addition() : nullptr;
}

/// Where a wrong guess costs a second or so, a second large batch is taken as a sign of more.
bool PlaneBackEnds::is_worth_optimising(std::size_t samples, std::size_t steps) {
  samples_seen_ +=
      static_cast<double>(std::max(samples, least_plane_samples)) * static_cast<double>(steps);
  large_batches_ += samples >= large_batch && terms_of(weights_) <= quickly_optimised ? 1 : 0;
  return logic_.is_made || samples_seen_ >= samples_worth_native_code || large_batches_ > 1;
}

const PlaneCode* PlaneBackEnds::long_addition() {
  return long_addition_.get([&]() -> std::optional<PlaneCode> {
    // An adder on planes takes about half the time of a term in bytes. The cap bounds memory.
    const std::size_t worth_having = terms_of(weights_) * (lanes_ == NumberFormat::int8 ? 2 : 3);
    std::optional<PlaneProgram> program =
        make_plane_program(weights_, claims_, std::min(worth_having, std::size_t{1} << 25));
    if (!program) {
      return std::nullopt;
    }
    return interpreted_code(std::move(*program), weights_.inputs, state_);
  });
}

const planes::Logic* PlaneBackEnds::logic() {
  return logic_.get([&]() -> std::optional<planes::Logic> {
    // A gate takes about an eighth of the time of a term in bytes, and many will be merged.
    const std::size_t worth_having = 16 * terms_of(weights_) + weights_.inputs + 4096;
    const std::optional<planes::Logic> lowered =
        planes::lower(weights_, claims_, std::min(worth_having, std::size_t{1} << 24));
    return lowered ? std::optional(optimise(*lowered)) : std::nullopt;
  });
}

const PlaneCode* PlaneBackEnds::interpreted() {
  return interpreted_.get([&]() -> std::optional<PlaneCode> {
    if (logic() == nullptr) {
      return std::nullopt;
    }
    return interpreted_code(as_adders(*logic()), weights_.inputs, state_);
  });
}

const PlaneCode* PlaneBackEnds::native(bool has_ternary, std::size_t samples) {
  const bool is_narrow = samples <= narrow_samples;
  return native_[(has_ternary ? 2 : 0) + (is_narrow ? 1 : 0)].get([&] {
    return logic() == nullptr ? std::nullopt
                              : native_code(*logic(), state_, has_ternary, is_narrow);
  });
}

}  // namespace relucc
