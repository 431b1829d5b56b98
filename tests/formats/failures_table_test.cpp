#include <gtest/gtest.h>

#include "formats/trace_rig.h"
#include "support/input_errors.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class FailureTables : public TraceFolders {
 protected:
  static std::string with_header(const std::string& rows) { return "host,start,end,warning_s\n" + rows; }
  auto reading_rows(const std::string& rows) { return reading("failures.csv", with_header(rows)); }
};

TEST_F(FailureTables, AreSortedByStartAndLeaveTheSpanAlone) {
  const Trace trace = read_with("failures.csv", with_header("a,190,,1m\nb,150,900\na,50,130,\n"));
  EXPECT_THAT(trace.failures,
              ElementsAre(FieldsAre(HostId(0), 50'000, 130'000, 0), FieldsAre(HostId(1), 150'000, 900'000, 0),
                          FieldsAre(HostId(0), 190'000, std::nullopt, kMinute)));
  EXPECT_EQ(trace.begin, 100'000);
  EXPECT_EQ(trace.finish, 200'000);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(FailureTables, LeaveOutThoseBeyondTheTraceWithAWarning) {
  const Trace trace = read_with("failures.csv", with_header("a,120,130\nb,201,\na,10,99\n"));
  EXPECT_EQ(trace.failures.size(), 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("failures.csv:3: ignored 2 failures outside")));
}

TEST_F(FailureTables, MayListNone) {
  EXPECT_THAT(read_with("failures.csv", "host,start,end,warnings\n").failures, IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("did you mean warning_s?")));
}

TEST_F(FailureTables, NameTheLineOfABadRow) {
  EXPECT_THAT(reading_rows("z,110,120\n"), refuses("failures.csv:2: host: \"z\" is an unknown host"));
  EXPECT_THAT(reading_rows(",110,120\n"), refuses("failures.csv:2: host: is empty"));
  EXPECT_THAT(reading_rows("a,,120\n"), refuses("failures.csv:2: start: is empty"));
  EXPECT_THAT(reading_rows("a,120,110\n"), refuses("failures.csv:2: end: 110 is before the start, 120"));
  EXPECT_THAT(reading_rows("a,110,120,-5\n"), refuses("failures.csv:2: warning_s:", "negative"));
}

TEST_F(FailureTables, RefuseOverlapsOnOneHost) {
  EXPECT_THAT(reading_rows("a,119,130\nb,115,116\na,110,120\n"),
              refuses("failures.csv:2: this failure of host \"a\"", "line 4"));
  EXPECT_THAT(reading_rows("a,110,120\na,130,140,11\n"), refuses("failures.csv:3: this warning", "line 2"));
  EXPECT_THAT(reading_rows("a,110,\na,190,195\n"), refuses("failures.csv:3:", "never repaired"));
}

}  // namespace
}  // namespace berth
