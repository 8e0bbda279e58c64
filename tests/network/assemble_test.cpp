#include "relucc/network/assemble.hpp"

#include "relucc/network/certificate.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

constexpr std::uint32_t summed_bits = 20;

Affine sum_of_inputs() { return sum(list_of(std::views::iota(0U, summed_bits), Affine::of)); }

// One long sum, which five neurons read at once and five more after two layers.
Counts with_ten_readers(Storage storage) {
  Draft draft({{"x", Type::bits(summed_bits)}}, false);
  const Affine total = draft.claim(sum_of_inputs(), {0, summed_bits, 0}, storage);
  const Affine late = draft.neuron(draft.neuron(Affine::of(0)));
  std::vector<Affine> readers;
  for (int bias = 1; bias <= 5; ++bias) {
    readers.push_back(draft.relu(total - bias));
    readers.push_back(draft.relu(total + late - bias));
  }
  draft.output({"y", Type::num(0, 1000)}, std::vector{sum(readers)});
  const Network network = assemble(std::move(draft), {});
  EXPECT_THAT(plain_outputs(network, std::vector<double>(summed_bits, 1)), ElementsAre(175));
  return count(network);
}

TEST(AffineForm, KeepsNoZeroOrRepeatedTerm) {
  const Affine form({{3, 1}, {1, 2}, {3, -1}, {1, 0.5}, {0, 0}}, 4);
  EXPECT_THAT(std::vector(form.terms().begin(), form.terms().end()), ElementsAre(Term{1, 2.5}));
  EXPECT_EQ(form - form, Affine());
  EXPECT_EQ(0 * form, Affine());
}

TEST(AffineForm, ThrowsRatherThanRound) {
  const Affine large = 0x1p53 * Affine::of(0);
  EXPECT_THROW(static_cast<void>(large + Affine::of(0)), InexactError);
  EXPECT_THROW(static_cast<void>(0x1p1000 * large), InexactError);
}

TEST(Drafts, SpendNoNeuronWhereTheSignIsKnown) {
  Draft draft({{"x", Type::bits(2)}}, false);
  const Affine total = Affine::of(0) + Affine::of(1);
  EXPECT_EQ(draft.relu(total), total);
  EXPECT_EQ(draft.relu(total - 2), Affine());
  EXPECT_EQ(draft.steps().size(), 2U);
  EXPECT_EQ(draft.range(draft.relu(total - 1)), bit_range);
}

TEST(Drafts, MergeEqualStepsOnlyWhenAsked) {
  for (const bool merges : {false, true}) {
    Draft draft({{"x", Type::bits(2)}}, merges);
    const Affine difference = Affine::of(0) - Affine::of(1);
    const Affine first = draft.relu(difference);
    EXPECT_EQ(draft.relu(difference) == first, merges);
  }
}

TEST(Assemble, CopiesALongSumThatManyRead) {
  const Counts inlined = with_ten_readers(Storage::never);
  const Counts copied = with_ten_readers(Storage::when_cheaper);
  const Counts beside = with_ten_readers(Storage::beside);
  EXPECT_EQ(inlined.neurons, 12U);
  EXPECT_EQ(copied.neurons, 13U);
  EXPECT_LT(copied.nonzeros, beside.nonzeros);
  EXPECT_LT(beside.nonzeros, inlined.nonzeros);
  EXPECT_EQ(beside.depth, inlined.depth);
}

TEST(Assemble, CopiesASumWhoseTermsWouldPassTheFormat) {
  for (const NumberFormat format : {NumberFormat::float32, NumberFormat::bfloat16}) {
    Draft draft({{"x", Type::bits(summed_bits)}}, false);
    const Affine upper = draft.relu(sum_of_inputs() - 1);
    const Affine any = draft.claim(sum_of_inputs() - upper, bit_range);
    draft.output({"y", Type::num(0, 101)}, std::vector{101 * any});
    const Network network = assemble(std::move(draft), {.format = format});
    EXPECT_EQ(network.neuron_count(), format == NumberFormat::float32 ? 1U : 2U);
    EXPECT_TRUE(is_exact_in(network, format));
  }
}

TEST(Assemble, NamesTheGateThatTheFormatCannotHold) {
  Draft draft({{"x", Type::bits(2)}}, false);
  draft.set_gate(7);
  const Affine neuron = draft.relu(200 * Affine::of(0) - Affine::of(1));
  draft.output({"y", Type::num(0, 200)}, std::vector{neuron});
  EXPECT_THAT([&] { static_cast<void>(assemble(draft, {.format = NumberFormat::int8})); },
              ::testing::Throws<FormatError>(::testing::Property(&FormatError::gate, 7U)));
}

TEST(Assemble, DropsDeadNeuronsUnlessToldToKeepThem) {
  Draft draft({{"x", Type::bits(2)}}, false);
  static_cast<void>(draft.relu(Affine::of(0) - Affine::of(1)));
  draft.output({"y", Type::bit()}, std::vector{Affine(1)});
  EXPECT_EQ(assemble(draft, {}).neuron_count(), 0U);
  EXPECT_EQ(assemble(draft, {}).rows.bias, std::vector{1.0});
  EXPECT_EQ(assemble(draft, {.keep_dead = true}).neuron_count(), 1U);
}

}  // namespace
}  // namespace relucc::testing
