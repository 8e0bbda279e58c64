#include "relucc/algorithms/graph_input.hpp"

#include "algorithms/instances.hpp"
#include "relucc/algorithms/graphs.hpp"
#include "relucc/io/files.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

GraphInput graph_of(std::string_view text, const GraphOptions& options = {3, 9999}) {
  const Circuit circuit = shortest_paths(options);
  return parse_graph_input({circuit.inputs(), circuit.outputs()}, text, "g");
}

std::string graph_refusal(std::string_view text, const GraphOptions& options = {3, 9999}) {
  return error_of([&] { (void)graph_of(text, options); });
}

std::string explicit_file(const std::string& format, const std::string& numbers) {
  return "NAME: t\nDIMENSION:4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT: " + format +
         "\nEDGE_WEIGHT_SECTION\n" + numbers + "\nDISPLAY_DATA_SECTION\n1 0 0\nEOF\n";
}

std::string placed_file(const std::string& type, const std::string& rows) {
  return "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: " + type + "\nNODE_COORD_SECTION\n" + rows;
}

TEST(Tsplib, ReadsEveryMatrixFormat) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"FULL_MATRIX", "99999 1 2 3 1 0 4 5\n2 4 0 6 3 5 6 0"},
      {"UPPER_ROW", "1 2 3 4 5 6"},
      {"LOWER_COL", "1 2 3 4 5 6"},
      {"LOWER_ROW", "1 2 4 3 5 6"},
      {"UPPER_COL", "1 2 4 3 5 6"},
      {"UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"},
      {"LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"},
      {"LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"},
      {"UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"}};
  for (const auto& [format, numbers] : files) {
    EXPECT_THAT(graph_of(explicit_file(format, numbers), {4, 9}).columns,
                ElementsAre(1, 2, 3, 4, 5, 6))
        << format;
  }
}

