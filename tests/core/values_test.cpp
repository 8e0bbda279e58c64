
#include "relucc/core/port.hpp"
#include "relucc/core/text.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

TEST(ExactNumbers, AreReadOnlyWhereADoubleHoldsThem) {
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, double>>{{"-1.25", -1.25},
                                                   {"+3", 3},
                                                   {"2.5e3", 2500},
                                                   {"125e-3", 0.125},
                                                   {"0xff", 255},
                                                   {"0b101", 5},
                                                   {"007", 7},
                                                   {".5", 0.5},
                                                   {"9007199254740992", 0x1p53}}) {
    EXPECT_EQ(parse_exact(text), value) << text;
  }
  for (const std::string_view text : {"", "-", ".", "0.1", "1e", "1e999999999999", "nan", "inf",
                                      "0x", "0b2", "1 2", "--1", "9007199254740993", "1e-400"}) {
    EXPECT_EQ(parse_exact(text), std::nullopt) << text;
  }
}

TEST(ExactNumbers, PrintEveryDigit) {
  EXPECT_EQ(to_decimal(-0.0), "0");
  EXPECT_EQ(to_decimal(0x1p-25), "0.0000000298023223876953125");
  EXPECT_EQ(to_decimal(0x1p70), "1180591620717411303424");
  for (const double value : {0.1, -1e300, 5e-324, 0x1.fffffffffffffp25}) {
    EXPECT_EQ(parse_exact(to_decimal(value)), value);
  }
}

TEST(ExactNumbers, ThrowRatherThanRound) {
  EXPECT_EQ(exact_sum(0x1p52, 1), 0x1p52 + 1);
  EXPECT_THROW(static_cast<void>(exact_sum(0x1p53, 1)), InexactError);
  EXPECT_EQ(exact_product(0x1p26 + 1, 0x1p26 + 1), 0x1p52 + 0x1p27 + 1);
  EXPECT_THROW(static_cast<void>(exact_product(0x1p27 + 1, 0x1p27 + 1)), InexactError);
  EXPECT_THROW(static_cast<void>(exact_product(0x1p-1000, 0x1p-100)), InexactError);
}

TEST(Types, ReadBackAsTheyPrint) {
  for (const std::string_view text :
       {"bits<1>", "bits<300>", "fixed<25>", "num<0,9>", "num<-1,1.5,1>"}) {
    EXPECT_EQ(to_string(parse_type(text)), text);
  }
  EXPECT_EQ(parse_type("bit"), Type::bits(1));
  EXPECT_EQ(Type::fixed(2).range(), (Range{-7.75, 7.75, -2}));
  EXPECT_EQ(Type::fixed(2).value_count(), 63);
}

TEST(Types, RefuseWhatTheyCannotBe) {
  for (const std::string_view text :
       {"", "bits", "bits<0>", "bits<1.5>", "bits<99999999999>", "fixed<0>", "fixed<26>",
        "num<3,2>", "num<0,0.5>", "num<0,1e17>", "float<3>"}) {
    EXPECT_NE(error_of([&] { static_cast<void>(parse_type(text)); }), "no error") << text;
  }
}

TEST(Values, OfWordsHaveAnyWidth) {
  const std::string large = "340282366920938463463374607431768211455";
  EXPECT_EQ(parse_value(Type::bits(128), large), std::vector<double>(128, 1));
  EXPECT_EQ(format_value(Type::bits(128), std::vector<double>(128, 1)), large);
  EXPECT_THAT(parse_value(Type::bits(4), "0b0011"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(parse_value(Type::bits(4), "010"), ElementsAre(0, 1, 0, 1));
}

TEST(Values, OutsideTheirTypeAreRefused) {
  for (const auto& [type, text] :
       std::vector<std::pair<Type, std::string>>{{Type::bits(4), "16"},
                                                 {Type::bits(4), "-1"},
                                                 {Type::bits(4), "1.5"},
                                                 {Type::fixed(2), "8"},
                                                 {Type::fixed(2), "0.125"},
                                                 {Type::num(1, 3), "0"}}) {
    EXPECT_THAT(error_of([&] { static_cast<void>(parse_value(type, text)); }),
                HasSubstr(to_string(type)));
  }
}

TEST(Values, AreAssignedToEveryPortOnce) {
  const std::vector<Port> ports{{"a", Type::bits(2)}, {"x=y", Type::fixed(1)}};
  const auto assign = [&](const std::vector<std::string>& texts) {
    return parse_assignments(ports, texts);
  };
  EXPECT_THAT(assign({"x=y=-0.5", "a=2"}), ElementsAre(0, 1, -0.5));
  EXPECT_THAT(error_of([&] { assign({"a=2"}); }), HasSubstr("x=y"));
  EXPECT_THAT(error_of([&] { assign({"a=2", "a=1", "x=y=0"}); }), HasSubstr("twice"));
  EXPECT_THAT(error_of([&] { assign({"a=2", "b=1", "x=y=0"}); }), HasSubstr("'b'"));
}

TEST(Names, ThatRepeatAreNumbered) {
  NameSet names;
  std::vector<std::string> given;
  for (const char* name : {"a", "a~2", "a", "a"}) {
    given.push_back(names.take(name));
  }
  EXPECT_THAT(given, ElementsAre("a", "a~2", "a~3", "a~4"));
}

TEST(ParseReal, TakesFiniteDecimalsAlone) {
  EXPECT_EQ(parse_real(" +2.5e-1 "), 0.25);
  EXPECT_EQ(parse_real("-0.1"), -0.1);
  for (const std::string_view text : {"", " ", "+-3", "inf", "nan", "1e999", "0x10", "1 2"}) {
    EXPECT_EQ(parse_real(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace relucc::testing
