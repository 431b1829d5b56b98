#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(GeneratedScenarios, TakeTheirSizeFromTheFlagsAndReplaceEachOtherWhole) {
  const TempDir dir;
  const CliResult office =
      run_berth({"generate", dir.path(), "--scenario", "office", "--hosts", "2", "--days", "1"});
  EXPECT_THAT(office.out, HasSubstr("synthetic"));
  EXPECT_EQ(dir.read("failures.csv"),
            "host,start,end,warning_s\nhost-1,2025-03-03T15:00:00Z,2025-03-03T19:00:00Z,1200\n");
  EXPECT_TRUE(fs::exists(dir / "memory.csv"));

  EXPECT_EQ(
      run_berth({"simulate", dir.path(), "--policy", "best-fit", "--events", dir / "failures.csv"}).status,
      2);
  ASSERT_EQ(run_berth({"generate", dir.path(), "--hosts", "20", "--days", "2", "--force"}).status, 0);
  for (const char* name : {"cpu.csv", "memory.csv", "failures.csv"}) EXPECT_FALSE(fs::exists(dir / name));
}

TEST(GeneratedScenarios, CarryACampaignThatSimulateReports) {
  const TempDir dir;
  const std::string trace = dir / "trace";
  ASSERT_EQ(
      run_berth({"generate", trace, "--scenario", "combined", "--hosts=10", "--days=1", "--seed=3"}).status,
      0);
  const CliResult run = run_berth({"simulate", trace, "--policy", "best-fit", "--upgrades", "mean",
                                   "--events", dir / "log.csv", "--report", dir / "page.html"});
  EXPECT_THAT(run.out, testing::ContainsRegex("best-fit +mean +[1-9]"));
  EXPECT_THAT(dir.read("log.csv"), HasSubstr(",upgrade_end,,host-000"));
  EXPECT_THAT(dir.read("page.html"), testing::ContainsRegex("\"upgrades_completed\":[1-9]"));

  const CliResult refused = run_berth({"simulate", "--scenario", "office", "--upgrades", "acela"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--upgrades: needs a trace with upgrades.csv"));
}

TEST(GeneratedScenarios, RefuseWhatTheyDoNotUseAndWriteNothing) {
  const TempDir dir;
  const auto refusal = [&dir](const std::string& scenario, const std::string& flag) {
    const CliResult result = run_berth({"generate", dir / "trace", "--scenario", scenario, flag});
    EXPECT_EQ(result.status, 2);
    return result.err;
  };
  EXPECT_THAT(refusal("office", "--load=50%"), HasSubstr("--load: applies to the churn scenario"));
  EXPECT_THAT(refusal("mixed", "--no-drift"), HasSubstr("--no-drift: applies to the churn scenario"));
  EXPECT_THAT(refusal("office", "--hosts=5000"), HasSubstr("at most 20000"));
  EXPECT_THAT(refusal("night", "--seed=1"), HasSubstr("--scenario: \"night\" is not a scenario"));
  EXPECT_FALSE(fs::exists(dir / "trace"));
}

}  // namespace
}  // namespace berth
