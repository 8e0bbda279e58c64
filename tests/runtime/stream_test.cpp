#include "relucc/runtime/batch/stream.hpp"

#include <fmt/format.h>

#include "relucc/circuit/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/npy.hpp"
#include "relucc/runtime/stepper.hpp"
#include "runtime/random_network.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

using namespace std::string_literals;

std::string npy_file(std::string_view type, std::string_view shape, std::string_view data,
                     bool is_column_major = false) {
  const std::string fields = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}}}\n",
                                         type, is_column_major ? "True" : "False", shape);
  return fmt::format("{}{:c}{:c}{:c}{:c}{}{}", npy_magic, 1, 0, fields.size(), 0, fields, data);
}

/// The output file's bytes, or the error. Chunks are tiny, so that their seams are tested too.
std::string streamed(const Network& network, std::string_view input,
                     BatchFormat format = BatchFormat::csv, const RunOptions& options = {}) {
  const Scratch scratch;
  const std::string output = scratch.write("out", "earlier");
  std::string error = error_of([&] {
    const auto reader = open_batch(InputFile(scratch.write("in", input)), network, options.inputs);
    stream_to_file(network, *reader, output, {.format = format, .run = options, .chunk_bytes = 50});
  });
  if (error == "no error") {
    return read_file(output);
  }
  EXPECT_EQ(read_file(output), "earlier");
  return error;
}

Network pair_of_numbers() {
  return echo_network({{"a", Type::num(-999, 999)}, {"b", Type::num(-999, 999)}});
}

TEST(Stream, ReadsEitherMemoryOrderAndEitherByteOrder) {
  const Network echo = pair_of_numbers();
  const std::string expected = "out_a,out_b\n1,-2\n3,260\n5,6\n";
  const std::string rows = "\1\0\xfe\xff\3\0\4\1\5\0\6\0"s;
  const std::string big_columns = "\0\1\0\3\0\5\xff\xfe\1\4\0\6"s;
  for (const std::size_t threads : {1, 2}) {
    const auto csv = [&](const std::string& file) {
      return streamed(echo, file, BatchFormat::csv, {.threads = threads});
    };
    EXPECT_EQ(csv(npy_file("<i2", "(3, 2)", rows)), expected);
    EXPECT_EQ(csv(npy_file(">i2", "(3L, 2L,)", big_columns, true)), expected);
  }
}

TEST(Stream, TakesFlatAndEmptyArrays) {
  EXPECT_EQ(streamed(pair_of_numbers(), npy_file("|u1", "(2,)", "\1\2")), "out_a,out_b\n1,2\n");
  EXPECT_EQ(streamed(echo_network({{"b", {}}}), npy_file("|b1", "(2,)", "\1\0"s)), "out_b\n1\n0\n");
  EXPECT_EQ(streamed(pair_of_numbers(), npy_file("<f4", "(0, 2)", ""), BatchFormat::npy),
            npy_header(Element::float64, 0, 2));
  EXPECT_EQ(streamed(pair_of_numbers(), "a,b\n", BatchFormat::json), "[\n]\n");
}

TEST(Stream, RefusesMalformedArrays) {
  const auto error = [](const std::string& file) { return streamed(pair_of_numbers(), file); };
  EXPECT_THAT(error(npy_file("|u1", "(2, 2)", "123")), HasSubstr("in: the file is truncated"));
  EXPECT_THAT(error(npy_file("|u1", "(1, 2)", "123")), HasSubstr("goes on after its array"));
  EXPECT_THAT(error(npy_file("|u1", "(2, 3)", "123456")),
              HasSubstr("shape is [2, 3], but the network takes [samples, 2]; transpose it"));
  EXPECT_THAT(error(npy_file("|u1", "()", "1")), HasSubstr("shape is []"));
  EXPECT_THAT(error(npy_file("<f8", "(9223372036854775808, 2)", "")), HasSubstr("the limit is"));
  EXPECT_THAT(error(npy_file("|u1", "(-1, 2)", "")), HasSubstr("expected a count"));
  EXPECT_THAT(error(npy_file("|O", "(1, 2)", "")), HasSubstr("not integers, Booleans or floats"));
  EXPECT_THAT(error(npy_file("<c8", "(1, 2)", "")), HasSubstr("not integers, Booleans or floats"));
  EXPECT_THAT(error("\x93NUMPY\4\0"s), HasSubstr("version is 4"));
  EXPECT_THAT(error("\x93NUMPY\2\0\xff\xff\xff\xff"s), HasSubstr("the header claims"));
  EXPECT_THAT(error("PK\3\4"), HasSubstr("zip archive"));
  const std::string whole = npy_file("|u1", "(1, 2)", "\1\2");
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT(error(whole.substr(0, length)), HasSubstr("in: ")) << length;
  }
}

