#include "relucc/runtime/stepper.hpp"

#include <fmt/format.h>

#include <random>

#include "relucc/circuit/text.hpp"
#include "relucc/core/registers.hpp"
#include "relucc/io/npy.hpp"
#include "relucc/runtime/steps/cell_run.hpp"
#include "runtime/random_network.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

Network cell_of(std::string_view text, const CompileOptions& options = {}) {
  return compile(parse_circuit(text), options);
}

/// Its two words change places in each step, so no register may be written before it is read.
constexpr std::string_view swapping_words = R"(
input enable : bit
input amount : bits<3>
state a : bits<3> = 5
state b : bits<3> = 2
more = add a amount
new = mux enable a more
done = eq a b
next a = b
next b = new
output done
output b
)";

/// One word is written if `enable` is 1, and the other if it is 0, so each has a guard.
constexpr std::string_view two_words_of_memory = R"(
input enable : bit
input word : bits<3>
state a : bits<3> = 5
state b : bits<3> = 2
new_a = mux enable a word
new_b = mux enable word b
done = eq a b
next a = new_a
next b = new_b
output done
output a
)";

std::string clamped_total(std::string_view limit) {
  return fmt::format(R"(
input x : num<-{0},{0}>
state total : num<-{0},{0}> = -3
state before : num<-{0},{0}> = -4
sum = add total x
new = convert sum : num<-{0},{0}>
done = gt before total
next total = new
next before = total
output done
output total
)",
                     limit);
}

/// Its inputs are all bits and its outputs are not, so bytes hold the two with different offsets.
constexpr std::string_view counted_bits = R"(
input x : bit
state seen : bits<3> = 6
state last : bit = 1
low = slice seen 0 2
new = concat x low
done = and x last
number = convert seen : num<0,7>
next seen = new
next last = x
output done
output number
)";

std::vector<double> random_rows(std::span<const Port> ports, std::size_t rows) {
  std::mt19937_64 random(rows);
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const auto& [name, type] : ports) {
      const auto count = static_cast<std::uint64_t>(type.value_count());
      std::ranges::copy(value_at_rank(type, random() % count), std::back_inserter(values));
    }
  }
  return values;
}

struct Traces {
  std::vector<double> outputs;
  std::vector<double> states;
  friend bool operator==(const Traces&, const Traces&) = default;
};

/// By the plainest loop. With `stops`, the first output column ends a stream.
Traces plain_traces(const Network& cell, std::span<const double> inputs, std::size_t streams,
                    std::size_t steps, bool stops) {
  const std::size_t columns = inputs.size() / streams / steps;
  Traces traces;
  for (std::size_t stream = 0; stream < streams; ++stream) {
    std::vector<double> state = reset_columns(cell.inputs);
    std::vector<double> outputs;
    for (std::size_t step = 0; step < steps; ++step) {
      if (!stops || outputs.empty() || outputs[0] == 0) {
        const auto row = inputs.subspan((stream * steps + step) * columns, columns);
        std::vector<double> sample(row.begin(), row.end());
        sample.insert(sample.end(), state.begin(), state.end());
        outputs = plain_outputs(cell, sample);
        state.assign(outputs.end() - std::ssize(state), outputs.end());
        outputs.resize(outputs.size() - state.size());
      }
      traces.outputs.insert(traces.outputs.end(), outputs.begin(), outputs.end());
    }
    traces.states.insert(traces.states.end(), state.begin(), state.end());
  }
  return traces;
}

Sequences sequences_of(std::span<const double> inputs, std::size_t streams, std::size_t steps) {
  Batch first = row_major(inputs, streams * steps);
  const std::ptrdiff_t stride = first.sample_stride;
  first.samples = streams;
  first.sample_stride *= static_cast<std::ptrdiff_t>(steps);
  return {first, steps, stride};
}

