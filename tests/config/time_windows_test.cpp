#include "config/time_windows.h"

#include "formats/values.h"
#include "support/input_errors.h"

namespace berth {
namespace {

bool covers(const char* window, const char* time, const char* zone = "UTC") {
  return TimeWindow(window).covers(parse_time(time), TimeZone(zone));
}

Millis covered_in_two_days(const char* window, const char* from) {
  const TimeZone berlin("Europe/Berlin");
  Millis covered = 0;
  for (Millis passed = 0; passed < 2 * kDay; passed += kMinute)
    covered += TimeWindow(window).covers(parse_time(from) + passed, berlin) ? kMinute : 0;
  return covered;
}

// 2026-03-02 is a Monday.
TEST(TimeWindow, IncludesItsBeginningAndNotItsEnd) {
  EXPECT_FALSE(covers("Mon-Fri 08:00-18:00", "2026-03-02T07:59:59Z"));
  EXPECT_TRUE(covers("Mon-Fri 08:00-18:00", "2026-03-02T08:00:00Z"));
  EXPECT_TRUE(covers("monday - friday 8:00 - 18:00", "2026-03-06T17:59:59Z"));
  EXPECT_FALSE(covers("Mon-Fri 08:00-18:00", "2026-03-06T18:00:00Z"));
  EXPECT_FALSE(covers("Mon-Fri 08:00-18:00", "2026-03-07T12:00:00Z"));
}

TEST(TimeWindow, PastMidnightBelongsToTheDayThatItBegan) {
  EXPECT_TRUE(covers("Sun 22:00-06:00", "2026-03-02T05:00:00Z"));
  EXPECT_FALSE(covers("Sun 22:00-06:00", "2026-03-01T05:00:00Z"));
  EXPECT_FALSE(covers("Sun 22:00-06:00", "2026-03-02T23:00:00Z"));
  EXPECT_TRUE(covers("22:00-06:00", "2026-03-04T23:00:00Z"));
  EXPECT_TRUE(covers("2026-03-02 22:00-06:00", "2026-03-03T05:00:00Z"));
}

TEST(TimeWindow, TakesListsOfDaysAndRangesThatWrap) {
  EXPECT_TRUE(covers("Sat, Sun", "2026-03-01T23:59:59Z"));
  EXPECT_FALSE(covers("Sat, Sun", "2026-03-02T00:00:00Z"));
  EXPECT_TRUE(covers("Wed,Fri-Mon", "2026-03-02T12:00:00Z"));
  EXPECT_FALSE(covers("Wed,Fri-Mon", "2026-03-03T12:00:00Z"));
}

TEST(TimeWindow, MayEndOnAnotherDayOfTheWeek) {
  EXPECT_FALSE(covers("Fri 22:00-Mon 06:00", "2026-02-27T21:59:00Z"));
  EXPECT_TRUE(covers("Fri 22:00-Mon 06:00", "2026-02-27T22:00:00Z"));
  EXPECT_TRUE(covers("Friday 22:00 - Monday 6:00", "2026-03-02T05:59:00Z"));
  EXPECT_FALSE(covers("Fri 22:00-Mon 06:00", "2026-03-02T06:00:00Z"));
}

TEST(TimeWindow, IncludesTheLastDayOfARange) {
  EXPECT_TRUE(covers("2026-12-24..2027-01-01", "2027-01-01T22:59:00Z", "Europe/Berlin"));
  EXPECT_FALSE(covers("2026-12-24..2027-01-01", "2027-01-01T23:00:00Z", "Europe/Berlin"));
  EXPECT_FALSE(covers("2026-12-24 18:00 .. 2026-12-27 08:00", "2026-12-24T17:00:00Z"));
  EXPECT_TRUE(covers("2026-12-24T18:00..2026-12-27T08:00", "2026-12-27T07:00:00Z"));
  EXPECT_TRUE(covers("2026-12-24 18:00 .. 2026-12-27 08:00", "2026-12-27T07:00:00Z"));
}

TEST(TimeWindow, KeepsItsHoursWhenTheClocksChange) {
  EXPECT_FALSE(covers("08:00-18:00", "2026-03-28T06:30:00Z", "Europe/Berlin"));
  EXPECT_TRUE(covers("08:00-18:00", "2026-03-29T06:30:00Z", "Europe/Berlin"));
  EXPECT_EQ(covered_in_two_days("Sat 22:00-06:00", "2026-03-28"), 7 * kHour);
  EXPECT_EQ(covered_in_two_days("Sat 22:00-06:00", "2026-10-24"), 9 * kHour);
  EXPECT_EQ(covered_in_two_days("Sun 02:30-04:00", "2026-03-28"), kHour);
  EXPECT_EQ(covered_in_two_days("2026-10-25", "2026-10-24"), 25 * kHour);
}

TEST(TimeWindow, RefusesWhatItCannotRead) {
  for (const char* text :
       {"", ",", "Mo", "Mon-", "Mon 8-18", "Mon 08:00", "08:60-09:00", "08:00-24:01", "08:00-08:00",
        "24:00-01:00", "2026-02-30", "2026-12-24-2026-12-26", "2026-12-24..2026-12-23", "2026-12",
        "22:00-Mon 06:00", "Fri 22:00-Mon", "Sat 22:00-Sat 06:00", "Mon-Fri 22:00-Sat 06:00"})
    EXPECT_THAT([text] { return TimeWindow(text); }, refuses("")) << text;
  EXPECT_THAT([] { return TimeZone("Europe/Atlantis"); }, refuses("is not a time zone"));
}

std::vector<std::string> stretches_of(const std::vector<const char*>& texts, const char* from, Millis days,
                                      const char* blackout = "2000-01-01") {
  const Stretch span{parse_time(from), parse_time(from) + days * kDay};
  const Timetable open{{texts.begin(), texts.end()}, "Europe/Berlin"};
  const Timetable closed{{TimeWindow(blackout)}, "UTC"};
  std::vector<std::string> lines;
  for (const Stretch& stretch : without(open.stretches(span), closed.stretches(span)))
    lines.push_back(iso_time_text(stretch.begin) + ' ' + duration_text(stretch.length()));
  return lines;
}

TEST(Timetable, KeepsItsHoursWhenTheClocksChange) {
  using testing::ElementsAre;
  EXPECT_THAT(stretches_of({"22:00-06:00"}, "2026-03-28T12:00Z", 2),
              ElementsAre("2026-03-28T21:00:00Z 7h", "2026-03-29T20:00:00Z 8h"));
  EXPECT_THAT(stretches_of({"22:00-06:00"}, "2026-10-24T12:00Z", 1), ElementsAre("2026-10-24T20:00:00Z 9h"));
  EXPECT_THAT(stretches_of({"Wed 22:00-Mon 06:00"}, "2026-03-30T01:00Z", 1),
              ElementsAre("2026-03-25T21:00:00Z " + duration_text(103 * kHour)));
  // 02:30 is skipped in March, and comes twice in October.
  EXPECT_THAT(stretches_of({"02:30-04:00"}, "2026-03-28T12:00Z", 1), ElementsAre("2026-03-29T01:00:00Z 1h"));
  EXPECT_THAT(stretches_of({"02:00-02:45"}, "2026-03-28T12:00Z", 1), testing::IsEmpty());
  EXPECT_THAT(stretches_of({"02:30-04:30"}, "2026-10-24T12:00Z", 1), ElementsAre("2026-10-25T01:30:00Z 2h"));
}

TEST(Timetable, JoinsWindowsThatTouchAndLeavesOutBlackouts) {
  using testing::ElementsAre;
  EXPECT_THAT(stretches_of({"Sat,Sun", "Fri 12:00-24:00"}, "2026-03-02T00:00Z", 7),
              ElementsAre("2026-03-06T11:00:00Z 2.5d"));
  EXPECT_THAT(stretches_of({"Mon 01:00-07:00"}, "2026-03-02T03:00Z", 1, "04:00-05:00"),
              ElementsAre("2026-03-02T00:00:00Z 4h", "2026-03-02T05:00:00Z 1h"));
}

}  // namespace
}  // namespace berth
