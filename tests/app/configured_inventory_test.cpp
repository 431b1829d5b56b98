#include "app/configured_inventory.h"

#include "app/advised_plan.h"
#include "store/host_marks.h"
#include "support/input_errors.h"
#include "support/lab_config.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Lab : Inventory, LoadHistory, Power {
  Snapshot seen;
  std::map<std::string, std::vector<LoadSample>> samples;  // Their times are from the present.
  bool history_is_down = false;

  Snapshot snapshot(Look /*look*/, std::vector<std::string>& /*warnings*/) override { return seen; }
  std::vector<Diagnosis> diagnose() override { return {}; }

  std::map<std::string, std::vector<LoadSample>> load(const Snapshot& /*snapshot*/, Millis /*from*/,
                                                      Millis to, Millis /*step_ms*/) override {
    if (history_is_down) throw RemoteError(RemoteError::Kind::kUnreachable, "history", "timed out");
    auto dated = samples;
    for (auto& [vm, series] : dated) {
      for (LoadSample& sample : series) sample.time += to;
    }
    return dated;
  }

  bool manages(const std::string& host) const override { return host == "c"; }
  void switch_on(const std::string& /*host*/) override { ADD_FAILURE(); }
  void switch_off(const std::string& /*host*/) override { ADD_FAILURE(); }
  std::optional<bool> is_on(const std::string& /*host*/) override { return std::nullopt; }
  Reading read(const std::string& /*host*/) override { return {}; }
};

// Hosts a, B and c. VMs 0 (db), 1 (web) and 2 (web), all on a.
class Configured : public testing::Test {
 public:
  Configured() {
    for (const char* name : {"a", "B", "c"})
      lab->seen.hosts.add({.spec = {.name = name, .size = {.cpus = 16 * kCpu, .memory = 64 * kGib}}});
    for (const char* name : {"db", "web", "web"}) {
      lab->seen.vms.add({.spec = {.name = std::to_string(lab->seen.vms.size()),
                                  .size = {.cpus = 4 * kCpu, .memory = 8 * kGib},
                                  .display_name = name},
                         .host = HostId(0),
                         .cpu_used = 3 * kCpu});
    }
  }

  SnapshotHost& host(std::size_t index) const { return lab->seen.hosts.at(index); }
  SnapshotVm& vm(std::size_t index) const { return lab->seen.vms.at(index); }

  Snapshot look(const std::string& toml = "", Inventory::Look depth = Inventory::Look::kThorough) {
    warnings.clear();
    const Config config = lab_config(toml);
    return ConfiguredInventory(config, cluster, records, std::make_shared<HostSensors>(config))
        .snapshot(depth, warnings);
  }

  std::shared_ptr<Lab> lab = std::make_shared<Lab>();
  Cluster cluster{.inventory = lab};
  Records records{.database = std::make_shared<Database>(":memory:")};
  std::vector<std::string> warnings;
};

TEST_F(Configured, AHostsOwnTableBeatsTheDefaults) {
  host(0).spec.tags = {"nfs"};
  const Snapshot snapshot = look(
      "plan.memory_margin = 0.2\ndefaults = {cpu_overcommit = 4, tags = ['x'], keep_on = true}\n"
      "hosts.a = {cpu_overcommit = 2, tags = ['gpu'], keep_on = false}");
  EXPECT_EQ(snapshot.cluster, "c");
  EXPECT_TRUE(snapshot.created);
  EXPECT_EQ(snapshot.memory_margin, 0.2);
  EXPECT_EQ(snapshot.hosts.front().spec.cpu_overcommit, 2);
  EXPECT_THAT(snapshot.hosts.front().spec.tags, ElementsAre("gpu", "nfs", "x"));
  EXPECT_FALSE(snapshot.hosts.front().spec.keep_on);
  EXPECT_EQ(snapshot.hosts.back().spec.cpu_overcommit, 4);
  EXPECT_TRUE(snapshot.hosts.back().spec.keep_on);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Configured, NoOverrideLiftsThePlatformsRestraints) {
  host(0).spec.keep_on = true;
  vm(0).spec.migratable = false;
  vm(1).spec.automation = Automation::kForbidden;
  const Snapshot snapshot =
      look("hosts.a.keep_on = false\nvms.db.migratable = true\nvms.1.automation = 'advise'");
  EXPECT_TRUE(snapshot.hosts.front().spec.keep_on);
  EXPECT_FALSE(snapshot.vms.at(0).spec.migratable);
  EXPECT_EQ(snapshot.vms.at(1).spec.automation, Automation::kForbidden);
  EXPECT_EQ(warnings.size(), 3);
}

TEST_F(Configured, AReserveMustLeaveRoomOnHostsThatAreUp) {
  host(1).spec.size.memory = kGib;
  EXPECT_THAT([&] { look("defaults.reserved_memory_gib = 2"); }, refuses("no room for VMs on \"B\""));
  host(1).state = HostState::kFailed;
  EXPECT_EQ(look("defaults.reserved_memory_gib = 2").hosts.at(1).spec.reserved_memory, 0);
}

