#include "store/sightings.h"

#include <gmock/gmock.h>

#include "support/watched_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

class RecordedSightings : public WatchedCluster {
 protected:
  Sightings read() { return read_sightings(records, "lab"); }

  // "id host first last until", in minutes.
  std::vector<std::string> vm_rows() {
    const auto text = [](Millis time) {
      return time == kNever ? " -" : ' ' + std::to_string((time - kStart) / kMinute);
    };
    std::vector<std::string> rows;
    for (const VmSighting& row : read().vms) {
      rows.push_back(row.vm + ' ' + row.host + text(row.seen.first) + text(row.seen.last) +
                     text(row.seen.until) + (row.presence == Presence::kStopped ? " stopped" : ""));
    }
    return rows;
  }
};

TEST_F(RecordedSightings, GrowWithChangesAndNotWithSnapshots) {
  add("db", 0);
  add("ci", 0);
  add("image", 0).spec.state = VmState::kTemplate;
  for (Millis time = 0; time <= 50; time += 5) look_at(time);
  vm("db").host = HostId(1);
  remove("ci");
  look_at(60);
  vm("db").spec.migratable = false;
  look_at(65);
  EXPECT_THAT(vm_rows(), ElementsAre("ci h0 0 50 60", "db h0 0 50 60", "db h1 60 65 -"));
  EXPECT_FALSE(read().vms.back().movable);
  EXPECT_EQ(read().hosts.size(), 2);
  EXPECT_THAT(read().watches, ElementsAre(FieldsAre(minute(0), minute(65), 13, 10 * kMinute)));
}

TEST_F(RecordedSightings, AVmOnAHostThatDoesNotAnswerIsNotDeleted) {
  add("listed", 1);
  add("restarted", 1);
  add("unlisted", 1);
  look_at(0);
  present.hosts.back().state = HostState::kFailed;
  vm("listed").spec.state = VmState::kStopped;
  vm("restarted").host = HostId(0);
  remove("unlisted");
  look_at(5);
  EXPECT_THAT(vm_rows(), ElementsAre("listed h1 0 5 -", "restarted h1 0 0 5", "restarted h0 5 5 -",
                                     "unlisted h1 0 5 -"));
  present.hosts.back().state = HostState::kOn;
  look_at(10);
  EXPECT_EQ(vm_rows().back(), "unlisted h1 0 5 10");
}

TEST_F(RecordedSightings, APassingStateLeavesWhatWasKnown) {
  const auto needs = [](VmNeeds given) { return std::make_shared<const VmNeeds>(std::move(given)); };
  add("db", 0).spec.needs = needs({.tags = {"ssd"}});
  look_at(0);
  vm("db").spec.migratable = false;
  vm("db").spec.needs = needs({.obstacle = "could not be read"});
  look_at(5);
  vm("db").host = HostId(1);
  look_at(10);
  ASSERT_EQ(read().vms.size(), 2);
  for (const VmSighting& row : read().vms) EXPECT_TRUE(row.movable && row.required_tags == "ssd");
  vm("db").spec.needs = needs({.obstacle = "has a local disk"});
  look_at(15);
  EXPECT_FALSE(read().vms.back().movable);
}

TEST_F(RecordedSightings, AVmOnAHostThatIsOffHasStopped) {
  add("db", 1);
  look_at(0);
  present.hosts.back().state = HostState::kOff;
  remove("db");
  look_at(5);
  look_at(10);
  EXPECT_THAT(vm_rows(), ElementsAre("db h1 0 0 5", "db h1 5 10 - stopped"));
}

TEST_F(RecordedSightings, ALongGapEndsWhatIsKnown) {
  add("db", 0);
  for (const Millis time : {0, 90, 181}) look_at(time);
  EXPECT_THAT(vm_rows(), ElementsAre("db h0 0 90 181", "db h0 181 181 -"));
  EXPECT_EQ(read().vms.front().seen.known_until(), minute(90));
  EXPECT_EQ(read().watches.size(), 2);
}

TEST_F(RecordedSightings, AnOlderSnapshotOrAnotherClusterChangesNothing) {
  add("db", 0);
  look_at(10);
  remove("db");
  look_at(10);
  look_at(5);
  present.cluster = "other";
  look_at(20);
  EXPECT_THAT(vm_rows(), ElementsAre("db h0 10 10 -"));
  EXPECT_THAT(read_sightings(records, "other").vms, IsEmpty());
}

}  // namespace
}  // namespace berth
