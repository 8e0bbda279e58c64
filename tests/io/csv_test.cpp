#include "relucc/io/csv.hpp"

#include <string>
#include <vector>

#include "support/circuits.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

/// "1 2|3 4|", or the error. With no names, the table's own come first.
std::string read_table(std::string_view text, const std::vector<std::string>& names = {"a", "b"},
                       double largest = 1e9) {
  const Scratch scratch;
  std::string rows;
  const std::string error = error_of([&] {
    InputFile file(scratch.write("t.csv", text));
    CsvReader table =
        names.empty() ? CsvReader(std::move(file)) : CsvReader(std::move(file), names);
    for (const std::string& name : names.empty() ? table.names() : names) {
      rows += names.empty() ? name + ':' : "";
    }
    while (table.next()) {
      for (std::size_t column = 0; column < table.names().size(); ++column) {
        rows += (column == 0 ? "" : " ") + table.number(column, largest);
      }
      rows += '|';
    }
  });
  return error == "no error" ? rows : error;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Csv, ReadsATableHoweverItWasSaved) {
  for (const std::string_view text : {
           "a,b\n1,2.5\n3,-4\n",
           "a,b\r\n1,2.5\r\n3,-4",
           "a,b\r1,2.5\r3,-4\r",
           "a,b\r\r\n1,2.5\r3,-4\n",
           "\"Open title\na,b\n1,2.5\n3,-4\n",
           "\"a\nnote\",a,b\n,1,2.5\n,3,-4\n",
           "\357\273\277a,b\n1,2.5\n3,-4\n",
           "a;b\n1;2,5\n3;-4\n",
           "a\tb\n1\t2,5\n3\t-4\n",
           "a|b\n1|2.5\n3|-4\n",
           "sep=;\na;b\n1;2.5\n3;-4\n",
           "\"a\",\"b\"\n\"1\", \"2,5\"\n\"3\",\"-4\"\n",
           "Tests of a, b; with \"a quote\n\n,\na,b\n1,2.5\n\n  \n,\n3,-4\n,,\n",
           "b,a\n2.5,1\n-4,3\n",
           " B , A ,\n 2.5\xc2\xa0, TRUE ,\n\342\210\2224,3,\n",
           ",a,note,b\n0,1,\"x, \"\"y\"\"\nz\",2.5\n1,3,,-4\n",
           "# a,b\n1,2.5\n# remark\n3,-4\n",
           "a,b\n1,2.5\na,b\n3,-4\n",
       }) {
    EXPECT_EQ(read_table(text), "1 2.5|3 -4|") << text;
  }
}

TEST(Csv, ARowThatMayBeDataIsNeverSkippedAsAComment) {
  EXPECT_THAT(read_table("note,a,b\n# one,1,2\nx,3,4\n"),
              HasSubstr("t.csv:2: this row is ambiguous"));
  EXPECT_EQ(read_table("note,a,b\n\"# one\",1,2\n# well, then, so\n"), "1 2|");
  EXPECT_EQ(read_table("a,b\n# 1,2\n3,4\n"), "3 4|");
}

TEST(Csv, TellsAMissingValueFromABlankRowInASingleColumn) {
  EXPECT_EQ(read_table("a\n1\n\n2\n", {"a"}), "1|2|");
  EXPECT_THAT(read_table("a\n1\n\"\"\n2\n", {"a"}), HasSubstr("t.csv:3: column 'a' has no value"));
}

TEST(Csv, ReadsNamesInOtherEncodings) {
  EXPECT_EQ(read_table("gr\xf6\xdf"
                       "e\n1\n",
                       {"größe"}),
            "1|");
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(read_table(as_utf16(u"\ufeff𝑥\t€\r\n1\t2\r\n", big_endian), {"𝑥", "€"}), "1 2|");
  }
  EXPECT_THAT(read_table("\xff\xfe"
                         "a"),
              HasSubstr("ends inside a character"));
}

