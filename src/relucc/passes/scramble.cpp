#include "relucc/passes/scramble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/core/choices.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/editable.hpp"
#include "relucc/passes/off_kink.hpp"

namespace relucc {
namespace {

/// Each change is tried against the formats, and a milder one is made where it does not fit.
class Scrambler {
 public:
  Scrambler(const Network& network, const ScrambleOptions& options,
            std::vector<NumberFormat> formats)
      : network_(network),
        options_(options),
        formats_(std::move(formats)),
        choose_(options.seed),
        is_mlp_(count(network).is_mlp) {}

  Network run() && {
    const auto neurons = static_cast<double>(network_.neurons().size());
    split();
    add_decoys(static_cast<std::size_t>(std::ceil(neurons * options_.decoys / 2)));
    rescale();
    std::vector<std::uint32_t> order = network_.neurons();
    choose_.shuffle(order);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t node) { return network_[node].layer; });
    return network_.finish(order);
  }

 private:
  static constexpr std::uint32_t no_twin = 0;

  /// A neuron gets a twin, and each reader divides its weight between the two.
  void split() {
    std::vector<std::uint32_t> twins(network_.size(), no_twin);
    for (const std::uint32_t id : network_.rows_by_layer()) {
      report_turn("splitting neurons", id, twins.size());
      if (network_.is_neuron(id) && choose_.chance(options_.split)) {
        Node twin = network_[id];
        twin.row = divided(twin, twins);
        twins[id] = network_.add(std::move(twin));
      }
      network_[id].row = divided(network_[id], twins);
    }
  }

  /// In quarters where the formats have room, and else all to one twin or the other.
  Affine divided(const Node& node, std::span<const std::uint32_t> twins) {
    std::vector<Term> shared;
    std::vector<Term> whole;
    bool exact = true;
    for (const Term& term : node.row.terms()) {
      const std::uint32_t twin = twins[term.source];
      whole.push_back({twin != no_twin && choose_.chance(0.5) ? twin : term.source, term.weight});
      const double share = twin == no_twin ? 0 : static_cast<double>(1 + choose_.below(3)) / 4;
      exact =
          exact && product_is_exact(term.weight, share) && product_is_exact(term.weight, 1 - share);
      shared.push_back({term.source, term.weight * (1 - share)});
      shared.push_back({twin, term.weight * share});
    }
    Affine row(std::move(shared), node.row.bias());
    return exact && network_.is_exact(row, node.claim, formats_)
               ? row
               : Affine(std::move(whole), node.row.bias());
  }