TEST(Tsplib, AnAsymmetricMatrixNeedsADirectedNetwork) {
  const std::string file = explicit_file("FULL_MATRIX", "0 1 2 3 4 0 5 6 7 8 0 9 10 11 12 0");
  EXPECT_THAT(graph_of(file, {.vertices = 4, .max_weight = 12, .directed = true}).columns,
              ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
  EXPECT_THAT(graph_refusal(file, {4, 12}), HasSubstr("--directed"));
}

TEST(Tsplib, RoundsEachMetricItsOwnWay) {
  const std::string rows = "1 0 0\n3 3.0e1 10\n2 2.5 0\n";
  EXPECT_THAT(graph_of(placed_file("EUC_2D", rows)).columns, ElementsAre(3, 32, 29));
  EXPECT_THAT(graph_of(placed_file("CEIL_2D", rows)).columns, ElementsAre(3, 32, 30));
  EXPECT_THAT(graph_of(placed_file("ATT", rows)).columns, ElementsAre(1, 10, 10));
  EXPECT_THAT(graph_of(placed_file("MAN_2D", rows)).columns, ElementsAre(3, 40, 38));
  EXPECT_THAT(graph_of(placed_file("MAX_2D", rows)).columns, ElementsAre(3, 30, 28));
  // Along the equator a degree is 111.3 km, and 0.30 is half of one.
  EXPECT_THAT(graph_of(placed_file("GEO", "1 0 0\n2 0 1\n3 0 -0.30\n")).columns,
              ElementsAre(112, 56, 167));
}

TEST(Tsplib, SaysWhatIsWrongAndWhere) {
  const std::string rows = "1 0 0\n2 0 1\n3 0 2\n";
  EXPECT_THAT(graph_refusal(placed_file("EUC_2D", rows), {4, 9}),
              HasSubstr("g:2: DIMENSION is '3', but the network is for 4"));
  EXPECT_THAT(graph_refusal(placed_file("XRAY1", rows)), HasSubstr("g:3: EDGE_WEIGHT_TYPE is"));
  EXPECT_THAT(graph_refusal(placed_file("ATT", "1 0 0\n2 0 1\n")), HasSubstr("has 6 numbers"));
  EXPECT_THAT(graph_refusal(placed_file("ATT", "1 0 0\n2 0 1\n2 0 2")), HasSubstr("g:7: city 2"));
  EXPECT_THAT(graph_refusal(placed_file("ATT", "1 0 0\n2 0 x\n")), HasSubstr("g:6: expected a"));
  EXPECT_THAT(graph_refusal(placed_file("ATT", rows + "FIXED_EDGES_SECTION\n1 2\n-1\n")),
              HasSubstr("cannot honour"));
  EXPECT_THAT(graph_refusal(placed_file("EUC_2D", rows), {3, 1}),
              HasSubstr("weighs 2, but the network was generated with --max-weight 1"));
  EXPECT_THAT(graph_refusal(placed_file("GEO", "1 0 0\n2 0 1\n3 0 1.7e308\n")), HasSubstr("g:7"));
}

TEST(EdgeList, ReadsTheUsualSpellings) {
  for (const std::string_view text :
       {"0 1 5\n0 2 6.5\n1 2 7\n", "3\t2\t7\r\n1\t3\t6,5\r\n\r\n2\t1\t5", "a b 5\nc a 6.5\nb c 7",
        "\xef\xbb\xbfRoads\n\"weight\",source,target\n5,0,1\n6.5,0,2\n7,1,2\n,,\n",
        "from;to;length\n10;20;5\n10;30;6,5\n20;30;7",
        "Roads\ni j km\n0.0e+00 1.0e+00 5\n0\t\t2 6.5\n01 2 7", "km,to,from\n5,b,a\n6.5,c,a\n7,c,b",
        "C#\tSt Gallen\t5\nC#\tx\t6.5\n\"St Gallen\" x 7",
        "a\n\"b, c\",a,5\na,d,6.5\nd, \"b, c\", 7",
        "% note\n0 1 5 # short\n1 0 5\n2 2 0\n0 2 {'weight': 6.5}\n1 2 7.0\n"}) {
    EXPECT_THAT(graph_of(text, {3, 9, 1}).columns, ElementsAre(5, 6.5, 7)) << text;
  }
}

TEST(EdgeList, AHeaderMayBeInAnyWords) {
  for (const std::string_view text :
       {"mistä;minne;km\nA;B;5\nA;C;6,5\nB;C;7", "km,nach,von,Notiz\n5,B,A,x\n6.5,C,A\n7,C,B",
        "Straßen 2024\n\nkm,Ort 1,Ort 2\n5,A,B\n6.5,A,C\n7,B,C",
        ",起点,终点,距离\n0,A,B,5\n1,A,C,6.5\n2,B,C,7", "sep=;\rA;B;5\rA;C;6,5\r\nB;C;7\n",
        "de a km\nA B 5\nde a km\nA C 6.5\nB C 7", "Saved on 2024-01-05\n0 1 5\n0 2 6.5\n1 2 7",
        "# weight from to\n5 0 1\n6.5 0 2\n7 1 2",
        "Weight (kg),note,from_id,to_id\n5,x,0,1\n6.5,y,0,2\n7,z,1,2"}) {
    EXPECT_THAT(graph_of(text, {3, 9, 1}).columns, ElementsAre(5, 6.5, 7)) << text;
  }
  for (const std::string_view text :
       {"a b five\nb c 5\n", "x y 5km\nb c 5\n", "x y NaN\nb c 5\n"}) {
    EXPECT_THAT(graph_refusal(text), HasSubstr("g:1: expected an edge")) << text;
  }
}

TEST(EdgeList, ReadsNumbersAsATableOfSamplesDoes) {
  for (const std::string_view text :
       {"0 1 1.250\n0 2 2\n1 2 3", "0,1,1.250\n0,2,2\n1,2,3", "0;1;1,250\n0;2;2\n1;2;3",
        "0\t1\t1.250\n0\t2\t2.0\n1\t2\t3"}) {
    EXPECT_THAT(graph_of(text, {3, 9999, 2}).columns, ElementsAre(1.25, 2, 3)) << text;
  }
  EXPECT_THAT(graph_of("0;1;1.250\n0;2;2\n1;2;3", {3, 9, 2}).columns, ElementsAre(1.25, 2, 3));
  EXPECT_THAT(graph_of("0;1;1.250,0\n0;2;2 000\n1;2;3").columns, ElementsAre(1250, 2000, 3));
  for (const std::string_view text : {"0;1;2.000", "0\t1\t2.000", "0|1|2,000", "0,1,\"2,000\"",
                                      "0 1 2,000", "0;1.000;2", "0,1,1.250\n0,2,\"0,5\""}) {
    EXPECT_THAT(graph_refusal(text, {3, 9999, 2}), HasSubstr("is ambiguous")) << text;
  }
}

TEST(EdgeList, AbsentEdgesTakeTheTopValue) {
  const GraphOptions options{.vertices = 3, .max_weight = 9, .missing = true};
  EXPECT_THAT(graph_of("0 1 5\n", options).columns, ElementsAre(5, 19, 19));
  EXPECT_THAT(graph_of("1 2 5\n0\n", options).columns, ElementsAre(19, 19, 5));
  const GraphInput from_one = graph_of("1 2 5\n3\n", options);
  EXPECT_THAT(from_one.columns, ElementsAre(5, 19, 19));
  EXPECT_THAT(from_one.vertices, ElementsAre("1", "2", "3"));
  EXPECT_THAT(graph_refusal("1 2 5\n", options), HasSubstr("may count from 0 or from 1"));
  EXPECT_THAT(graph_refusal("0 1 10\n", options), HasSubstr("--max-weight 9"));
}

TEST(EdgeList, SaysWhatIsWrongAndWhere) {
  EXPECT_THAT(graph_refusal(""), HasSubstr("found neither"));
  EXPECT_THAT(graph_refusal("0 1 5\n0 2 6\n"), HasSubstr("no edge from '1' to '2'"));
  EXPECT_THAT(graph_refusal("0 1 5\n0 2\n"), HasSubstr("g:2: expected an edge"));
  EXPECT_THAT(graph_refusal("0 1 5\n0 2 far\n"), HasSubstr("g:2: expected a weight"));
  EXPECT_THAT(graph_refusal("a b n/a\nb c 5\n"), HasSubstr("g:1: expected an edge"));
  EXPECT_THAT(graph_refusal("from,to,km\na,b,\nb,c,5\n"), HasSubstr("g:2: expected an edge"));
  EXPECT_THAT(graph_refusal("1 0 5\nend\n"), HasSubstr("g:2: expected an edge"));
  EXPECT_THAT(graph_refusal("0 1 5\n\"2 1 5\n"), HasSubstr("g:2: a quote opens"));
  EXPECT_THAT(graph_refusal("0 1 5\n2 3 5\n"), HasSubstr("g:2: there is no room"));
  EXPECT_THAT(graph_refusal("a b 5\nA c 5\n"), HasSubstr("and has 'a', 'b', 'A'"));
  EXPECT_THAT(graph_refusal("a,b,5\n#REF!,b,5\n"), HasSubstr("g:2: expected a vertex"));
  EXPECT_THAT(graph_refusal("0,1,5\nNaN,1,5\n"), HasSubstr("g:2: a vertex's number is missing"));
  EXPECT_THAT(graph_refusal("a,b,5\nTotal,,5\n"),
              HasSubstr("g:2: this looks like a row of totals"));
  EXPECT_THAT(graph_of("NA,EU,1\nNA,AS,2\nEU,AS,3").columns, ElementsAre(1, 2, 3));
  EXPECT_THAT(graph_refusal("0 7 5\n"), HasSubstr("run from 0 to 7"));
  EXPECT_THAT(graph_refusal("0 1 -5\n"), HasSubstr("negative"));
  EXPECT_THAT(graph_refusal("0 1 0.5\n"), HasSubstr("--fraction"));
  EXPECT_THAT(graph_refusal("0;1;1,000\n"), HasSubstr("decimals or thousands"));
  EXPECT_THAT(graph_refusal("0 1 5\n0 1 6\n"), HasSubstr("6 here and 5 on line 1"));
}

TEST(EdgeList, AHeaderInAnotherOrderIsNeverSkippedAsATitle) {
  for (const std::string header :
       {"weight,a,b", "a,cost,b", "km,from,b", "to,a,km", "km,a,target"}) {
    EXPECT_THAT(graph_refusal(header + "\n2,0,1\n1,2,0\n"),
                HasSubstr("g:1: the order of the columns"));
  }
}

class GraphRun : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string circuit = scratch_.path("paths.circ");
    ASSERT_EQ(run_relucc({"generate", "apsp", "--vertices", "3", "--max-weight", "9", "--missing",
                          "-o", circuit})
                  .status,
              0);
    ASSERT_EQ(run_relucc({"compile", circuit, "-o", scratch_.path("net")}).status, 0);
  }

  // The file comes last, after `words`.
  [[nodiscard]] Outcome run_on(std::string_view text, std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"run", scratch_.path("net")});
    words.push_back(scratch_.write("g.csv", text));
    return run_relucc(words);
  }

 private:
  Scratch scratch_;
};

