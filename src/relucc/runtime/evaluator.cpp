#include "relucc/runtime/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string_view>
#include <variant>

#include "relucc/network/certificate.hpp"
#include "relucc/runtime/batch/inputs.hpp"
#include "relucc/runtime/lanes/program.hpp"
#include "relucc/runtime/lanes/tile.hpp"
#include "relucc/runtime/planes/plane_tile.hpp"
#include "relucc/runtime/workers.hpp"

namespace relucc {
namespace {

constexpr std::array lane_formats{NumberFormat::int8, NumberFormat::int16, NumberFormat::float32,
                                  NumberFormat::float64};

// Fewer leave most of a plane's one vector empty.
constexpr std::size_t least_plane_samples = 257;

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

bool hold_only_bits(std::span<const Port> ports) {
  return std::ranges::all_of(ports, [](const Port& port) { return port.type.is_bits(); });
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

Footprint footprint_of(const PlaneProgram& program) {
  const std::size_t slots = program.slot_count;
  return {slots, slot_bytes(slots, best_plane_bytes), 1.0 / 8,
          5 * program.adders.size() + 8 * slots};
}

std::size_t useful_threads(const Footprint& footprint, std::size_t samples, std::size_t most_tiles,
                           std::size_t asked) {
  // Starting a thread takes about as long as reading this many bytes of slots.
  constexpr double bytes_worth_a_thread = 8e6;
  constexpr std::size_t most_working_bytes = std::size_t{1} << 30;
  const double bytes =
      static_cast<double>(samples) * footprint.lane_bytes * static_cast<double>(footprint.accesses);
  const std::size_t most =
      std::min({static_cast<std::size_t>(std::min(bytes / bytes_worth_a_thread, 1024.0)),
                most_tiles, most_working_bytes / (footprint.slots * footprint.slot_bytes)});
  if (most <= 1) {
    return 1;
  }
  return std::min(thread_count(asked), most);
}

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// Shares the batch among threads, each with a tile that is made from `arguments` and its width.
template <typename TileType, typename Output, typename Code, typename... Arguments>
void run_tiles(const Batch& batch, std::span<Output> outputs, const RunOptions& options,
               const Code& program, const Arguments&... arguments) {
  const Footprint footprint = footprint_of(program);
  const std::size_t threads = useful_threads(
      footprint, batch.samples, divide_up(batch.samples, TileType::unit), options.threads);
  // Tiles are narrowed until each thread has as many.
  const auto widest =
      static_cast<std::size_t>(static_cast<double>(footprint.slot_bytes) / footprint.lane_bytes);
  const std::size_t rounds = divide_up(batch.samples, widest * threads);
  const std::size_t width = TileType::width_for(divide_up(batch.samples, rounds * threads));
  std::vector<std::unique_ptr<TileType>> tiles(threads);
  share_tasks(divide_up(batch.samples, width), threads, [&](std::size_t worker, std::size_t task) {
    if (!tiles[worker]) {
      tiles[worker] = std::make_unique<TileType>(program, arguments..., width);
    }
    const std::size_t first = task * width;
    tiles[worker]->evaluate(batch, first, std::min(width, batch.samples - first), options.inputs,
                            outputs);
  });
}

/// An adder on planes takes about half the time of a term in bytes. The cap bounds memory.
std::size_t adders_worth_having(const Weights& weights, NumberFormat lanes) {
  const std::size_t terms = weights.rows.source.size() + weights.rows.size();
  return std::min(terms * (lanes == NumberFormat::int8 ? 2 : 3), std::size_t{1} << 25);
}

}  // namespace

SampleError::SampleError(std::size_t row, const std::string& cause)
    : InputError(fmt::format("row {}, {}", row, cause)), row_(row) {}

std::string SampleError::cause() const {
  const std::string_view message = what();
  return std::string(message.substr(message.find(", ") + 2));
}

class Evaluator::State {
 public:
  State(const Network& network, const EvaluatorOptions& options)
      : rules(network),
        output_columns(network.output_columns()),
        lanes(choose_lanes(network, options)),
        bits{hold_only_bits(network.inputs),
             options.trust_certificate && network.certified && hold_only_bits(network.outputs)},
        weights_{network.rows, rules.columns(), network.neuron_count()} {
    if (lanes == NumberFormat::int8 ||
        (lanes == NumberFormat::int16 && !options.lanes && runs_faster_in_bytes(network))) {
      narrow_ = make_program<std::uint8_t>(weights_, bits, network.claims);
    } else if (lanes == NumberFormat::int16) {
      narrow_ = make_program<std::int16_t>(weights_, bits);
    } else if (lanes == NumberFormat::float32) {
      narrow_ = make_program<float>(weights_, bits);
    } else {
      (void)wide();
      weights_ = {};
    }
    if (!options.lanes && lanes != NumberFormat::float64 && bits.inputs && bits.outputs) {
      plane_claims_ = network.claims;
    }
  }

