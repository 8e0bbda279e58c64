#include "mapping/mapped.hpp"

#include <algorithm>
#include <random>

#include "support/circuits.hpp"
#include "support/proofs.hpp"

namespace relucc::testing {

::testing::AssertionResult is_faithful(const Network& network, const Circuit& circuit) {
  const ::testing::AssertionResult sampled = computes(network, circuit, 32);
  return sampled ? proves(network, circuit) : sampled;
}

Counts checked_counts(const Circuit& circuit, const CompileOptions& options) {
  const Network network = compile(circuit, options);
  EXPECT_TRUE(is_faithful(network, circuit));
  return count(network);
}

std::vector<Wire> Aig::inputs(std::size_t count) {
  return list_of(count, [&](std::size_t /*input*/) { return builder_.input("x", Type::bit()); });
}

Wire Aig::either(Wire a, Wire b) {
  const Wire not_a = negated(a);
  return negated(both(not_a, negated(b)));
}

Wire Aig::differ(Wire a, Wire b) { return choose(a, b, negated(b)); }

Wire Aig::choose(Wire select, Wire low, Wire high) {
  const Wire when_high = both(select, high);
  return either(when_high, both(negated(select), low));
}

std::vector<Wire> Aig::add(const std::vector<Wire>& a, const std::vector<Wire>& b) {
  std::vector<Wire> sum{differ(a[0], b[0])};
  Wire carry = both(a[0], b[0]);
  for (std::size_t bit = 1; bit < a.size(); ++bit) {
    const Wire half = differ(a[bit], b[bit]);
    sum.push_back(differ(half, carry));
    const Wire passed = both(half, carry);
    carry = either(both(a[bit], b[bit]), passed);
  }
  sum.push_back(carry);
  return sum;
}

Circuit Aig::finish(const std::vector<Wire>& outputs) && {
  for (const Wire output : outputs) {
    builder_.output("y", output);
  }
  return std::move(builder_).finish();
}

Circuit random_datapath(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Aig aig;
  std::vector<Wire> signals = aig.inputs(24);
  const auto pick = [&] {
    const Wire wire =
        signals[signals.size() - 1 - random() % (random() % 4 == 0 ? 4 : signals.size())];
    return random() % 2 == 0 ? wire : aig.negated(wire);
  };
  for (int part = 0; part < 10; ++part) {
    std::vector<Wire> a(2 + random() % 10);
    std::vector<Wire> b(a.size());
    std::ranges::generate(a, pick);
    std::ranges::generate(b, pick);
    const std::uint64_t kind = random() % 6;
    if (kind < 2) {
      const std::vector<Wire> sum = aig.add(a, b);
      signals.insert(signals.end(), kind == 0 ? sum.begin() : sum.end() - 1, sum.end());
      continue;
    }
    Wire chain = pick();
    for (std::size_t bit = 0; bit < a.size(); ++bit) {
      if (kind == 2) {
        chain = aig.both(chain, aig.differ(a[bit], b[bit]));
      } else if (kind == 3) {
        chain = aig.differ(chain, a[bit]);
      } else if (kind == 4) {
        chain = aig.choose(a[bit], chain, b[bit]);
      } else {
        chain = aig.both(random() % 2 == 0 ? chain : aig.negated(chain), a[bit]);
      }
    }
    signals.push_back(chain);
  }
  return std::move(aig).finish({signals.end() - 4, signals.end()});
}

Circuit table_circuit(std::size_t inputs, std::size_t outputs,
                      const std::function<std::uint64_t(std::uint64_t)>& function) {
  std::vector<double> values;
  for (std::uint64_t point = 0; point >> inputs == 0; ++point) {
    const std::uint64_t value = function(point);
    for (std::size_t bit = 0; bit < outputs; ++bit) {
      values.push_back(static_cast<double>((value >> bit) & 1U));
    }
  }
  CircuitBuilder builder;
  const Wire word = builder.input("x", Type::bits(inputs));
  builder.output("y",
                 builder.gate(GateKind::table, std::span(&word, 1), values, Type::bits(outputs)));
  return std::move(builder).finish();
}

}  // namespace relucc::testing