void expect_plain_traces(const Network& cell, std::size_t streams, std::size_t steps,
                         Engine engine = Engine::automatic) {
  const std::vector<double> inputs = random_rows(plain_inputs(cell.inputs), streams * steps);
  Stepper stepper(cell, {.threads = 2, .engine = engine});
  for (const bool stops : {false, true}) {
    stepper.reset(streams);
    stepper.stop_at(stops ? "done" : "");
    std::vector<double> outputs(streams * steps * stepper.output_columns());
    stepper.run(sequences_of(inputs, streams, steps), outputs);
    EXPECT_TRUE((Traces{outputs, stepper.state()}) ==
                plain_traces(cell, inputs, streams, steps, stops))
        << streams << " streams, stopping " << stops;
    if (stepper.gives_bits()) {
      const std::vector<double> states = stepper.state();
      std::vector<std::uint8_t> bytes(outputs.size());
      stepper.reset(streams);
      stepper.run(sequences_of(inputs, streams, steps), bytes);
      EXPECT_TRUE(std::ranges::equal(bytes, outputs) && stepper.state() == states) << streams;
      EXPECT_TRUE(stops || stepper.steps(streams - 1) == steps);
    }
  }
}

TEST(Stepper, AgreesWithAPlainLoopInEveryBackEnd) {
  Network uncertified = cell_of(swapping_words);
  uncertified.certified = false;
  const std::vector<std::pair<Network, NumberFormat>> cases{
      {cell_of(swapping_words), NumberFormat::int8},
      {cell_of(counted_bits), NumberFormat::int8},
      {cell_of(clamped_total("9")), NumberFormat::int8},
      {cell_of(clamped_total("900")), NumberFormat::int16},
      {cell_of(clamped_total("90000")), NumberFormat::float32},
      {cell_of(clamped_total("900000000")), NumberFormat::float64},
      {uncertified, NumberFormat::float64}};
  for (const auto& [cell, lanes] : cases) {
    SCOPED_TRACE(to_string(lanes));
    EXPECT_EQ(Evaluator(cell).lanes(), lanes);
    expect_plain_traces(cell, 1, 20);
    expect_plain_traces(cell, 70, 5);
  }
  expect_plain_traces(cases[0].first, 3100, 3);  // two tiles of planes
}

TEST(Stepper, AgreesWithAPlainLoopInEveryEngine) {
  for (const Engine engine : plane_engines()) {
    SCOPED_TRACE(static_cast<int>(engine));
    const Network cell = cell_of(swapping_words);
    expect_plain_traces(cell, 1, 400, engine);
    expect_plain_traces(cell, 129, 20, engine);
    expect_plain_traces(cell, 1030, 3, engine);
    const Network memory = cell_of(two_words_of_memory);
    expect_plain_traces(memory, 1, 300, engine);
    expect_plain_traces(memory, 600, 20, engine);
  }
}

TEST(Stepper, ChangesToMachineCodeInTheMiddleOfALongRun) {
  expect_plain_traces(cell_of(swapping_words), 1, 6000);
}

TEST(Stepper, SharesACellButNoState) {
  Stepper first(cell_of(swapping_words));
  const std::vector<double> start = first.state();
  first.stop_at("done");
  (void)first.step(std::vector{1.0, 1.0, 1.0, 0.0});
  const std::vector<double> later = first.state();
  Stepper second(first, {.inputs = InputHandling::real});
  EXPECT_EQ(second.state(), start);
  EXPECT_FALSE(second.gives_bits());
  (void)second.step(std::vector{1.0, 0.0, 0.0, 0.0});
  EXPECT_EQ(first.state(), later);
  EXPECT_NE(second.state(), later);
}

