#include <fmt/format.h>

#include <bit>

#include "readers/helpers.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/driver/compile.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

class CorpusFolder : public CorpusTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(CorpusFolder, CompilesAndHoldsItsVectors) {
  ReadOptions options;
  if (GetParam() == std::string_view("iscas89")) {
    options.steps = 3;
  }
  const std::vector<std::filesystem::path> files = files_in(corpus() / GetParam());
  ASSERT_FALSE(files.empty());
  for (std::filesystem::path path : files) {
    if (path.extension() == ".vectors") {
      continue;
    }
    SCOPED_TRACE(path);
    const Circuit circuit = read_circuit(path, options);
    if (std::filesystem::exists(path.replace_extension(".vectors"))) {
      expect_vectors(circuit, path);
    } else {
      EXPECT_TRUE(computes(compile(circuit, {.optimize = Optimize::none}), circuit, 8));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Readers, CorpusFolder,
                         ::testing::Values("bristol", "cnf", "epfl", "iscas85", "iscas89", "pla",
                                           "truth"),
                         [](const auto& one) { return std::string(one.param); });

using CorpusFacts = CorpusTest;

TEST_F(CorpusFacts, BlifAndAigerVersionsAgree) {
  for (const std::string name : {"ctrl", "int2float", "cavlc"}) {
    const Circuit blif = read_circuit(corpus() / "epfl" / (name + ".blif"));
    const Circuit aiger = read_circuit(corpus() / "epfl" / (name + ".aig"));
    EXPECT_EQ(blif.inputs(), aiger.inputs());
    EXPECT_EQ(blif.outputs(), aiger.outputs());
    EXPECT_EQ(truth_table(blif), truth_table(aiger));
  }
}

TEST_F(CorpusFacts, PortsAreThePublishedOnes) {
  EXPECT_EQ(port_list(read_circuit(corpus() / "epfl/adder.aig").outputs()), "f:128 cOut:1");
  EXPECT_EQ(port_list(read_circuit(corpus() / "bristol/sha256.txt").inputs()), "i0:512 i1:256");
  EXPECT_EQ(port_list(read_circuit(corpus() / "bristol/old_adder_32bit.txt").outputs()), "o0:33");
  EXPECT_EQ(read_circuit(corpus() / "iscas85/c7552.bench").outputs().size(), 108);
}

TEST_F(CorpusFacts, TablesCountOnes) {
  const Circuit rd53 = read_circuit(corpus() / "pla/rd53.pla");
  const Circuit ex41 = read_circuit(corpus() / "truth/ex41.truth");
  for (unsigned point = 0; point < 32; ++point) {
    const int ones = std::popcount(point);
    const std::string inputs = fmt::format("{:05b}", point);
    EXPECT_EQ(answer(rd53, inputs), fmt::format("{}{}{}", ones / 4, ones % 2, ones / 2 % 2));
    EXPECT_EQ(answer(ex41, inputs), fmt::format("{}{}{}", ones % 2, ones / 4, ones / 2 % 2));
  }
}

TEST_F(CorpusFacts, TheSboxTakes0x53To0xed) {
  EXPECT_EQ(answer(read_circuit(corpus() / "truth/ex08.truth"), "11001010"), "10110111");
}

TEST_F(CorpusFacts, OpenPointsOfAPlaAreZero) {
  EXPECT_EQ(truth_table(read_circuit(corpus() / "pla/mytest.pla")), "1 0 0 1");
  EXPECT_EQ(answer(read_circuit(corpus() / "pla/dekoder.pla"), "1010"), "0000000");
}

TEST_F(CorpusFacts, AFormulaHasItsPublishedModels) {
  const Circuit circuit = read_circuit(corpus() / "cnf/uf20-02.cnf");
  Simulator simulator(circuit);
  int models = 0;
  for (std::uint64_t high = 0; high < 1U << 14U; ++high) {
    for (std::size_t k = 0; k < 20; ++k) {
      // The low six variables count through the 64 lanes: 0101..., 0011..., and so on.
      simulator.words(circuit.input_wires()[k])[0] =
          k < 6 ? UINT64_MAX / ((std::uint64_t{1} << (1U << k)) + 1) : -((high >> (k - 6)) & 1U);
    }
    simulator.run();
    models += std::popcount(simulator.words(circuit.output_wires()[0])[0]);
  }
  EXPECT_EQ(models, 29);
}

}  // namespace
}  // namespace relucc::testing