TEST(Stream, GivesBytesOnlyForCertifiedBits) {
  Network echo = echo_network({{"w", Type::bits(2)}});
  const std::string table = "w\n1\n2\n3\n0\n1\n";
  EXPECT_EQ(streamed(echo, table, BatchFormat::npy),
            npy_header(Element::uint8, 5, 2) + "\1\0\0\1\1\1\0\0\1\0"s);
  echo.certified = false;
  echo.rows.weight[0] = 0.5;
  const std::vector half{0.5, 0.0};
  EXPECT_EQ(streamed(echo, "w\n1\n", BatchFormat::npy),
            npy_header(Element::float64, 1, 2) + std::string(bytes_of(std::span(half))));
  EXPECT_EQ(streamed(echo, "w\n1\n2\n"), "out_w\n\"[0.5, 0]\"\n2\n");
}

TEST(Stream, CarriesExactDecimalsOfAnyWidth) {
  const Network echo = echo_network({{"w", Type::bits(128)}, {"x\"", Type::fixed(25)}});
  const std::string word = "340282366920938463463374607431768211455";
  const std::string step = "-0.0000000298023223876953125";
  const std::string table = fmt::format("w,x\"\n{},{}\n0x10,2.5e1\n1.2E+1,-0\n", word, step);
  EXPECT_EQ(streamed(echo, table),
            fmt::format("out_w,\"out_x\"\"\"\n{},{}\n16,25\n12,0\n", word, step));
  EXPECT_THAT(streamed(echo, table, BatchFormat::json),
              HasSubstr(fmt::format("[\n  {{\"out_w\": {}, \"out_x\\\"\": {}}},\n", word, step)));
}

TEST(Stream, NamesTheRowOfTheFileAndThePort) {
  const Network echo = echo_network({{"a", {}}, {"b", Type::bits(2)}});
  std::string bits(60, '\1');
  bits[50] = 3;
  EXPECT_THAT(streamed(echo, npy_file("|u1", "(20, 3)", bits)),
              AllOf(HasSubstr("in: row 16 "), HasSubstr(in_quotes("b") + ", bit 1: 3 is not")));
  EXPECT_THAT(streamed(echo, "a,b\n0,0\n\n1,1\n1,4\n"),
              HasSubstr("in:5: data row 3, port " + in_quotes("b")));
}