TEST(Csv, ExactNamesComeBeforeOtherCases) {
  EXPECT_EQ(read_table("A,a\n1,2\n", {"a", "A"}), "2 1|");
  EXPECT_EQ(read_table("A,a,b\n1,2,3\n"), "2 3|");
  EXPECT_EQ(read_table("1,2\n1,2\n", {"1", "2"}), "1 2|");
}

TEST(Csv, ASingleColumnMayHaveDecimalCommas) {
  EXPECT_EQ(read_table("x\n1,5\n2,125\n", {"x"}), "1.5|2.125|");
}

TEST(Csv, SaysWhatIsWrongAndWhere) {
  EXPECT_THAT(read_table(""), HasSubstr("t.csv: found no header"));
  EXPECT_THAT(read_table("1,2\n"), HasSubstr("found no header"));
  EXPECT_THAT(read_table("title\na,c\n1,2\n"),
              HasSubstr("t.csv:2: the header has no column " + in_quotes("b")));
  EXPECT_THAT(read_table("a,b\r\n1,2\r\n\r\n3\r\n"),
              HasSubstr("t.csv:4: column " + in_quotes("b") + " has no value"));
  EXPECT_THAT(read_table("a,b\n1,5,2\n"), HasSubstr(":2: the row has 3 cells"));
  EXPECT_THAT(read_table("a,b\n\"1,2\n3,4\n"), HasSubstr(":2: a quote opens here"));
  EXPECT_THAT(read_table("case,a,b\nx,1,2\nTotal,1,2\n"), HasSubstr(":3: this looks like"));
  EXPECT_EQ(read_table("a,b\n#N/A,2\n"), "#N/A 2|");
}

TEST(Csv, SaysWhatIsAmbiguous) {
  EXPECT_THAT(read_table("a,b,a\n1,2,3\n"), HasSubstr("two columns are named " + in_quotes("a")));
  EXPECT_THAT(read_table("a;b\n1.000;2\n"), HasSubstr("write 1.0000 or 1000"));
  EXPECT_THAT(read_table("a,b\n\"1,250\",2\n"), HasSubstr("is ambiguous"));
  EXPECT_THAT(read_table("a;b\n0.5;1,250\n"), HasSubstr("is ambiguous"));
  EXPECT_EQ(read_table("a;b\n1,250;2\n"), "1.250 2|");
  EXPECT_EQ(read_table("a;b\n0.5;1.250\n"), "0.5 1.250|");
  EXPECT_EQ(read_table("a;b\n1.250;2\n", {"a", "b"}, 8), "1.250 2|");
}

TEST(Csv, FindsItsOwnColumns) {
  EXPECT_EQ(read_table("Samples, 2024\n\nx;y\n0,5;1\n2;3\n", {}), "x:y:0.5 1|2 3|");
  EXPECT_EQ(read_table(",x,y\n0,1,2\n", {}), "x:y:1 2|");
  EXPECT_EQ(read_table("Samples\n3,4\n1,2\n", {}), "1:2:3 4|1 2|");
  EXPECT_THAT(read_table("x,y\n", {}), HasSubstr("found no row of numbers"));
}

TEST(Csv, FindsItsOwnColumnsPastLabelsAndRemarks) {
  EXPECT_EQ(read_table("id,kind,x,y\na,b,1,2\nc,d,3,4\n", {}), "id:kind:x:y:a b 1 2|c d 3 4|");
  EXPECT_EQ(read_table("x,y\n# in metres, roughly\n1,2\n", {}), "x:y:1 2|");
  EXPECT_EQ(read_table("Samples\n# x,y\n1,2\n", {}), "x:y:1 2|");
}

TEST(Csv, ARowWithABadCellIsNeverTakenForTheHeader) {
  for (const std::string rows : {"0.5,#DIV/0!\n1,2\n", "0.5,nan\n0.75,NA\n1,2\n", "#N/A,3\n1,2\n",
                                 "NA,#REF!\n1,2\n", "0.5,l\n# remark\n1,2\n", "50%,2\n"}) {
    EXPECT_THAT(read_table("x,y\n" + rows, {}), HasSubstr("t.csv:2: expected a row of numbers"));
    EXPECT_THAT(read_table(rows, {}), HasSubstr("t.csv:1: expected a row of numbers"));
  }
}