TEST(Stepper, ResumesFromAStateAndCountsSteps) {
  Stepper stepper(cell_of(clamped_total("9")));
  EXPECT_THAT(stepper.step(std::vector{5.0}), ElementsAre(0, -3));
  EXPECT_THAT(stepper.state(), ElementsAre(2, -3));
  stepper.set_state(row_major(std::vector{8.0, 0.0, 4.0, 0.0}, 2));
  stepper.stop_at("done");
  const std::vector held{1.0, -1.0};
  EXPECT_EQ(stepper.run({row_major(held, 2), 7, 0}), 7);
  EXPECT_THAT(stepper.state(), ElementsAre(9, 9, 2, 3));
  EXPECT_EQ(stepper.steps(1), 2);
  EXPECT_EQ(stepper.running(), 1);
}

TEST(Stepper, TakesNoStepOfARunThatIsRefused) {
  Stepper stepper(cell_of(clamped_total("9")));
  stepper.reset(2);
  const std::vector<double> inputs{1, 1, 1, 1, 1, 10};
  EXPECT_THAT(error_of([&] { stepper.run(sequences_of(inputs, 2, 3)); }),
              StartsWith("row 5, port 'x': 10 is not a value"));
  EXPECT_THAT(stepper.state(), ElementsAre(-3, -4, -3, -4));
  EXPECT_THAT(error_of([&] { stepper.run(sequences_of(inputs, 3, 2)); }), HasSubstr("3 streams"));
  EXPECT_THAT(error_of([&] { stepper.set_state(row_major(std::vector{0.5, 0.0}, 1)); }),
              HasSubstr("port 'total': 0.5"));
  EXPECT_THAT(error_of([&] { stepper.stop_at("total.next"); }), HasSubstr("no output is named"));
}

TEST(Stepper, RestoresNoisyInputsAndStates) {
  Stepper stepper(cell_of(counted_bits, {.restore = true}));
  stepper.set_state(row_major(std::vector{0.875, 0.125, 0.0, 1.25}, 1));
  EXPECT_THAT(stepper.state(), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(stepper.step(std::vector{0.75}), ElementsAre(1, 1));
  EXPECT_THAT(stepper.state(), ElementsAre(1, 1, 0, 1));
}

std::string array_of(std::span<const double> values, std::size_t streams, std::size_t steps) {
  return npy_header(Element::float64, steps, values.size() / streams / steps, streams) +
         std::string(bytes_of(values));
}

TEST(RunCell, GivesTheSameFilesHoweverTheWorkIsCut) {
  const Network cell = cell_of(clamped_total("9"));
  const std::vector<double> inputs = random_rows(plain_inputs(cell.inputs), 35);
  const Scratch scratch;
  const std::string path = scratch.write("in.npy", array_of(inputs, 5, 7));
  for (const bool stops : {false, true}) {
    const Traces expected = plain_traces(cell, inputs, 5, 7, stops);
    std::string first_text;
    for (const std::size_t chunk_bytes : {1, 60, 260, 400, 10000}) {
      SCOPED_TRACE(chunk_bytes);
      CellRun run{.start = {reset_columns(cell.inputs)},
                  .until = stops ? "done" : "",
                  .outputs = {BatchFormat::npy, scratch.path("out")},
                  .final_state = Destination{BatchFormat::npy, scratch.path("state")},
                  .chunk_bytes = chunk_bytes};
      run_cell(cell, *open_steps(InputFile(path), cell, {}), run);
      EXPECT_EQ(read_file(scratch.path("out")), array_of(expected.outputs, 5, 7));
      EXPECT_EQ(
          read_file(scratch.path("state")),
          npy_header(Element::float64, 5, 2) + std::string(bytes_of(std::span(expected.states))));
      run.outputs.format = BatchFormat::csv;
      run_cell(cell, *open_steps(InputFile(path), cell, {}), run);
      const std::string text = read_file(scratch.path("out"));
      first_text = first_text.empty() ? text : first_text;
      EXPECT_EQ(text, first_text);
    }
    EXPECT_THAT(first_text, StartsWith("stream,done,total\n0,0,-3\n"));
  }
}

}  // namespace
}  // namespace relucc::testing
