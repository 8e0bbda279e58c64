#include <gtest/gtest.h>

#include <algorithm>

#include "relucc/circuit/text.hpp"
#include "relucc/core/choices.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/export/onnx.hpp"
#include "relucc/network/imported/onnx.hpp"
#include "relucc/verify/imported/judge.hpp"
#include "support/campaigns.hpp"

namespace relucc::imported {
namespace {

double random_weight(SeededChoices& choices, bool is_whole) {
  return is_whole ? static_cast<double>(choices.below(5)) - 2
                  : static_cast<double>(choices.below(1U << 24U)) * 0x1p-23 - 1;
}

/// Rows with and without ReLUs, each of which reads any earlier values. Some pairs of inputs have
/// opposite weights, so that the search ties them.
Model random_rows(SeededChoices& choices, std::size_t inputs) {
  const bool is_whole = choices.chance(0.3);
  const bool has_pairs = choices.chance(0.5);
  Model model{.inputs = inputs, .format = NumberFormat::float32};
  for (std::size_t rows = 2 + choices.below(20); rows > 0; --rows) {
    std::vector<Term> terms;
    const double share = choices.chance(0.5) ? 1 : 0.4;
    for (std::uint32_t source = 0; source < model.values(); ++source) {
      if (has_pairs && source < inputs && source % 2 == 1) {
        if (!terms.empty() && terms.back().source == source - 1) {
          terms.push_back({source, -terms.back().weight * (is_whole ? 1 : 1.01)});
        }
      } else if (choices.chance(share)) {
        terms.push_back({source, random_weight(choices, is_whole)});
      }
    }
    model.append(terms, random_weight(choices, is_whole), choices.chance(0.8));
  }
  return model;
}

/// The last value's least on the inputs where the source gives 1, and its most on the others.
std::pair<double, double> extremes(const Model& model, bool (*source)(unsigned)) {
  std::pair ends(1e30, -1e30);
  for (unsigned point = 0; point < 1U << model.inputs; ++point) {
    auto values =
        list_of(model.inputs, [&](std::size_t bit) -> double { return point >> bit & 1U; });
    for (std::size_t row = 0; row < model.rows.size(); ++row) {
      double sum = model.rows.bias[row];
      for (std::size_t at = model.rows.start[row]; at < model.rows.start[row + 1]; ++at) {
        sum += model.rows.weight[at] * values[model.rows.source[at]];
      }
      values.push_back(model.rectified[row] ? std::max(sum, 0.0) : sum);
    }
    ends = source(point) ? std::pair(std::min(ends.first, values.back()), ends.second)
                         : std::pair(ends.first, std::max(ends.second, values.back()));
  }
  return ends;
}

// The output is the model's last value, lifted where x[0] and x[1] are 1 by just enough or just too
// little. So every verdict rests on the one input where the random part is at its extreme.
TEST(ImportedModels, BoundsFindTheOneInputThatDecides) {
  constexpr std::size_t inputs = 9;
  const Circuit source =
      parse_circuit("input x : bits<9>\na = slice x 0 1\nb = slice x 1 1\ny = and a b\noutput y\n");
  const Interface interface = make_interface(source.inputs(), source.outputs(), {}, Readout::sign);
  for (std::uint64_t seed = 0; seed < testing::rounds(160); ++seed) {
    SCOPED_TRACE(seed);
    SeededChoices choices(seed);
    Model model = random_rows(choices, inputs);
    const auto [least, most] = extremes(model, [](unsigned point) { return point % 4 == 3; });
    const auto last = static_cast<std::uint32_t>(model.values() - 1);
    const std::uint32_t both = model.append(std::vector<Term>{{0, 1}, {1, 1}}, -1, true);
    const double gap = 0x1p-16;
    const double low = seed % 4 == 1 ? -gap : gap;
    const double high = seed % 4 == 3 ? gap : -gap;
    const std::vector<Term> terms{{last, 1}, {both, most - high - least + low}};
    model.outputs = {model.append(terms, high - most, false)};

    const Judgement judgement =
        prove_model(model, source, interface, {.test_first = false}, {.most_tried = 1});
    ASSERT_EQ(judgement.verdict, seed % 2 == 0 ? Verdict::proved : Verdict::refuted);
    EXPECT_LE(judgement.rounding.value_or(Rounding()).margin, 1.001 * gap);
  }
}

TEST(ImportedModels, ADamagedOnnxFileIsReadOrRefused) {
  const Circuit source =
      parse_circuit("input a : bits<2>\ninput b : bits<2>\ny = add a b\noutput y\n");
  const std::string whole = serialize_onnx(compile(source), {.dense = true});
  const Interface interface = make_interface(source.inputs(), source.outputs(), {}, Readout::exact);
  ASSERT_EQ(prove_model(parse_onnx(whole, "a.onnx").model, source, interface, {}).verdict,
            Verdict::proved);
  SeededChoices choices(0);
  std::size_t refused = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(choices.bits());
    try {
      static_cast<void>(network_of(parse_onnx(damaged, "a.onnx")));
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, whole.size() / 4);
}

}  // namespace
}  // namespace relucc::imported
