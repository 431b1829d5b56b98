#include "formats/values.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "support/input_errors.h"

namespace berth {
namespace {

constexpr Millis kFebruary13 = 1'707'782'400 * kSecond;  // Of 2024.
constexpr Millis kHalfPastNine = kFebruary13 + 9 * kHour + 30 * kMinute;

TEST(Durations, TakeUnitsSumsAndBareSeconds) {
  EXPECT_EQ(parse_duration("180s"), 180 * kSecond);
  EXPECT_EQ(parse_duration("1.5H"), 90 * kMinute);
  EXPECT_EQ(parse_duration("1h30m"), 90 * kMinute);
  EXPECT_EQ(parse_duration(" 1 h 30 min "), 90 * kMinute);
  EXPECT_EQ(parse_duration("2w"), 14 * kDay);
  EXPECT_EQ(parse_duration("1y"), 365 * kDay);
  EXPECT_EQ(parse_duration("250ms"), 250);
  EXPECT_EQ(parse_duration("90"), 90 * kSecond);
}

TEST(Durations, RefuseAnythingElse) {
  for (const char* text :
       {"", "h", "4x", "1h30", "nan", "inf", "-5", "1h-5m", "1e300", "99999999y", "1.02:30:00"})
    EXPECT_THROW(parse_duration(text), InputError) << text;
}

TEST(Shares, ArePercentagesOrFractions) {
  EXPECT_DOUBLE_EQ(parse_share("2%"), 0.02);
  EXPECT_DOUBLE_EQ(parse_share("0,5 %"), 0.005);
  EXPECT_DOUBLE_EQ(parse_share("0.02"), 0.02);
  EXPECT_DOUBLE_EQ(parse_share("150%"), 1.5);
  for (const char* text : {"", "%", "-1%", "nan%", "two", "1e300%"})
    EXPECT_THROW(parse_share(text), InputError) << text;
}

TEST(Shares, SuggestThePercentSignAboveOne) {
  EXPECT_THAT([] { parse_share("2"); }, refuses("write 2%"));
}

TEST(Sizes, AreGibibytesUnlessTheyHaveAUnit) {
  for (const char* text : {"16GiB", "16G", "16 gb", "16Gi", "16", "16384MiB"})
    EXPECT_EQ(parse_size(text), 16 * kGib) << text;
  for (const char* text : {"", "GiB", "16 bytes", "16G2", "-1G", "1e30", "2000000T"})
    EXPECT_THROW(parse_size(text), InputError) << text;
}

TEST(Numbers, TakeEitherDecimalMarkAndGroupedDigits) {
  for (const char* text : {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1\u202f234,5",
                           "+1234.5", "1,2345E+03"})
    EXPECT_DOUBLE_EQ(parse_number(text), 1234.5) << text;
  EXPECT_DOUBLE_EQ(parse_number("1,234,567"), 1234567);
  EXPECT_DOUBLE_EQ(parse_number("\u22120,125"), -0.125);
}

TEST(Numbers, RefuseBrokenGroupsAndWhatIsNotFinite) {
  for (const char* text :
       {"", "-", "--1", "1,2,3", "12 34", "1.2.3", "1,234,", "NaN", "inf", "1e999", "0x10"})
    EXPECT_THROW(parse_number(text), InputError) << text;
}

TEST(Numbers, GiveBothReadingsOfAnAmbiguousComma) {
  EXPECT_THAT([] { parse_number("1,234"); }, refuses("write 1234 or 1.2340"));
}

TEST(Times, TakeEveryUnambiguousSpelling) {
  for (const char* text :
       {"1707816600", "1.7078166e9", "2024-02-13T09:30:00Z", "2024-02-13 09:30", "2024-02-13T10:30:00+01:00",
        "2024-02-13 04:30:00.000 -0500", "2024-02-13 15:00:00+05:30", "2024-02-13 09:30:00+00",
        "2024-02-13 09:30:00 UTC", "20240213T093000Z", "2024/2/13 9:30", "13.02.2024 09:30",
        "13/02/2024 09:30", "2/13/2024 9:30:00 AM", "13-Feb-2024 09:30", "February 13, 2024 9:30 am",
        "Tue, 13 Feb 2024 09:30:00 GMT"})
    EXPECT_EQ(parse_time(text), kHalfPastNine) << text;
  EXPECT_EQ(parse_time("2024-02-13"), kFebruary13);
  EXPECT_EQ(parse_time("2024-02-13 12:00 AM"), kFebruary13);
  EXPECT_EQ(parse_time("2024-02-13 12:00 PM"), kFebruary13 + 12 * kHour);
  EXPECT_EQ(parse_time("2024-02-13T00:00:00,123456Z"), kFebruary13 + 123);
}

TEST(Times, NameTheFixForWhatCouldBeMisread) {
  EXPECT_THAT([] { parse_time("01/02/2024"); }, refuses("write 2024-02-01 or 2024-01-02"));
  EXPECT_THAT([] { parse_time("13/02/24"); }, refuses("four-digit year"));
  EXPECT_THAT([] { parse_time("2024-02-13 09:30 CST"); }, refuses("offset"));
  EXPECT_THAT([] { parse_time("1707816600000"); }, refuses("milliseconds"));
}

TEST(Times, RefuseDaysAndHoursThatDoNotExist) {
  for (const char* text :
       {"2023-02-29", "2024-13-01", "2024-02-13T25:00", "2024-02-13T09:61", "09:30", "soon", "2024-02",
        "2024-02-13 13:00 pm", "2024-02-13T09:30+99:00", "Feb Mar 2024"})
    EXPECT_THROW(parse_time(text), InputError) << text;
}

TEST(Times, AreWrittenWithDecimalsOnlyWhenNeeded) {
  EXPECT_EQ(seconds_text(90'000), "90");
  EXPECT_EQ(seconds_text(-250), "-0.25");
  EXPECT_EQ(iso_time_text(kHalfPastNine), "2024-02-13T09:30:00Z");
  EXPECT_EQ(iso_time_text(kHalfPastNine + 50), "2024-02-13T09:30:00.050Z");
}

TEST(Times, ReadBackExactlyFromBothWrittenForms) {
  Random random(1, "times");
  for (int trial = 0; trial < 2000; ++trial) {
    const Millis time = static_cast<Millis>(random.below(40'000 * kDay)) - 10'000 * kDay;
    ASSERT_EQ(parse_time(seconds_text(time)), time);
    ASSERT_EQ(parse_time(iso_time_text(time)), time);
  }
}

TEST(Text, QuotesLongValuesOnOneLineWithoutSplittingACharacter) {
  EXPECT_EQ(in_quotes("a\nb"), "\"a b\"");
  EXPECT_EQ(in_quotes(std::string(99, 'x') + "\u00e9"), '"' + std::string(99, 'x') + "...\"");
}

TEST(Text, AllowsMoreSlipsInLongerWords) {
  EXPECT_TRUE(is_near_miss("hots", "host"));
  EXPECT_TRUE(is_near_miss("cpu_overcomitt", "cpu_overcommit"));
  EXPECT_FALSE(is_near_miss("os", "host"));
  EXPECT_FALSE(is_near_miss("host", "host"));
}

}  // namespace
}  // namespace berth
