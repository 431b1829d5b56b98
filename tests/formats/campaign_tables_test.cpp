#include <gmock/gmock.h>

#include "formats/trace/trace_campaign.h"
#include "formats/trace/trace_writer.h"
#include "formats/trace_rig.h"
#include "support/input_errors.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class CampaignTables : public TraceFolders {
 protected:
  CampaignTables() {
    dir.write(
        "upgrades.csv",
        "host,type,version,Duration (s),released,vendor\n*,bios,2.10,20m,,\"A, Inc\"\nb,nic,7,90,150,\n");
    dir.write("upgrade_windows.csv", "start,end,max_down\n160,180,2\n100,150,\n900,950,\n");
  }
};

TEST_F(CampaignTables, KeepTheTrueDurationOutOfTheFeatures) {
  const Trace trace = read();
  const std::vector<TraceUpgrade>& upgrades = trace.campaign->upgrades;
  ASSERT_EQ(upgrades.size(), 3);
  EXPECT_EQ(upgrades[1].host, HostId(1));
  EXPECT_EQ(upgrades[1].true_duration_ms, 20 * kMinute);
  EXPECT_EQ(upgrades[1].released, std::nullopt);
  EXPECT_THAT(upgrades[1].listed.features, ElementsAre(Pair("vendor", "A, Inc")));
  EXPECT_EQ(upgrades[2].released, 150 * kSecond);
  EXPECT_THAT(upgrades[2].listed.features, testing::IsEmpty());
}

TEST_F(CampaignTables, AreWrittenInOrderWithoutTheWindowsOutsideTheTrace) {
  const TempDir copy;
  write_trace(read_with("upgrade_history.csv", "start,type,duration_s,rack\n5,bios,60,r1\n"), copy.path());
  EXPECT_EQ(copy.read("upgrade_windows.csv"), "start,end,max_down\n100,150,1\n160,180,2\n");
  EXPECT_EQ(copy.read("upgrade_history.csv"), "start,type,duration_s,rack\n5,bios,60,r1\n");
  EXPECT_EQ(copy.read("upgrades.csv"),
            "host,type,version,duration_s,vendor,released\na,bios,2.10,1200,\"A, Inc\",\n"
            "b,bios,2.10,1200,\"A, Inc\",\nb,nic,7,90,,150\n");
}

TEST_F(CampaignTables, RefuseBadWindows) {
  const auto windows = [this](const std::string& rows) {
    return reading("upgrade_windows.csv", "start,end,max_down\n" + rows);
  };
  EXPECT_THAT(windows("100,150,1\n140,160,1\n"), refuses("upgrade_windows.csv:3", "overlaps", "line 2"));
  EXPECT_THAT(windows("100,100,1\n"), refuses("upgrade_windows.csv:2", "not after"));
  EXPECT_THAT(windows("100,150,0\n"), refuses("upgrade_windows.csv:2", "max_down"));
  EXPECT_THAT(windows("100,150,1.5\n"), refuses("max_down", "whole number"));
  std::filesystem::remove(dir / "upgrade_windows.csv");
  EXPECT_THAT([this] { read(); }, refuses("upgrade_windows.csv", "is missing"));
}

TEST_F(CampaignTables, RefuseBadUpgrades) {
  EXPECT_THAT(reading("upgrades.csv", "host,type,version\na,bios,2\n"),
              refuses("upgrades.csv", "duration_s"));
  EXPECT_THAT(reading("upgrades.csv", "host,type,version,duration_s\na,bios,2,\n"),
              refuses("upgrades.csv:2", "duration_s"));
  EXPECT_THAT(reading("upgrades.csv", "host,type,version,duration_s\nc,bios,2,5\n"),
              refuses("upgrades.csv:2", "\"c\" is not a host"));
}

TEST_F(CampaignTables, RefuseADayNumberAsARelease) {
  dir.write("vms.csv", "id,start,end,cpus,memory_gib\nv,2024-02-13,2024-02-16,2,4\n");
  EXPECT_THAT(reading("upgrades.csv", "host,type,version,duration_s,released\na,bios,2,5,45336\n"),
              refuses("upgrades.csv:2", "released", "day number"));
}

TEST_F(CampaignTables, WarnWhenTheyCanHaveNoEffect) {
  read_with("upgrade_windows.csv", "start,end\n900,950\n");
  std::filesystem::remove(dir / "upgrades.csv");
  EXPECT_EQ(read().campaign, nullptr);
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("no window lies within"), HasSubstr("there is no upgrades.csv")));
}

}  // namespace
}  // namespace berth