  /// A decoy must not read a value that may hold noise: its pair would not cancel exactly.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> decoy_sources() const {
    std::vector<std::vector<std::uint32_t>> by_layer(network_.depth() + 1);
    for (std::uint32_t id = 0; id < network_.size(); ++id) {
      // A sum that keeps its noise spans four steps or more, so a mere bit has none.
      const Range& range = network_.range(id);
      const bool clean = !network_.shell().restores ||
                         (network_.is_neuron(id) &&
                          (network_[id].role == Role::logic || range.high == range.step()));
      if (clean && !network_.is_output(id) && range.low < range.high) {
        by_layer[network_[id].layer].push_back(id);
      }
    }
    return by_layer;
  }

  void add_decoys(std::size_t pairs) {
    const std::vector<std::vector<std::uint32_t>> sources = decoy_sources();
    std::vector<std::uint32_t> hosts = network_.rows_by_layer();
    std::erase_if(hosts, [&](std::uint32_t id) {
      return network_[id].layer < 2 || sources[network_[id].layer - 2].empty() ||
             (network_.shell().restores && network_[id].role != Role::logic);
    });
    const std::size_t tries = hosts.empty() ? 0 : 16 * pairs;
    for (std::size_t tried = 0; tried < tries && pairs > 0; ++tried) {
      report_turn("adding decoys", tried, 0);
      const std::uint32_t host = choose_.one_of(hosts);
      const std::uint32_t size = network_.size();
      try {
        if (add_decoy_pair(host, random_decoy(network_[host].layer - 1, sources))) {
          --pairs;
          continue;
        }
      } catch (const InexactError&) {  // NOLINT(bugprone-empty-catch): another is tried
      }
      network_.truncate(size);
    }
  }

  /// A threshold near the middle of a signed sum of a few values, so that it is sometimes active.
  Node random_decoy(std::uint32_t layer, std::span<const std::vector<std::uint32_t>> sources) {
    Affine row;
    const std::size_t terms = 2 + choose_.below(3);
    for (std::size_t term = 0; term < terms; ++term) {
      const std::size_t from = term == 0 || is_mlp_ ? layer - 1 : choose_.below(layer);
      const std::uint32_t source =
          choose_.one_of(sources[sources[from].empty() ? layer - 1 : from]);
      if (std::ranges::count(row.terms(), source, &Term::source) == 0) {
        row.add(Affine::of(source), choose_.sign() / network_.range(source).step());
      }
    }
    const Range range = network_.range_of(row);
    row -= std::floor(range.low / 2 + range.high / 2);
    if (options_.off_kink) {
      row = 2 * row - 1;
    }
    return {row, network_.range_of(row), {}, Role::decoy, layer};
  }

  /// The host adds the one and subtracts the other, on its own grid.
  bool add_decoy_pair(std::uint32_t host, const Node& decoy) {
    if (!network_.is_exact(decoy.row, decoy.claim, formats_)) {
      return false;
    }
    const std::uint32_t first = network_.add(decoy);
    const std::uint32_t second = network_.add(decoy);
    const Range claim = network_[host].claim;
    Affine row = network_[host].row;
    row.add(Affine::of(first) - Affine::of(second), claim.magnitude() == 0 ? 1 : claim.step());
    if (!network_.is_exact(row, claim, formats_)) {
      return false;
    }
    const std::uint32_t step = network_.shell().record.steps.append(
        StepKind::relu, network_.over_steps(decoy.row), decoy.claim, no_gate);
    network_[first].reading.step = network_[second].reading.step = step;
    network_[host].row = std::move(row);
    return true;
  }

  /// r(cz) = c r(z) for c > 0. Readers divide by c, which leaves their products as they were.
  void rescale() {
    std::vector<Range> outgoing(network_.size(), {0, 0, coarsest_exponent});
    for (std::uint32_t id = 0; id < network_.size(); ++id) {
      for (const Term& term : network_[id].row.terms()) {
        Range& weights = outgoing[term.source];
        weights.high = std::max(weights.high, std::abs(term.weight));
        weights.exponent = std::min(weights.exponent, grid_exponent(term.weight));
      }
    }
    std::vector<int> exponents(network_.size());
    const auto choices = 2 * static_cast<std::size_t>(options_.rescale) + 1;
    for (const std::uint32_t id : network_.rows_by_layer()) {
      report_turn("rescaling neurons", id, exponents.size());
      Node& node = network_[id];
      std::vector<Term> terms(node.row.terms().begin(), node.row.terms().end());
      for (Term& term : terms) {
        term.weight *= power_of_two(-exponents[term.source]);
      }
      node.row = {std::move(terms), node.row.bias()};
      int& exponent = exponents[id];
      exponent =
          network_.is_output(id) ? 0 : static_cast<int>(choose_.below(choices)) - options_.rescale;
      while (exponent != 0 && !(weights_fit(outgoing[id], -exponent) && try_scale(id, exponent))) {
        exponent += exponent < 0 ? 1 : -1;
      }
    }
  }

  [[nodiscard]] bool weights_fit(const Range& weights, int exponent) const {
    return std::ranges::all_of(formats_, [&](NumberFormat format) {
      return weights.exponent + exponent >= traits(format).finest_exponent &&
             weights.high * power_of_two(exponent) <= traits(format).highest;
    });
  }

  bool try_scale(std::uint32_t id, int exponent) {
    const double scale = power_of_two(exponent);
    Node& node = network_[id];
    try {
      Affine row = scale * node.row;
      const Range claim = mapped(node.claim, scale, 0);
      // A patch may give the neuron any value that it claims, whatever its row can reach.
      const auto holds = [&](NumberFormat format) { return range_is_exact(claim, format); };
      if (!network_.is_exact(row, claim, formats_) || !std::ranges::all_of(formats_, holds)) {
        return false;
      }
      node.reading = {node.reading.step, exact_product(node.reading.scale, scale),
                      exact_product(node.reading.offset, scale)};
      node.row = std::move(row);
      network_.set_claim(id, claim);
      return true;
    } catch (const InexactError&) {
      return false;
    }
  }

  EditableNetwork network_;
  ScrambleOptions options_;
  std::vector<NumberFormat> formats_;
  SeededChoices choose_;
  bool is_mlp_;
};

void check_scramble(const Network& network, const ScrambleOptions& options) {
  const auto check = [](std::string_view name, double value, double most) {
    if (std::isnan(value) || value < 0 || value > most) {
      throw InputError(fmt::format("{} must be from 0 to {}, not {}", name, most, value));
    }
  };
  check("rescale", options.rescale, most_rescale);
  check("split", options.split, 1);
  check("decoys", options.decoys, 16);
  if (!network.certified || network.record.empty()) {
    throw InputError(
        "scrambling needs the network's certificate and record, to stay exact, and this one has "
        "been edited or has none");
  }
  const double neurons = static_cast<double>(network.neuron_count()) * (options.off_kink ? 2 : 1) *
                         (1 + options.split + options.decoys);
  if (neurons > limits::neurons) {
    throw InputError(fmt::format("scrambling would need about {:.0f} neurons, and the limit is {}",
                                 neurons, limits::neurons));
  }
}

void check_exact(const Network& network, NumberFormat format, std::string_view what) {
  if (is_exact_in(network, format)) {
    return;
  }
  const std::vector<NumberFormat> formats = exact_formats(network);
  throw InputError(fmt::format("{} is not exact in {}; {}", what, to_string(format),
                               formats.empty()
                                   ? "no format is wide enough"
                                   : fmt::format("{} would do", to_string(formats[0]))));
}

Network scramble_for(const Network& network, const ScrambleOptions& options, NumberFormat format) {
  std::vector<NumberFormat> formats{format};
  if (!options.format) {
    formats = exact_formats(network);
    std::erase_if(formats, [](NumberFormat other) { return traits(other).is_integer; });
  }
  Network scrambled = Scrambler(network, options, std::move(formats)).run();
  if (!is_exact_in(scrambled, format)) {
    throw InternalError("scrambling lost the network's number format");
  }
  return scrambled;
}

}  // namespace

Network scramble(const Network& network, const ScrambleOptions& options) {
  check_scramble(network, options);
  const NumberFormat format = options.format.value_or(
      is_exact_in(network, NumberFormat::float32) ? NumberFormat::float32 : NumberFormat::float64);
  check_exact(network, format, "the network");
  if (!options.off_kink) {
    return scramble_for(network, options, format);
  }
  const Network moved = move_off_kinks(network);
  check_exact(moved, format, "once it is moved off its kinks, the network");
  return scramble_for(moved, options, format);
}

}  // namespace relucc
