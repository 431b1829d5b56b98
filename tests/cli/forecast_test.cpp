#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "support/json_at.h"
#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ForecastCommand : public testing::Test {
 protected:
  // Three identical days, hour by hour.
  void SetUp() override {
    std::string content = "time,<b>cpu,memory\n";
    for (int hour = 0; hour < 72; ++hour) content += fmt::format("{},{},8\n", hour * 3600, 10 + hour % 24);
    dir.write("load.csv", content);
  }

  CliResult forecast(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"forecast", dir / "load.csv"});
    return run_berth(flags);
  }

  TempDir dir;
};

TEST_F(ForecastCommand, GivesTheForecastAndEveryModelsBacktestAsJson) {
  const CliResult result = forecast({"--json", "--horizon", "90m", "--quantile", "80%"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(at(result.out, "/horizon_s"), "7200.0");
  EXPECT_EQ(at(result.out, "/quantile"), "0.8");
  EXPECT_EQ(at(result.out, "/chosen_model"), R"("seasonal-naive")");
  EXPECT_EQ(at(result.out, "/forecast/1"),
            R"({"lower":11.0,"median":11.0,"quantile":11.0,"time_s":262800.0,"upper":11.0})");
  EXPECT_EQ(at(result.out, "/backtest/1/mean_error"), "0.0");
  EXPECT_EQ(at(result.out, "/backtest/1/band_held"), "1.0");
  EXPECT_EQ(at(result.out, "/backtest/4/model"), R"("auto")");
}

TEST_F(ForecastCommand, PrintsEveryStepOnRequest) {
  const auto lines = [](const CliResult& result) { return std::ranges::count(result.out, '\n'); };
  EXPECT_EQ(lines(forecast({"--horizon", "20h", "--all"})), lines(forecast({"--horizon", "20h"})) + 8);
}

TEST_F(ForecastCommand, ItsReportReplacesNoFileOfAnotherKind) {
  for (const std::string name : {"march.CSV", "berth.db"}) {
    const CliResult result = forecast({"--report", dir.write(name, "kept")});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("a file of another kind"));
    EXPECT_EQ(dir.read(name), "kept");
  }
}

TEST_F(ForecastCommand, PrintsAPlotAndTablesAndWritesAPage) {
  const CliResult result = forecast({"--model", "persistence", "--report", dir / "page.html"});
  EXPECT_THAT(result.out, AllOf(HasSubstr("72 samples of <b>cpu, every 1h"), HasSubstr("o median"),
                                HasSubstr("Backtest: 36 forecasts"), HasSubstr("persistence, as asked")));
  EXPECT_THAT(dir.read("page.html"), AllOf(HasSubstr(R"(id="backtest-chart")"), HasSubstr(R"("tested":[{)"),
                                           Not(HasSubstr("<b>cpu"))));
}

TEST_F(ForecastCommand, ForecastsAnotherColumn) {
  EXPECT_EQ(at(forecast({"--json", "--metric", "Memory"}).out, "/forecast/0/median"), "8.0");
}

TEST_F(ForecastCommand, WarnsThatOneRowCannotBeTested) {
  dir.write("load.csv", "time,load\n0,3\n");
  EXPECT_THAT(forecast({}).out, AllOf(HasSubstr("too few samples"), HasSubstr("about 3.000")));
  EXPECT_EQ(at(forecast({"--json"}).out, "/backtest/0/pinball_loss"), "null");
}

TEST_F(ForecastCommand, ShowsUnixTimesAsDatesToTheSecond) {
  dir.write("load.csv", "time,load\n1700000030,3\n1700000045,4\n");
  EXPECT_THAT(forecast({}).out, HasSubstr("every 15s, up to 2023-11-14 22:14:05 UTC."));
}

TEST_F(ForecastCommand, NamesTheFlagThatIsWrong) {
  const std::vector<std::vector<std::string>> mistakes{
      {"--horizon", "0"},   {"--horizon", "1y"}, {"--quantile", "100%"},        {"--model", "arima"},
      {"--metric", "disk"}, {"--backtest", "0"}, {"--report", dir / "load.csv"}};
  for (const std::vector<std::string>& flags : mistakes) {
    const CliResult result = forecast(flags);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(flags.front()));
  }
}

}  // namespace
}  // namespace berth