  template <typename Output>
  void run(const Batch& batch, std::span<Output> outputs, const RunOptions& options) const {
    rules.check_shape(batch);
    if (outputs.size() != batch.samples * output_columns) {
      throw InputError(fmt::format("the outputs have room for {} values, not for {} rows of {}",
                                   outputs.size(), batch.samples, output_columns));
    }
    if (batch.samples == 0) {
      return;
    }
    if (lanes == NumberFormat::float64 || rules.may_leave_types(batch, options.inputs)) {
      run_lanes(wide(), batch, outputs, options);
    } else if (batch.samples >= least_plane_samples && planes() != nullptr) {
      run_tiles<PlaneTile>(batch, outputs, options, *planes(), rules);
    } else {
      std::visit([&](const auto& program) { run_lanes(program, batch, outputs, options); },
                 narrow_);
    }
  }

  InputRules rules;
  std::size_t output_columns;
  NumberFormat lanes;
  BitSides bits;

 private:
  /// Most networks never meet an input that needs it.
  const Program<double>& wide() const {
    const std::scoped_lock lock(mutex_);
    if (!wide_) {
      wide_ = make_program<double>(weights_, bits);
    }
    return *wide_;
  }

  /// Made for the first large batch. Null where lanes are faster, or were asked for.
  const PlaneProgram* planes() const {
    const std::scoped_lock lock(mutex_);
    if (!plane_claims_.empty()) {
      planes_ = make_plane_program(weights_, plane_claims_, adders_worth_having(weights_, lanes));
      plane_claims_ = std::vector<Range>();
    }
    return planes_ ? &*planes_ : nullptr;
  }

  template <typename Lane, typename Output>
  void run_lanes(const Program<Lane>& program, const Batch& batch, std::span<Output> outputs,
                 const RunOptions& options) const {
    run_tiles<Tile<Lane>>(batch, outputs, options, program, rules, bits);
  }

  std::variant<Program<std::uint8_t>, Program<std::int16_t>, Program<float>> narrow_;
  mutable std::mutex mutex_;
  Weights weights_;                          // for the programs that are made late
  mutable std::vector<Range> plane_claims_;  // until planes_ has been tried
  mutable std::optional<PlaneProgram> planes_;
  mutable std::optional<Program<double>> wide_;
};

Evaluator::Evaluator(const Network& network, const EvaluatorOptions& options)
    : state_(std::make_shared<const State>(network, options)) {}

std::size_t Evaluator::input_columns() const { return state_->rules.columns(); }

std::size_t Evaluator::output_columns() const { return state_->output_columns; }

NumberFormat Evaluator::lanes() const { return state_->lanes; }

bool Evaluator::gives_bits(InputHandling inputs) const {
  return state_->bits.outputs && inputs != InputHandling::real;
}

void Evaluator::run(const Batch& inputs, std::span<double> outputs,
                    const RunOptions& options) const {
  state_->run(inputs, outputs, options);
}

void Evaluator::run(const Batch& inputs, std::span<std::uint8_t> outputs,
                    const RunOptions& options) const {
  if (!gives_bits(options.inputs)) {
    throw InputError("the outputs are not certain to be bits, so they need float64");
  }
  state_->run(inputs, outputs, options);
}

std::vector<double> Evaluator::run(std::span<const double> inputs, std::size_t samples,
                                   const RunOptions& options) const {
  std::vector<double> outputs(samples * output_columns());
  run(row_major(inputs, samples), outputs, options);
  return outputs;
}

std::vector<double> evaluate_values(const Network& network, std::span<const double> inputs,
                                    InputHandling handling) {
  const InputRules rules(network);
  const Batch batch = row_major(inputs, 1);
  rules.check_shape(batch);
  const Rows& rows = network.rows;
  std::vector<double> values(inputs.size() + rows.size());
  rules.read(batch, 0, handling, std::span(values).first(inputs.size()));
  const std::size_t neurons = network.neuron_count();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    double sum = rows.bias[row];
    for (std::uint64_t entry = rows.start[row]; entry < rows.start[row + 1]; ++entry) {
      sum += rows.weight[entry] * values[rows.source[entry]];
    }
    values[inputs.size() + row] = row < neurons && sum < 0 ? 0 : sum + 0.0;
  }
  return values;
}

}  // namespace relucc