TEST(Stream, ThreadsReadATableAsOneThreadDoes) {
  const Network echo = echo_network({{"a", Type::num(-9999, 9999, 2)}, {"b", Type::bits(3)}});
  const auto read = [&](const std::string& table) {
    const auto with = [&](std::size_t threads) {
      const std::string text = streamed(echo, table, BatchFormat::csv, {.threads = threads});
      return text.substr(text.starts_with("out_") ? 0 : text.find("in:"));
    };
    const std::string alone = with(1);
    for (int repeat = 0; repeat < 5; ++repeat) {
      EXPECT_EQ(with(4), alone);
    }
    return alone;
  };
  // Nine lines, with two samples.
  std::string rows;
  std::string expected = "out_a,out_b\n";
  for (int block = 0; block < 20; ++block) {
    rows += fmt::format("\n\n,,\n# note\na,b,c\n{},7,\"x\n1,1\ny\"\n-{}e0,0b1\n", block, block + 1);
    expected += fmt::format("{},7\n-{},1\n", block, block + 1);
  }
  const std::string header = "a,b,c\n";
  EXPECT_EQ(read(header + rows), expected);
  EXPECT_THAT(read(header + rows + "1,8\n1,9\n\"open\n"), HasSubstr("in:182: data row 41, port"));
  EXPECT_THAT(read(header + rows + "\"open\n1,1\n"), HasSubstr("in:182: a quote opens here"));
  // What one row shows about the decimal mark settles another, or makes it ambiguous.
  const std::string unclear = "\"1,250\",0\n";
  EXPECT_THAT(read(header + "\"0,5\",0\n" + unclear + rows + unclear),
              ::testing::EndsWith("\n1.25,0\n"));
  EXPECT_THAT(read(header + rows + unclear), AllOf(HasSubstr("in:182: "), HasSubstr("ambiguous")));
  EXPECT_THAT(read(header + "1.250,0\n\"0,5\",0\n"),
              AllOf(HasSubstr("in:2: "), HasSubstr("ambiguous")));
  EXPECT_THAT(read(header + "1.250,0\n" + rows + "\"0,5\",0\n"),
              AllOf(HasSubstr("in:2: "), HasSubstr("ambiguous")));
}

TEST(Stream, RoundsOrKeepsRealNumbersWhenAsked) {
  const Network echo = echo_network({{"x", Type::fixed(2)}, {"w", Type::bits(64)}});
  const auto with = [&](InputHandling handling, const std::string& rows) {
    return streamed(echo, "x,w\n" + rows, BatchFormat::csv, {.inputs = handling});
  };
  EXPECT_THAT(with(InputHandling::checked, "0.25000000000000000001,0\n"), HasSubstr("data row 1"));
  EXPECT_EQ(with(InputHandling::round, "-0.49,9007199254740993.9\n9,1e30\n+1,-2\n"),
            "out_x,out_w\n-0.25,9007199254740993\n7.75,18446744073709551615\n1,0\n");
  EXPECT_EQ(with(InputHandling::real, "100.125,3\n"), "out_x,out_w\n100.125,3\n");
  EXPECT_THAT(with(InputHandling::real, "nan,3\n"), HasSubstr("not a finite number"));
}

TEST(Stream, ANetworkThatRestoresTakesNoisyText) {
  Network echo = echo_network({{"w", Type::bits(2)}});
  echo.restores = true;
  EXPECT_EQ(streamed(echo, "w\n\"[0.125, 1]\"\n"), "out_w\n\"[0.125, 1]\"\n");
  EXPECT_THAT(streamed(echo, "w\n1\n2\n3\n\"[0.5, 1]\"\n"), HasSubstr("in:5: data row 4"));
  EXPECT_THAT(streamed(echo, "w\n[1]\n"), HasSubstr("the list has 1 number,"));
}

TEST(Stream, RefusesToPrintAnOverflow) {
  Network echo = echo_network({{"x", Type::fixed(2)}});
  echo.certified = false;
  echo.rows.weight[0] = 1e308;
  EXPECT_THAT(streamed(echo, "x\n7\n"), HasSubstr("overflows float64"));
}

TEST(Stream, ThreadsShareTheStreamsOfACell) {
  constexpr std::size_t streams = 16;
  constexpr std::size_t steps = 1500;
  Network cell = compile(parse_circuit(
      "input x : bits<8>\nstate total : bits<8> = 0\nsum = add total x\nnext total = sum\n"
      "output total\n"));
  cell.certified = false;  // in float64 a few streams are worth two threads
  std::vector<double> inputs;
  std::vector<double> totals;
  for (std::size_t stream = 0; stream < streams; ++stream) {
    std::ranges::copy(value_at_rank(Type::bits(8), stream), std::back_inserter(inputs));
    std::ranges::copy(value_at_rank(Type::bits(8), stream * steps % 256),
                      std::back_inserter(totals));
  }
  Stepper stepper(cell, {.threads = 2});
  stepper.reset(streams);
  stepper.run({row_major(inputs, streams), steps, 0});
  EXPECT_EQ(stepper.state(), totals);
}

}  // namespace
}  // namespace relucc::testing