TEST_F(Configured, ANameThatFailsLoosensNothing) {
  const Snapshot snapshot = look(
      "rules = [{type = 'apart', vms = ['web', 'gone']},\n"
      "         {type = 'on_hosts', vms = [1], hosts = ['c', 'd']},\n"
      "         {type = 'on_hosts', vms = ['db'], hosts = ['d']}]");
  ASSERT_EQ(snapshot.rules.size(), 2);
  EXPECT_THAT(snapshot.rules[0].vms, ElementsAre(VmId(1), VmId(2)));
  EXPECT_THAT(snapshot.rules[1].hosts, ElementsAre(HostId(2)));
  EXPECT_FALSE(snapshot.vms.at(0).spec.migratable);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("2 VMs are named"),
                                    "berth.toml:3: rules[0].vms: the cluster has no VM \"gone\"",
                                    HasSubstr("no host"), HasSubstr("no host")));
}

TEST_F(Configured, TagsMakeRulesAndSetAutomation) {
  vm(0).labels = {"Berth_Apart_x", "berth_pin_b", "plb_pin_c", "berth_advise", "prod"};
  vm(1).labels = {"berth_apart_x", "plb_affinity_y", "plb_ignore_dev", "berth_advise"};
  vm(2).labels = {"berth_pin_gone", "berth_appart_x"};
  const Snapshot snapshot = look("rules = [{id = 'pin-0', type = 'apart', vms = []}]");
  ASSERT_EQ(snapshot.rules.size(), 4);
  EXPECT_THAT(snapshot.rules[0].hosts, ElementsAre(HostId(1), HostId(2)));
  EXPECT_EQ(snapshot.rules[1].type, RuleType::kApart);
  EXPECT_THAT(snapshot.rules[1].vms, ElementsAre(VmId(0), VmId(1)));
  EXPECT_EQ(snapshot.rules[2].type, RuleType::kTogether);
  EXPECT_EQ(snapshot.rules[3].name, "pin-0-2");
  EXPECT_EQ(snapshot.vms.at(0).spec.automation, Automation::kAdvise);
  EXPECT_EQ(snapshot.vms.at(1).spec.automation, Automation::kForbidden);
  EXPECT_FALSE(snapshot.vms.at(2).spec.migratable);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("unknown tag"), HasSubstr("no such host")));
  EXPECT_THAT(look("use_tags = false").rules, IsEmpty());
}

TEST_F(Configured, LoadIsARecentMeanAndStaleLoadIsUnknown) {
  cluster.load_history = lab;
  lab->samples = {
      {"0", {{-2 * kMinute, {.cpu = 1000, .memory = 900}}, {-kMinute, {.memory = 800}}, {0, {.cpu = 2000}}}},
      {"1", {{-10 * kMinute, {.cpu = 1000, .memory = 900}}}}};
  const Snapshot snapshot = look();
  EXPECT_EQ(snapshot.vms.at(0).cpu_used, 1500);
  EXPECT_EQ(snapshot.vms.at(0).memory_used, 900);
  EXPECT_EQ(snapshot.vms.at(1).cpu_used, std::nullopt);
  EXPECT_EQ(snapshot.vms.at(1).memory_used, std::nullopt);
  EXPECT_EQ(snapshot.vms.at(2).cpu_used, 3000);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("stale"), HasSubstr("no load history")));
  EXPECT_EQ(look("", Inventory::Look::kQuick).vms.at(0).cpu_used, 3000);

  lab->history_is_down = true;
  EXPECT_EQ(look().vms.at(0).cpu_used, 3000);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("timed out")));
}

TEST_F(Configured, APlanLeavesAMovingVmAndWarnsOfDoubts) {
  vm(0).moving = true;
  vm(1).unconfirmed = true;
  host(2).degraded = "fan 2 failed";
  const ExplainedPlan answer = advised_plan(look(), {.drain = {HostId(0)}}, nullptr);
  ASSERT_EQ(answer.blockers.size(), 1);
  EXPECT_THAT(answer.blockers[0].reason, HasSubstr("being migrated"));
  EXPECT_THAT(answer.warnings, Contains(HasSubstr("not confirmed that it can migrate 1 (web),")));
  EXPECT_THAT(answer.warnings, Contains("c is degraded (fan 2 failed); consider --drain c"));
}

TEST_F(Configured, OnlyManagedHostsAreSwitched) {
  const PlanSettings pack{.goal = Goal::kPack, .spare_hosts = 0};
  const Cluster without_power;
  EXPECT_THAT(advised_plan(look(), pack, &without_power).warnings,
              Contains(HasSubstr("leave B and c empty but on")));
  cluster.power = lab;
  EXPECT_THAT(advised_plan(look(), pack, nullptr).plan.actions,
              ElementsAre(testing::Field(&Action::host, HostId(2))));

  for (const char* name : {"B", "c"}) HostMarks(*records.database, "c").set(name, HostMark::kSwitchedOff, 0);
  host(1).state = host(2).state = HostState::kFailed;
  const Snapshot snapshot = look();
  EXPECT_EQ(snapshot.hosts.at(1).state, HostState::kFailed);
  EXPECT_EQ(snapshot.hosts.at(2).state, HostState::kOff);
}

}  // namespace
}  // namespace berth
