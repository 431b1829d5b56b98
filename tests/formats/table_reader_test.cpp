#include "formats/table/table_reader.h"

#include <gtest/gtest.h>

#include <map>
#include <utility>

#include "base/random.h"
#include "formats/files/output_file.h"
#include "formats/limits.h"
#include "formats/name_index.h"
#include "formats/values.h"
#include "support/input_errors.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::ElementsAre;
using Rows = std::vector<std::pair<std::string, double>>;

class Tables : public testing::Test {
 protected:
  Rows read(const std::string& content, bool has_header = true) const {
    TableReader table(dir.write("t.csv", content), {.columns = {"id", "size_gib"}, .has_header = has_header});
    const std::size_t id = table.column("id");
    const std::size_t size = table.column("size_gib");
    Rows rows;
    while (table.next()) rows.emplace_back(table.name(id), table.number(size));
    return rows;
  }

  auto reading(const std::string& content) const {
    return [this, content] { read(content); };
  }

  Millis last_time(const std::string& rows) const {
    TableReader table(dir.write("t.csv", "time\n" + rows), {.columns = {"time"}});
    Millis time = 0;
    while (table.next()) time = table.time(0);
    return time;
  }

  std::string gzipped(const std::string& content) const {
    OutputFile file(dir / "packed.gz");
    file.write(content);
    file.commit();
    return dir.read("packed.gz");
  }

  TempDir dir;
};

TEST_F(Tables, ReadTheSameHoweverTheyWereSaved) {
  for (const char* content : {
           "id,size_gib\na,1.5\nb,2\n",
           "id,size_gib\na,1.5\nb,2",
           "\ufeffid,size_gib\r\na,1.5\r\nb,2\r\n",
           "id,size_gib\ra,1.5\rb,2\r",
           "id;size_gib\na;1,5\n;;;\n\nb;2\n",
           "id\tsize_gib\na\t1,5\nb\t2\n",
           "sep=;\nid;size_gib;\na;1,5;\nb;2;\n",
           "Our \"fleet, March\n\"draft\n\n Size (GiB) , ID \n 1.5 , a \n2,b\u00a0\n",
           "\"id\",\"size_gib\"\n\"a\",\"1,5\"\n\"b\", \"2\"\n",
           "id,size_gib,\"long\nnote\"\na,1.5,5\" disk\nb,2\n",
           "id,size_gib\na,1.5\n\ufeffid,size_gib\nb,2\n",
       })
    EXPECT_EQ(read(content), (Rows{{"a", 1.5}, {"b", 2}})) << content;
}

TEST_F(Tables, MayHaveNoHeaderOrOneThatWasAdded) {
  EXPECT_EQ(read("\na;1\n", false), (Rows{{"a", 1}}));
  EXPECT_EQ(read("ID,size\na,1.5\n", false), (Rows{{"a", 1.5}}));
}

TEST_F(Tables, CountLinesThroughQuotedNewlines) {
  EXPECT_THAT(reading("title\r\nid,size_gib\r\n\"a\r\n\r\nb\",1\r\n\r\nc,big\r\n"),
              refuses("t.csv:7: size_gib: \"big\" is not a number"));
}

