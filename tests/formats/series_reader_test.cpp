#include "formats/series/series_reader.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "formats/files/output_file.h"
#include "support/input_errors.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

class SeriesReader : public testing::Test {
 protected:
  SeriesFile read(std::string_view content) { return read_series(dir.write("s.csv", content), warnings); }
  auto reading(const std::string& content) {
    return [this, content] { read(content); };
  }

  TempDir dir;
  std::vector<std::string> warnings;
};

TEST_F(SeriesReader, OrdersRowsAndLeavesGapsUnknown) {
  const SeriesFile file = read("time,cpu,memory\n300,5,NaN\n60,1,10%\n120,,20\n180,-3,30\n180,-3,30\n");
  EXPECT_EQ(file.series.begin, kMinute);
  EXPECT_EQ(file.series.step_ms, kMinute);
  EXPECT_THAT(file.names, ElementsAre("cpu", "memory"));
  EXPECT_THAT(file.series.metrics, ElementsAre(ElementsAre(1, IsNan(), -3, IsNan(), 5),
                                               ElementsAre(10, 20, 30, IsNan(), IsNan())));
  EXPECT_FALSE(file.dated);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SeriesReader, SaysHowToMendAHeader) {
  EXPECT_THAT(reading("timestamp,load\n0,1\n"), refuses(R"(is "timestamp" meant to be time?)"));
  EXPECT_THAT(reading("Date,Time,Load\n2025-03-03,00:00,1\n"), refuses("s.csv:2: Time", "in one cell"));
  EXPECT_THAT(reading("time,service,rps\n0,a,1\n"), refuses("s.csv:2: service", "name that load"));
  read("time,Row ID,rps\n0,1,5\n60,2,5\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"("Row ID" is taken as the load)")));
}

TEST_F(SeriesReader, ReadsDatesFromGzip) {
  OutputFile packed(dir / "s.csv.gz");
  packed.write("Time;Load\n1970-01-02 00:00;1,5\n1970-01-02T02:00+01:00;2,5\n");
  packed.commit();
  const SeriesFile file = read_series(dir / "s.csv.gz", warnings);
  EXPECT_TRUE(file.dated);
  EXPECT_EQ(file.series.begin, kDay);
  EXPECT_EQ(file.series.step_ms, kHour);
  EXPECT_THAT(file.series.metrics[0], ElementsAre(1.5, 2.5));
}

TEST_F(SeriesReader, FindsTheStepThroughJitterAndMissingRows) {
  for (const Millis step : {15 * kSecond, kMinute, 5 * kMinute, 7 * kMinute, kDay}) {
    Random random(static_cast<std::uint64_t>(step), "jitter");
    std::string content = "time,load\n";
    for (Millis row = 0; row < 500; ++row) {
      const double jitter = 0.2 * (random.uniform() - 0.5);
      if (row > 0 && random.chance(0.4)) continue;
      content +=
          fmt::format("{:.4f},{}\n", to_seconds(step) * (static_cast<double>(row) + 1.3 + jitter), row);
    }
    const Series series = read(content).series;
    ASSERT_EQ(series.step_ms, step);
    for (std::size_t row = 0; row < series.rows(); ++row) {
      ASSERT_THAT(series.metrics[0][row], testing::AnyOf(IsNan(), static_cast<double>(row)));
    }
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SeriesReader, AveragesRowsThatShareAStep) {
  const SeriesFile file = read("time,load\n0,1\n60,2\n61,4\n120,5\n180,6\n240,7\n300,8\n");
  EXPECT_THAT(file.series.metrics[0], ElementsAre(1, 3, 5, 6, 7, 8));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("s.csv:4: is in the same")));
}

TEST_F(SeriesReader, TakesTheColumnNamedLoadAndIgnoresText) {
  EXPECT_THAT(read(",time,host,cpu,load\n0,0,a,1,2\n1,60,a,1,2\n").names, ElementsAre("load", "cpu"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("host")));
}

TEST_F(SeriesReader, SaysWhatStepItAssumesForOneRow) {
  EXPECT_EQ(read("time,load\n0,1\n").series.rows(), 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("taken as 5m")));
}

TEST_F(SeriesReader, NamesTheLineAndTheCause) {
  EXPECT_THAT(reading("time\n0\n"), refuses("s.csv:1", "column of load"));
  EXPECT_THAT(reading("time,load\n"), refuses("s.csv:1", "no row"));
  EXPECT_THAT(reading("time,load\n0,\n"), refuses("s.csv:1", "no value"));
  EXPECT_THAT(reading("time,load\n0,1\n60,high\n"), refuses("s.csv:3: load", "high"));
  EXPECT_THAT(reading("time,load\n0,1e200\n"), refuses("s.csv:2: load"));
  EXPECT_THAT(reading("time,load\n0,1\n,2\n"), refuses("s.csv:3: time", "empty"));
  EXPECT_THAT(reading("time,load\n0,1\n60,2\n0,3\n"), refuses("s.csv:4", "time of line 2"));
}

TEST_F(SeriesReader, RefusesMoreThanItsLimits) {
  EXPECT_THAT(reading("time,load\n0,1\n1,1\n2,1\n90000000,1\n"), refuses("s.csv:5", "after line 4", "limit"));
  std::string header = "time";
  for (std::size_t metric = 0; metric <= limits::kSeriesMetrics; ++metric)
    header += fmt::format(",m{}", metric);
  EXPECT_THAT(reading(header), refuses("s.csv:1", "limit is 256"));
}

}  // namespace
}  // namespace berth