TEST_F(GraphRun, ABatchIsNeverReadAsEdges) {
  EXPECT_THAT(run_on("e_0_1,e_0_2,e_1_2\n0,1,3\n").error, HasSubstr("give it with --input"));
  EXPECT_THAT(run_on("w_0_1,w_0_2,w_1_2\n0,1,3\n", {"--input"}).error, HasSubstr("names 'e_0_1'"));
  EXPECT_EQ(run_on("e_0_1,e_0_2,e_1_2\n0,1,3\n", {"--input"}).out, "d_0_1,d_0_2,d_1_2\n0,1,1\n");
  EXPECT_EQ(run_on("node_0_1,b,3\n", {"--input"}).out, "d_0_1=3\nd_0_2=19\nd_1_2=19\n");
}

TEST_F(GraphRun, WeightsAreRoundedOrTakenAsRealOnRequest) {
  EXPECT_EQ(run_on("0 1 2.75\n1 2 50\n", {"--round"}).out, "d_0_1=2\nd_0_2=11\nd_1_2=9\n");
  EXPECT_EQ(run_on("0 1 2.75\n1 2 1\n", {"--real"}).out, "d_0_1=2.75\nd_0_2=3.75\nd_1_2=1\n");
}

using TsplibCorpus = CorpusTest;

// The larger instances take seconds each, and are in the benchmarks.
TEST_F(TsplibCorpus, TheNetworkFindsThePublishedOptimumOfBurma14) {
  const Network network = compile(travelling_salesperson({14, 1500}));
  const GraphInput input = parse_graph_input(network, read_file(corpus() / "tsplib/burma14.tsp"));
  EXPECT_EQ(plain_outputs(network, input.columns), Columns{3323});
}

}  // namespace
}  // namespace relucc::testing