TEST(Csv, LinesMayCrossTheReadBuffer) {
  for (std::size_t padding = 65528; padding < 65537; ++padding) {
    EXPECT_THAT(read_table(std::string(padding, 'x') + "\r\na,b\r\n1\r\n"), HasSubstr("t.csv:3:"));
  }
}

TEST(Csv, CharactersMayCrossTheReadBuffer) {
  for (std::size_t padding = 32764; padding < 32769; ++padding) {
    const std::u16string text = u"\ufeff" + std::u16string(padding, u' ') + u"𝑥\n1\n";
    EXPECT_EQ(read_table(as_utf16(text, padding % 2 == 0), {"𝑥"}), "1|");
    EXPECT_EQ(read_table(as_utf16(text, padding % 2 != 0), {"𝑥"}), "1|");
  }
}

TEST(Csv, ReadsThousandsThatCanBeNothingElse) {
  EXPECT_EQ(read_table("a;b\n1.234,5;-1.234.567\n1 234,5;1'000\n"), "1234.5 -1234567|1234.5 1000|");
  EXPECT_EQ(read_table("a,b\n\"1,234.5\",2.125\n"), "1234.5 2.125|");
  EXPECT_EQ(read_table("a;b\n1.23,5;1 2\n"), "1.23,5 1 2|");
}

TEST(Csv, ALaterRowMayShowThatAnEarlierOneWasAmbiguous) {
  EXPECT_THAT(read_table("a;b\n1,250;2\n0.5;1\n"), HasSubstr(":2: '1,250' in column 'a' is amb"));
  EXPECT_EQ(read_table("a;b\n1,250;2\n0,5;1\n"), "1.250 2|0.5 1|");
}

TEST(Csv, WritesNoFormula) {
  for (const std::string name : {"=1+2", "+a", "-a", "@a", "'=a"}) {
    EXPECT_EQ(header_cell(name), "'" + name);
  }
  EXPECT_EQ(header_cell("\t=a"), "\"'\t=a\"");
  EXPECT_EQ(header_cell(" =a"), "' =a");
  EXPECT_EQ(header_cell("a-b"), "a-b");
  EXPECT_EQ(header_cell("'a"), "'a");
}

TEST(Csv, ReadsEveryHeaderThatItWrites) {
  std::vector<std::string> names{"\ufeffa", "\u00a0", "# a", "sep=;", "total", "a\r\nb"};
  constexpr std::string_view letters = "aA1 \t\n\r\"',;|#=-";
  for (const char first : letters) {
    names.emplace_back(1, first);
    for (const char second : letters) {
      names.push_back({first, second});
    }
  }
  std::string header;
  std::string row;
  std::string expected;
  for (std::size_t k = 0; k < names.size(); ++k) {
    EXPECT_EQ(read_table(header_cell(names[k]) + "\n7\n", {names[k]}), "7|") << names[k];
    header += header_cell(names[k]) + ',';
    row += std::to_string(k) + ',';
    expected += std::to_string(k) + (k + 1 == names.size() ? '|' : ' ');
  }
  EXPECT_EQ(read_table(header + '\n' + row, names), expected);
}

TEST(Csv, ReadsOddNamesAsOtherProgramsSaveThem) {
  EXPECT_EQ(read_table("=a,'=a\n1,2\n", {"'=a", "=a"}), "2 1|");
  EXPECT_EQ(read_table("\"a\r\nb\";c\r\n1;2\r\n", {"a\nb", "c"}), "1 2|");
  EXPECT_EQ(read_table("'=x,\"y;\nz\"\n1,2\n", {}), "=x:y;\nz:1 2|");
}

}  // namespace
}  // namespace relucc::testing
