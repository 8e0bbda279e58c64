#include "relucc/network/file.hpp"

#include <random>

#include "relucc/circuit/text.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/safetensors.hpp"
#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

std::string adder_bytes() {
  return serialize_network(
      compile(parse_circuit("input a : bits<3>\ninput b : bits<3>\ns = add a b\noutput s\n")));
}

template <typename Element>
std::string with_element(std::string bytes, std::string_view tensor, std::size_t at,
                         Element value) {
  const std::string_view view = safetensors::read(bytes).tensors.find(tensor)->second.bytes;
  const auto offset = static_cast<std::size_t>(view.data() - bytes.data()) + at * sizeof value;
  return bytes.replace(offset, sizeof value, bytes_of(std::span<const Element>(&value, 1)));
}

// The texts have one length, so that the header's stays true.
std::string with_text(std::string bytes, std::string_view before, std::string_view after) {
  return bytes.replace(bytes.find(before), before.size(), after);
}

std::string load_error(const std::string& bytes) {
  return error_of([&] { static_cast<void>(parse_network(bytes, "net")); });
}

TEST(NetworkFile, GivesBackTheWholeNetworkAndTheSameBytes) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const CompileOptions options{.optimize = static_cast<Optimize>(seed % 3),
                                 .restore = seed % 5 == 0,
                                 .patchable = seed % 7 == 0};
    const Network network = compile(random_typed(seed), options);
    const std::string bytes = serialize_network(network);
    EXPECT_TRUE(parse_network(bytes) == network) << seed;
    EXPECT_TRUE(serialize_network(compile(random_typed(seed), options)) == bytes) << seed;
  }
}

TEST(NetworkFile, HoldsWeightsAsFloat32WhereItCan) {
  const auto dtype_for = [](const std::string& weight) {
    const std::string bytes = serialize_network(
        compile(parse_circuit("input a : bit\ny = affine a " + weight + " 0\noutput y\n")));
    return safetensors::read(bytes).tensors.at("weight").dtype;
  };
  EXPECT_EQ(dtype_for("16777216"), "F32");
  EXPECT_EQ(dtype_for("16777217"), "F64");
}

TEST(NetworkFile, OpensWhatVersionOneWrote) {
  const std::filesystem::path folder = project_root() / "tests/network/version1";
  const Network network = load_network(folder / "mixed.safetensors");
  EXPECT_TRUE(network.certified);
  EXPECT_FALSE(network.record.wires.empty());
  EXPECT_FALSE(network.record.source.empty());
  EXPECT_TRUE(computes(network, parse_circuit(read_file(folder / "mixed.circ")), 512));
}

TEST(NetworkFile, KeepsTheNumbersOfVersionOnesGates) {
  // The packed circuit names a gate by its row in the table, so new gates go at the end.
  std::string names;
  for (const GateDefinition& row : gate_definitions()) {
    names += std::string(row.name) + " ";
  }
  EXPECT_THAT(
      names,
      StartsWith("input const identity mux call result table eq ne lt le gt ge not and or xor "
                 "nand nor imply equal lshift rshift add sub neg mul div rem majority parity "
                 "slice concat decode encode to_twos from_twos signed_add signed_lt signed_le "
                 "sign_extend abs relu min max median floor ceil whole fraction mod2 reciprocal "
                 "exp log affine convert at_least above at_most below in_closed in_half_open "
                 "in_left_open in_open outside is_point forall exists "));
}

TEST(NetworkFile, LoadsAsUncertifiedOnceEdited) {
  const std::string bytes = adder_bytes();
  EXPECT_TRUE(parse_network(bytes).certified);
  EXPECT_EQ(parse_network(with_element(bytes, "weight", 0, 3.0F)).rows.weight[0], 3);
  for (const std::string& edited :
       {with_element(bytes, "weight", 0, 3.0F), with_element(bytes, "bias", 1, 0.5F),
        with_element(bytes, "source", 0, 2), with_element(bytes, "claim.high", 0, std::int8_t{9}),
        with_text(bytes, R"(\"a\")", R"(\"z\")"), with_text(bytes, "claim.low", "other.low")}) {
    EXPECT_FALSE(parse_network(edited).certified);
  }
}

TEST(NetworkFile, DropsABrokenRecordAndKeepsTheFunction) {
  const std::string bytes = adder_bytes();
  const Network network = parse_network(with_element(bytes, "neuron.step", 0, std::int8_t{127}));
  EXPECT_TRUE(network.record.empty());
  EXPECT_TRUE(network.certified);
  EXPECT_TRUE(network.rows == parse_network(bytes).rows);
}

TEST(NetworkFile, SaysWhatIsWrong) {
  const std::string bytes = adder_bytes();
  const float endless = std::numeric_limits<float>::infinity();
  for (const auto& [broken, cause] : std::vector<std::pair<std::string, std::string>>{
           {with_element(bytes, "weight", 2, std::nanf("")), "weight[2] is NaN"},
           {with_element(bytes, "bias", 0, endless), "not a finite number"},
           {with_element(bytes, "source", 0, 1000), "source[0] is 1000, which is out of range"},
           {with_element(bytes, "source", 0, -1), "out of range"},
           {with_element(bytes, "source", 0, 6), "row 0 reads value 6"},
           {with_element(bytes, "row_start", 0, std::int64_t{1}), "must ascend from 0"},
           {with_text(bytes, R"("version":"1")", R"("version":"2")"), "a newer relucc wrote it"},
           {with_text(bytes, "relucc.network", "relucc.pattern"), "not a relucc network"},
           {with_text(bytes, "row_start", "row_first"), "'row_start' is missing"},
           {with_text(bytes, "bits<3>", "bits<4>"), "disagree with its type"},
           {with_text(bytes, R"(\"b\")", R"(\"a\")"), "two of its inputs are named 'a'"}}) {
    EXPECT_THAT(load_error(broken), StartsWith("net: "));
    EXPECT_THAT(load_error(broken), HasSubstr(cause));
  }
}

TEST(NetworkFile, RefusesEveryTruncation) {
  const std::string bytes = adder_bytes();
  for (std::size_t length = 0; length < bytes.size(); length += length < 16 ? 1 : 13) {
    EXPECT_NE(load_error(bytes.substr(0, length)), "no error") << length;
  }
  EXPECT_NE(load_error(bytes.substr(0, bytes.size() - 1)), "no error");
}

TEST(NetworkFile, NeverCertifiesAnotherFunctionAfterAByteChanges) {
  const std::string bytes = adder_bytes();
  const Network original = parse_network(bytes);
  std::mt19937_64 random(bytes.size());
  for (int trial = 0; trial < 1500; ++trial) {
    std::string changed = bytes;
    changed[random() % changed.size()] = static_cast<char>(random());
    if (load_error(changed) == "no error" && parse_network(changed).certified) {
      const Network network = parse_network(changed);
      EXPECT_TRUE(network.rows == original.rows && network.claims == original.claims &&
                  network.inputs == original.inputs && network.outputs == original.outputs);
    }
  }
}

}  // namespace
}  // namespace relucc::testing