TEST_F(Tables, KeepLineEndingsWholeAcrossBlocks) {
  // Rows of an odd length put the end of some block between a return and its line feed.
  std::string content = "id,size_gib\r\n";
  for (int row = 0; row < 140'000; ++row) content += "a,1\r\n";
  EXPECT_THAT(reading(content + "b,\r\n"), refuses("t.csv:140002: size_gib: is empty"));
}

TEST_F(Tables, SettleAnAmbiguousNumberByTheirOtherNumbers) {
  EXPECT_EQ(read("id,size_gib\na,1.125\n"), (Rows{{"a", 1.125}}));
  EXPECT_EQ(read("id;size_gib\na;1,125\nb;0,5\n"), (Rows{{"a", 1.125}, {"b", 0.5}}));
  EXPECT_EQ(read("id;size_gib\na;2.048,5\nb;1.024\n"), (Rows{{"a", 2048.5}, {"b", 1024}}));
}

TEST_F(Tables, RefuseAnAmbiguousNumberThatNothingSettles) {
  EXPECT_THAT(reading("id,size_gib\na,\"1,024\"\nb,2\n"),
              refuses("t.csv:2: size_gib", "write 1024 or 1.0240"));
  EXPECT_THAT(reading("id;size_gib\na;1.024\nb;0,5\n"), refuses("t.csv:2:", "could mean"));
  EXPECT_THAT(reading("id\tsize_gib\na\t1,024\nb\t0,5\nc\t1,000,000\n"), refuses("t.csv:2:", "could mean"));
}

TEST_F(Tables, SettleNothingByNumbersThatUseBothMarks) {
  EXPECT_THAT(reading("id;size_gib\na;1.024\nb;0,5\nc;0.5\n"), refuses("t.csv:2:", "could mean"));
  EXPECT_THAT(reading("id;size_gib\na;1,024\nb;0,5\nc;0.5\n"), refuses("t.csv:2:", "could mean"));
}

TEST_F(Tables, KeepThePointDecimalDespiteAQuotedListBetweenCommas) {
  EXPECT_NO_THROW(reading("id,size_gib\na,612.345\nb,1612.3\nc,\"1,2\"\n")());
}

TEST_F(Tables, TakeFineTimesAsSecondsWhereSuchAreExpected) {
  TableReader table(dir.write("t.csv", "time\n40000.1234\n"), {.columns = {"time"}});
  table.expect_times(0, 30 * kDay);
  ASSERT_TRUE(table.next());
  EXPECT_EQ(table.time(0), 40'000'123);
  EXPECT_FALSE(table.next());
}

TEST_F(Tables, RefuseASpreadsheetsDayNumbersAsTimes) {
  EXPECT_THAT([&] { last_time("45335\n45335.39583\n45336.5\n"); }, refuses("t.csv:3: time", "day number"));
  EXPECT_EQ(last_time("45335.39583\n0\n"), 0);
  EXPECT_EQ(last_time("45335.39583\n60000\n"), 60'000 * kSecond);
  EXPECT_EQ(last_time("45335.396\n"), 45'335'396);
}

TEST_F(Tables, TakeDurationsAsSpreadsheetsWriteThem) {
  TableReader table(dir.write("t.csv", "took\n0:25:30\n26:00:00.5\n1:30\n0:75:00\n"), {.columns = {"took"}});
  const auto next = [&table] { return table.next() ? table.duration(0) : kNever; };
  EXPECT_EQ(next(), 25 * kMinute + 30 * kSecond);
  EXPECT_EQ(next(), 26 * kHour + 500);
  EXPECT_THAT(next, refuses("t.csv:4: took", "not a duration"));
  EXPECT_THAT(next, refuses("t.csv:5: took", "not a duration"));
}

TEST_F(Tables, LookAheadForTheOrderOfDayAndMonth) {
  const auto first_time = [this](const std::string& rows) {
    TableReader table(dir.write("t.csv", "time,end\n" + rows), {.columns = {"time"}});
    return table.next() ? table.time(0) : kNever;
  };
  EXPECT_EQ(first_time("1/2/1970 0:00\n2/2/1970\n13/2/1970 0:15\n"), 31 * kDay);
  EXPECT_EQ(first_time("01/02/1970,01/20/1970\n"), kDay);
  EXPECT_THAT([&] { first_time("1/2/1970,13/2/70\n3/2/1970,20-1\n"); },
              refuses("t.csv:2: time", "could have its day or its month first"));
}

TEST_F(Tables, RefuseTimesThatCouldAllBeDatesWithoutSeparators) {
  EXPECT_THAT([&] { last_time("20250303\n20250401\n"); }, refuses("t.csv:2: time", "write 2025-03-03"));
  EXPECT_EQ(last_time("20250303\n20250332\n"), 20'250'332 * kSecond);
  EXPECT_EQ(last_time("20250303.0\n"), 20'250'303 * kSecond);
  EXPECT_THAT([] { parse_time("20270110"); }, refuses("write 2027-01-10"));
}

TEST_F(Tables, LearnTheOrderOfDayAndMonthFromEarlierRows) {
  TableReader table(dir.write("t.csv", "time\n31/01/1970\n01/02/1970\n02/13/1970\n"), {.columns = {"time"}});
  const auto next_time = [&table] { return table.next() ? table.time(0) : kNever; };
  EXPECT_EQ(next_time(), 30 * kDay);
  EXPECT_EQ(next_time(), 31 * kDay);
  EXPECT_THAT(next_time, refuses("t.csv:4: time", "unlike other dates"));
}

TEST_F(Tables, TakeBooleansAsSpreadsheetsWriteThem) {
  TableReader table(dir.write("t.csv", "flag\nTRUE\nno\n1\nFALSCH\n"), {.columns = {"flag"}});
  std::vector<bool> values;
  while (table.next()) values.push_back(table.boolean(0));
  EXPECT_THAT(values, ElementsAre(true, false, true, false));
}

TEST_F(Tables, ExplainABrokenShape) {
  EXPECT_THAT(reading(""), refuses("t.csv:1: the file is empty"));
  EXPECT_THAT(reading("a,1\n"), refuses("no known header", "id, size_gib"));
  EXPECT_THAT(reading("\nid,size\na,1\n"),
              refuses("t.csv:2: the header lacks the column size_gib", "\"size\""));
  EXPECT_THAT(reading("id,size_gib,ID\na,1,b\n"), refuses("t.csv:1: two columns are named id"));
  EXPECT_THAT(reading("id,size_gib\na,1,5\n"), refuses("t.csv:2: has 3 cells for 2 columns"));
  EXPECT_THAT(reading("id,size_gib\n\"a,1\nb,2\n"), refuses("t.csv:2:", "never closed"));
  EXPECT_THAT(reading("id,size_gib\n\"a\"b,1\n"), refuses("t.csv:2:", "out of place"));
  EXPECT_THAT(reading("id,size_gib\na,1\nTotal,1\n\n"), refuses("t.csv:3:", "totals"));
  EXPECT_THAT(reading("id,size_gib\na,1\nTotal:,\n"), refuses("t.csv:3:", "totals"));
}

TEST_F(Tables, AskForUtf8InsteadOfGuessingAnEncoding) {
  using std::string_literals::operator""s;
  for (const std::string& content :
       {"\xff\xfei\0d\0"s, "i\0d\0"s, "PK\3\4\x14\0"s, "id,size_gib\nM\xfcller,1\n"s})
    EXPECT_THAT(reading(content), refuses("save the file as UTF-8 CSV"));
}

TEST_F(Tables, MayBeGzippedButNotCutShortOrDamaged) {
  std::string packed = gzipped("id,size_gib\na,1\n");
  EXPECT_EQ(read(packed), (Rows{{"a", 1}}));
  EXPECT_THAT(reading(packed.substr(0, packed.size() - 4)), refuses("cut short"));
  packed[packed.size() - 6] ^= 1;  // In the checksum.
  EXPECT_THAT(reading(packed), refuses("damaged"));
}

TEST_F(Tables, NameTheLimitThatTheyPass) {
  EXPECT_THAT(reading(std::string(limits::kRowBytes + 1, 'x')), refuses("t.csv:1:", "16 MiB"));
  EXPECT_THAT(reading(std::string(limits::kColumns, ',')), refuses("500000 columns"));
  EXPECT_THAT(reading(std::string(limits::kTitleLines + 1, '\n') + "id,size_gib\n"), refuses("100 lines"));
  const std::string half(limits::kRowBytes / 2, 'x');
  EXPECT_THAT(reading("id,size_gib\n\"" + half + '\n' + half + "\n\",1\n"), refuses("t.csv:2:", "16 MiB"));
}

TEST_F(Tables, ReadBackAnyCellThatWasWritten) {
  constexpr std::string_view kLetters = "ab,;\"\n \t'=+-@";
  Random random(1, "cells");
  Rows rows;
  std::string content = "id,size_gib\n";
  for (int row = 0; row < 2000; ++row) {
    std::string id = "x";
    for (std::size_t left = random.below(6); left > 0; --left) {
      const char letter = kLetters[random.below(kLetters.size())];
      id.insert(random.below(id.size() + 1), 1, letter);
    }
    rows.emplace_back(id, 1);
    append_cell(content, id);
    content += ",1\n";
  }
  EXPECT_EQ(read(content), rows);
}

TEST(WrittenCells, StayTextInASpreadsheet) {
  EXPECT_EQ(spreadsheet_line({"=1+1", "+a", "-b", "@c", "=a,b", "'=d"}),
            "'=1+1,'+a,'-b,'@c,\"'=a,b\",''=d\n");
  EXPECT_EQ(spreadsheet_line({"-0.25", "+7", "-", "'tis", "a=b"}), "-0.25,+7,-,'tis,a=b\n");
}

TEST(NameIndex, NumbersNamesAsAMapWould) {
  Random random(1, "names");
  NameIndex index;
  std::map<std::string, std::size_t> model;
  for (int step = 0; step < 5000; ++step) {
    const std::string name = std::to_string(random.below(2000));
    ASSERT_EQ(index.find(name).has_value(), model.contains(name));
    const auto [expected, is_new] = model.emplace(name, model.size());
    const NameIndex::Entry entry = index.add(name);
    ASSERT_EQ(entry.is_new, is_new);
    ASSERT_EQ(entry.number, expected->second);
    ASSERT_EQ(index.name(entry.number), name);
  }
}

}  // namespace
}  // namespace berth
