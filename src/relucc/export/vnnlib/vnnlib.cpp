#include "relucc/export/vnnlib/vnnlib.hpp"

#include <fmt/format.h>

#include "relucc/passes/editable.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/passes/restore.hpp"

namespace relucc {

// Restoring a bit starts with h = r(3 - 4x), and min(x, 3 - 3x) = 3(1 - x) - h, so the guard needs
// only two more neurons. Their claims are the intervals of the whole box, not of its corners, so
// the copies that carry them are exact all over it too.
Network guard_inputs(const Network& network) {
  const Network restored = restore_inputs(network, NumberFormat::float32);
  const auto inputs = static_cast<std::uint32_t>(restored.input_columns());
  const auto neurons = static_cast<std::uint32_t>(restored.neuron_count());
  const double count = inputs;

  Network guarded{.inputs = restored.inputs,
                  .outputs = {{"answer", Type::bit()}, {"guard", Type::num(0, 3 * count)}},
                  .certified = true,
                  .restores = true};
  const auto append = [&](const Affine& row, const Range& claim) {
    guarded.rows.append(row);
    guarded.claims.push_back(claim);
  };
  std::vector<Term> zeros;
  std::vector<Term> distance{{inputs + neurons, 3}};
  for (std::uint32_t neuron = 0; neuron < neurons; ++neuron) {
    // For an integer z <= 1, r(z) = r(2z - 1). Verifiers stall on sums that sit on their kinks.
    const Range& claim = restored.claims[neuron];
    const bool steepens = restored.record.roles[neuron] == Role::logic && claim.low < 0 &&
                          claim.high == 1 && claim.exponent >= 0;
    const Affine row = restored.rows.form(neuron);
    append(steepens ? 2 * row - 1 : row, steepens ? mapped(claim, 2, -1) : claim);
    const auto sources = restored.rows.sources(neuron);
    if (!sources.empty() && sources[0] < inputs) {
      zeros.push_back({sources[0], -1});
      distance.push_back({inputs + neuron, -1});
    }
  }
  append({std::move(zeros), count}, {0, count, 0});
  append({std::move(distance), 0}, {0, 3 * count, 0});
  append(restored.rows.form(neurons), restored.claims[neurons]);
  append(Affine::of(inputs + neurons + 1), {0, 3 * count, 0});
  return to_layers(guarded, NumberFormat::float32);
}

namespace {

/// `text` is the comment that opens the file.
std::string property_with(std::string text, std::span<const Port> inputs, std::string_view least) {
  std::string bounds;
  std::size_t column = 0;
  for (const Port& port : inputs) {
    const std::size_t end = column + port.type.columns();
    text += fmt::format("; {}\n", plain_name(port.name));
    for (; column < end; ++column) {
      text += fmt::format("(declare-const X_{} Real)\n", column);
      bounds += fmt::format("(assert (>= X_{0} 0.0))\n(assert (<= X_{0} 1.0))\n", column);
    }
  }
  return fmt::format(
      "{}\n(declare-const Y_0 Real)\n(declare-const Y_1 Real)\n\n{}\n"
      "(assert (>= Y_0 {}))\n(assert (<= Y_1 {}))\n",
      text, bounds, least, verifier_margin);
}

}  // namespace

std::string vnnlib_property(std::span<const Port> inputs) {
  std::string text = fmt::format(
      "; Does some input make a circuit's output 1? Y_0 is that output. Y_1 is 0 where every X is\n"
      "; 0 or 1, and grows with the distance from there. The verdict holds over the real box, and\n"
      "; stands if both bounds on Y are moved by less than {}.\n\n",
      verifier_margin);
  return property_with(std::move(text), inputs, "0.5");
}

std::string miter_property(std::span<const Port> inputs) {
  return property_with(
      "; Is a model ever wrong? Y_0 is how far it falls short of its source's answer. Y_1 is 0 "
      "where\n"
      "; every X is 0 or 1, and grows with the distance from there.\n\n",
      inputs, "0.0");
}

std::string plain_name(std::string_view name) {
  constexpr std::size_t longest = 100;
  std::string plain;
  for (const char letter : name.substr(0, longest)) {
    const bool kept = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                      (letter >= '0' && letter <= '9') || (letter == '-' && !plain.empty());
    plain += kept ? letter : '_';
  }
  return plain.empty() ? "_" : plain;
}

}  // namespace relucc
