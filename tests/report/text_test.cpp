#include "report/text.h"

#include <gtest/gtest.h>

#include <limits>

#include "report/figures.h"
#include "report/table.h"

namespace berth {
namespace {

using Lines = std::vector<std::string>;

TEST(Text, ControlCharactersAreSpeltOut) {
  EXPECT_EQ(printable("a\x1b[2J\n"), R"(a\x1b[2J\x0a)");
  EXPECT_EQ(printable("\u009b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
}

TEST(Text, ValidUnicodeIsKeptAndBrokenBytesAreSpeltOut) {
  EXPECT_EQ(printable("Zürich 東京 \U0001f6a2"), "Zürich 東京 \U0001f6a2");
  EXPECT_EQ(printable("caf\xe9"), R"(caf\xe9)");
  EXPECT_EQ(printable("\xc0\xaf"), R"(\xc0\xaf)");
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
}

TEST(Text, WrapsAtSpacesAndCutsOnlyWordsThatCannotFit) {
  EXPECT_EQ(wrap("one two three", 7), (Lines{"one two", "three"}));
  EXPECT_EQ(wrap("a=1,b=22,c=3", 7), (Lines{"a=1,", "b=22,", "c=3"}));
  EXPECT_EQ(wrap("abcdefg", 3), (Lines{"abc", "def", "g"}));
  EXPECT_EQ(wrap("東京都", 4), (Lines{"東京", "都"}));
  EXPECT_EQ(wrap("", 4), Lines{""});
}

TEST(Text, ListsReadAsEnglish) {
  EXPECT_EQ(list_text({"a"}), "a");
  EXPECT_EQ(list_text({"a", "b", "c"}, "or"), "a, b or c");
}

TEST(Figures, ThousandsAreGrouped) {
  EXPECT_EQ(number_text(-1234567.89, 1), "-1,234,567.9");
  EXPECT_EQ(number_text(999.96, 1), "1,000.0");
  EXPECT_EQ(quantity_text(100, "VM"), "100 VMs");
}

TEST(Figures, AnUnknownFigureIsADashAndNotZero) {
  EXPECT_EQ(number_text(std::nullopt, 0), "-");
  EXPECT_EQ(percent_text(std::numeric_limits<double>::quiet_NaN()), "-");
  EXPECT_EQ(change_text(std::nullopt), "-");
}

TEST(Figures, AChangeHasASignUnlessItReadsAsZero) {
  EXPECT_EQ(change_text(0.012), "+1.20%");
  EXPECT_EQ(change_text(-0.012), "-1.20%");
  EXPECT_EQ(change_text(-1e-9), "0.00%");
  EXPECT_EQ(change_text(1e-9), "0.00%");
}

TEST(Figures, DatesAreInUtc) { EXPECT_EQ(date_text(1'740'000'000 * kSecond), "2025-02-19 21:20"); }

TEST(Table, AlignsTextLeftAndNumbersRightByDisplayWidth) {
  const Table table{.columns = {{"Host", Align::kLeft}, {"Free cpus"}},
                    .rows = {{.cells = {"東京", "8"}}, {.cells = {"a\tb", "1,024"}}}};
  EXPECT_EQ(table_text(table),
            "         Free\n"
            "Host     cpus\n"
            "------  -----\n"
            "東京        8\n"
            "a\\x09b  1,024\n");
}

TEST(Table, WrapsTextToFitAndKeepsNumbersWhole) {
  const Table table{.columns = {{"Reason", Align::kLeft}, {"GiB"}},
                    .rows = {{.cells = {"no other host has enough memory", "1,024"}}}};
  EXPECT_EQ(table_text(table, 27),
            "Reason                  GiB\n"
            "--------------------  -----\n"
            "no other host has     1,024\n"
            "enough memory\n");
}

class OnATerminal : public testing::Test {
 protected:
  void TearDown() override { set_terminal({}); }
};

TEST_F(OnATerminal, ProseWrapsToItsWidthUpToAHundredColumns) {
  const std::string text(120, 'a');
  for (const auto& [columns, width] : {std::pair{60U, 60U}, {200U, 100U}, {1U, 40U}}) {
    set_terminal({.columns = columns});
    EXPECT_EQ(paragraph(text).find('\n'), width);
  }
}

TEST_F(OnATerminal, ATableThatCannotFitComesInPartsThatEachNameTheRow) {
  const std::string wide(20, '9');
  const Table table{.columns = {{"#"}, {"Host", Align::kLeft}, {"A"}, {"B"}},
                    .rows = {{.cells = {"1", "a", wide, wide}}}};
  EXPECT_EQ(table_text(table, 40).find("\n\n"), std::string::npos);
  set_terminal({.columns = 40});
  EXPECT_EQ(table_text(table),
            "#  Host                     A\n"
            "-  ----  --------------------\n"
            "1  a     99999999999999999999\n"
            "\n"
            "#  Host                     B\n"
            "-  ----  --------------------\n"
            "1  a     99999999999999999999\n");
}

TEST_F(OnATerminal, ColourSetsRowsOffAndAUsersTextStillHasNone) {
  set_terminal({.columns = 80, .colour = true});
  const Table table{.columns = {{"A"}}, .rows = {{{"1"}, RowKind::kBest}, {{"\x1b"}}}};
  EXPECT_EQ(table_text(table), "   A\n\x1b[2m----\x1b[0m\n\x1b[32m   1\x1b[0m\n\\x1b\n");
}

TEST(Table, ARowOfTheWrongLengthIsABug) {
  const Table table{.columns = {{"A"}, {"B"}}, .rows = {{.cells = {"1"}}}};
  EXPECT_THROW(table_text(table), std::logic_error);
}

}  // namespace
}  // namespace berth
