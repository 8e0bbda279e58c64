#include "relucc/runtime/back_ends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "relucc/network/certificate.hpp"
#include "relucc/runtime/lanes/lane_tile.hpp"
#include "relucc/runtime/planes/plane_tile.hpp"
#include "relucc/runtime/workers.hpp"

namespace relucc {
namespace {

constexpr std::array lane_formats{NumberFormat::int8, NumberFormat::int16, NumberFormat::float32,
                                  NumberFormat::float64};

NumberFormat choose_lanes(const Network& network, const EvaluatorOptions& options) {
  const auto is_allowed = [&](NumberFormat format) {
    return format == NumberFormat::float64 ||
           (options.trust_certificate && is_exact_in(network, format));
  };
  if (!options.lanes) {
    return *std::ranges::find_if(lane_formats, is_allowed);
  }
  if (std::ranges::count(lane_formats, *options.lanes) == 0) {
    throw InputError(fmt::format("lanes are int8, int16, float32 or float64, not {}",
                                 to_string(*options.lanes)));
  }
  if (!is_allowed(*options.lanes)) {
    throw InputError(
        fmt::format("the network is not certified to be exact in {}", to_string(*options.lanes)));
  }
  return *options.lanes;
}

/// What a program asks of the tiles that run it.
struct Footprint {
  std::size_t slots;
  std::size_t slot_bytes;
  double lane_bytes;
  /// How many times a slot is read or written.
  std::size_t accesses;
};

std::size_t slot_bytes(std::size_t slots, std::size_t best) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  return std::clamp(most_bytes / (slots + 1) / slot_step * slot_step, slot_alignment, best);
}

template <typename Lane>
Footprint footprint_of(const Program<Lane>& program) {
  const std::size_t slots = program.slot_count + 1;
  return {slots, slot_bytes(slots, best_slot_bytes), sizeof(Lane), program.code.size() + slots};
}

Footprint footprint_of(const PlaneCode& code, const Workload& load) {
  const std::size_t slots = code.planes + code.scratch_planes + 1;
  if (code.plane_bytes == 0) {
    return {slots, slot_bytes(slots, best_plane_bytes), 1.0 / 8, code.accesses};
  }
  // Machine code takes one block at a time. A tile has more only to read the batch in longer runs.
  const std::size_t room = load.steps > 1 ? 0 : load.is_packed ? 1U << 21U : 1U << 14U;
  const std::size_t vectors =
      std::clamp<std::size_t>(room / (code.planes + 1) / slot_alignment, 1, 16);
  return {slots, vectors * slot_alignment, 1.0 / 8, code.accesses};
}

std::size_t useful_threads(const Footprint& footprint, const Workload& load,
                           std::size_t most_tiles) {
  // Starting a thread takes about as long as reading this many bytes of slots.
  constexpr double bytes_worth_a_thread = 8e6;
  constexpr std::size_t most_working_bytes = std::size_t{1} << 30;
  const double bytes = static_cast<double>(load.samples) * static_cast<double>(load.steps) *
                       footprint.lane_bytes * static_cast<double>(footprint.accesses);
  const std::size_t most =
      std::min({static_cast<std::size_t>(std::min(bytes / bytes_worth_a_thread, 1024.0)),
                most_tiles, most_working_bytes / (footprint.slots * footprint.slot_bytes)});
  if (most <= 1) {
    return 1;
  }
  return std::min(thread_count(load.options.threads), most);
}

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// Each thread has a tile that is made from the arguments and its width.
template <typename TileType>
void share_tiles(const Workload& load, const TileWork& work, const Footprint& footprint,
                 const auto&... arguments) {
  const std::size_t threads =
      useful_threads(footprint, load, divide_up(load.samples, TileType::unit));
  // Tiles are narrowed until each thread has as many.
  const auto widest =
      static_cast<std::size_t>(static_cast<double>(footprint.slot_bytes) / footprint.lane_bytes);
  const std::size_t rounds = divide_up(load.samples, widest * threads);
  const std::size_t width = TileType::width_for(divide_up(load.samples, rounds * threads));
  std::vector<std::unique_ptr<Tile>> tiles(threads);
  share_tasks(divide_up(load.samples, width), threads, [&](std::size_t worker, std::size_t task) {
    if (!tiles[worker]) {
      tiles[worker] = std::make_unique<TileType>(arguments..., width);
    }
    const std::size_t first = task * width;
    work(*tiles[worker], first, std::min(width, load.samples - first));
  });
}

}  // namespace

bool hold_only_bits(std::span<const Port> ports) {
  return std::ranges::all_of(ports, [](const Port& port) { return port.type.is_bits(); });
}

BackEnds::BackEnds(const Network& network, const EvaluatorOptions& options, std::size_t state)
    : lanes_(choose_lanes(network, options)),
      bits_{hold_only_bits(network.inputs),
            options.trust_certificate && network.certified && hold_only_bits(network.outputs)},
      weights_{network.rows, network.input_columns(), network.neuron_count()} {
  if (lanes_ == NumberFormat::int8 ||
      (lanes_ == NumberFormat::int16 && !options.lanes && runs_faster_in_bytes(network))) {
    narrow_ = make_program<std::uint8_t>(weights_, bits_, network.claims);
  } else if (lanes_ == NumberFormat::int16) {
    narrow_ = make_program<std::int16_t>(weights_, bits_);
  } else if (lanes_ == NumberFormat::float32) {
    narrow_ = make_program<float>(weights_, bits_);
  } else {
    (void)wide();
    weights_ = {};
  }
  if (!options.lanes && lanes_ != NumberFormat::float64 && bits_.inputs && bits_.outputs) {
    planes_.emplace(weights_, network.claims, lanes_, state);
  }
}

void BackEnds::share(const Workload& load, const TileWork& work) const {
  const auto in_lanes = [&]<typename Lane>(const Program<Lane>& program) {
    share_tiles<LaneTile<Lane>>(load, work, footprint_of(program), program, bits_);
  };
  if (load.samples == 0) {
    return;
  }
  if (const PlaneCode* const code = planes(load)) {
    share_tiles<PlaneTile>(load, work, footprint_of(*code, load), *code);
  } else if (lanes_ == NumberFormat::float64 || load.may_leave_types) {
    in_lanes(wide());
  } else {
    std::visit(in_lanes, narrow_);
  }
}

const Program<double>& BackEnds::wide() const {
  const std::scoped_lock lock(mutex_);
  if (!wide_) {
    wide_ = make_program<double>(weights_, bits_);
  }
  return *wide_;
}

const PlaneCode* BackEnds::planes(const Workload& load) const {
  const Engine engine = load.options.engine;
  const PlaneCode* code = nullptr;
  if (planes_ && engine != Engine::lanes && !load.may_leave_types) {
    const std::scoped_lock lock(mutex_);
    code = planes_->choose(engine, load.samples, load.steps);
  }
  if (code == nullptr && engine > Engine::lanes) {
    throw InputError(
        load.may_leave_types ? "only lanes can run inputs that are not bits"
        : !planes_ ? "only lanes can run this network, as it is not certified from bits to bits"
                   : "only lanes can run this network, as its weights are too large or not whole");
  }
  return code;
}

}  // namespace relucc
